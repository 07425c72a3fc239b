"""Finding a value although it is respelled: spacing in codes, and numbers, dates and times.

Accents and the punctuation inside paths, addresses and names are part of a value.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate

from pytest_memeval.scoring.reading.dates import dates_in
from pytest_memeval.scoring.words import Texts, flat, places

Span = tuple[int, int]

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_SMALL = _UNITS.split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBERS = (
    {word: number for number, word in enumerate(_SMALL)}
    | {word: 10 * number for number, word in enumerate(_TENS, 2)}
    | {word: number for number, word in enumerate(_ORDINALS.split(), 1)}
)
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}
_TOKEN = re.compile(r"\d+(?:(?:st|nd|rd|th)\b|(?:\.00)(?!\d))?|[^\W\d_]+")
_DIGITS = re.compile(r"\d+")
_NO_LETTERS = re.compile(r"[\W\d_]+")
_RESPELLABLE = re.compile(r"[+$£€#(]?[^\W_]+(?:(?:[ ,()–-]+|\. |'(?=s\b))[^\W_]+)*\.?")
_CODE = re.compile(r"([a-z]+)(\d)[a-z\d]*")
_GAP = re.compile(r"[ _,()–'*-]{0,3}|\. ?")
_UNIT = re.compile(r"(?:[kmc]?g|[kmc]m|ml|lbs?|[kmgt]b|mph|km/h|kcal|hrs?|mins?)\b")
_STREETS = {
    form: pair
    for pair in [("street", "st"), ("road", "rd"), ("avenue", "ave"), ("lane", "ln")]
    for form in pair
}
_STREET = re.compile(rf" ({'|'.join(_STREETS)})\.?$")
_AND = re.compile(" (?:&|and) ")
_VERSION = re.compile(r"\d+(?:\.\d+)+")
_TIME = re.compile(r"(?<![\w:])(\d\d?)(?:[:.](\d\d))?(?: ?([ap])\.?m\b\.?)?(?![\w:])")
# For so few values, reading every text is quicker than indexing them.
_FEW = 8
_NOT_ALNUM = bytes(code for code in range(128) if not chr(code).isalnum() and code != 0)


def spans_of(text: str, value: str) -> list[Span]:
    """Where `value` stands in `flat(text)`, in any spelling."""
    size = len(flat(value))
    exact = [(start, start + size) for start in places(text, value)]
    if _VERSION.fullmatch(value):
        exact += [(start, start + size + 1) for start in places(text, f"v{value}")]
    if _is_word(value):
        other = _other_number(value)
        return sorted(exact + [(at, at + len(other)) for at in places(text, other)])
    others = _respelled(flat(text), flat(value))
    return sorted(
        [*exact, *(s for s in others if not any(s[0] < b and a < s[1] for a, b in exact))]
    )


def mentions(text: str, value: str) -> bool:
    return next(places(text, value), None) is not None or bool(spans_of(text, value))


class Mentions(Texts):
    """Many texts, in which many values are to be found in any spelling."""

    def __init__(self, texts: Iterable[str]) -> None:
        super().__init__(texts)
        self._found: dict[str, list[int]] = {}

    def holding(self, value: str) -> list[int]:
        if value not in self._found:
            self._found[value] = self._holding(value)
        return self._found[value]

    def _holding(self, value: str) -> list[int]:
        if _is_word(value):
            return sorted({*super().holding(value), *super().holding(_other_number(value))})
        # Most codes are nowhere, or only as they were told. That is quick to see.
        if code := _CODE.fullmatch(value.lower()):
            spoken = f"{code[1]}{_SMALL[int(code[2])]}".encode()
            count = self._squeezed.count(code[0].encode())
            if spoken not in self._squeezed and count == self._all.count(code[0]):
                return super().holding(value) if count else []
        return [place for place in self._candidates(value) if mentions(self._texts[place], value)]

    def _candidates(self, value: str) -> Iterable[int]:
        """Any respelling but that of a date or a time keeps the letters and digits in order."""
        spelled, sign = flat(value), _sign(value)
        if (
            len(self._found) < _FEW
            or not sign
            or _AND.search(spelled)
            or _STREET.search(spelled)
            or _TIME.fullmatch(spelled)
            or any(dates_in(spelled))
        ):
            return range(len(self._texts))
        signs, starts = self._signs
        near = (
            bisect_right(starts, found.start()) - 1 for found in re.finditer(re.escape(sign), signs)
        )
        return sorted({*near, *super().holding(value)})

    @cached_property
    def _signs(self) -> tuple[str, list[int]]:
        lines = [_sign(text) + "\n" for text in self._texts]
        return "".join(lines), list(accumulate(map(len, lines), initial=0))

    @cached_property
    def _squeezed(self) -> bytes:
        return self._all.replace("–", "").encode("utf-8", "replace").translate(None, _NOT_ALNUM)


def _sign(text: str) -> str:
    return "".join(token for token, _ in _tokens(flat(text)))


def _is_word(value: str) -> bool:
    return value.isalpha() and value.lower() not in _NUMBERS


def _other_number(word: str) -> str:
    """The plural, or a plural's singular. Not of a name or a short word: Williams, news."""
    if len(word) < 5 or not word.isascii() or not (word.islower() or word.endswith("day")):
        return ""
    return word[:-1] if word.endswith("s") else f"{word.lower()}s"


def _respelled(text: str, value: str) -> Iterator[Span]:
    date = next((one for one in dates_in(value) if one.span == (0, len(value))), None)
    if date and date.readings[0][1]:
        for other in dates_in(text):
            # A value without a year is the same day in any year.
            if any(
                a[1:] == b[1:] and a[0] in (0, b[0]) for a in date.readings for b in other.readings
            ):
                yield other.span
    elif (time := _TIME.fullmatch(value)) and (":" in value or time[3]):
        for found in _TIME.finditer(text):
            if (found[2] or found[3]) and _minutes(found) == _minutes(time):
                yield found.span()
    elif street := _STREET.search(value):
        for form in _STREETS[street[1]]:
            yield from _regrouped(text, value[: street.start(1)] + form)
    elif _AND.search(value):
        # A gap of the same length, so that the spans still fit.
        yield from _regrouped(text.replace(" & ", " - "), _AND.sub(" ", value))
        yield from _regrouped(text, _AND.sub(" and ", value))
    elif _RESPELLABLE.fullmatch(value) and value not in ("1", "one", "first", "second"):
        yield from _regrouped(text, value)


def _minutes(time: re.Match[str]) -> int:
    hour = int(time[1]) % 12 + 12 * (time[3] == "p") if time[3] else int(time[1])
    return 60 * hour + int(time[2] or 0)


def _regrouped(text: str, value: str) -> Iterator[Span]:
    """The same letters and digits, with other gaps between them."""
    own = [token for token, _ in _tokens(value)]
    wanted = "".join(own)
    # Only numbers change their letters, and this is much quicker than cutting the text up.
    if max(_NO_LETTERS.split(wanted), key=len) not in _NO_LETTERS.sub("", text):
        return
    tokens = _tokens(text)
    # A word is not cut in two, nor a short number. A code may be cut anywhere.
    is_code = len(wanted) >= 4 and any(map(str.isdigit, wanted))
    joints = {len("".join(own[:count])) for count in range(len(own))}
    for first, (token, (start, _)) in enumerate(tokens):
        if not wanted.startswith(token) or re.search(
            r"[^\W_]\Z|\d[.,:/-]\Z", text[max(0, start - 2) : start]
        ):
            continue
        so_far, end = "", start
        for part, (begin, stop) in tokens[first : first + len(wanted)]:
            gap = text[end:begin]
            is_decimal = gap.startswith(".") and so_far[-1:].isdigit() and len(wanted) < 7
            if so_far and (
                not _GAP.fullmatch(gap) or is_decimal or not (is_code or len(so_far) in joints)
            ):
                break
            so_far, end = so_far + part, stop
            if so_far == wanted and (
                not re.match(r"[^\W_]|[.,:/-]\d", text[end : end + 2])
                or (wanted.isdigit() and _UNIT.match(text, end))
            ):
                yield start, end
            if so_far == wanted or not wanted.startswith(so_far):
                break


@lru_cache(maxsize=256)
def _tokens(text: str) -> list[tuple[str, Span]]:
    """Runs of letters or of digits. A number in words becomes its digits."""
    tokens: list[tuple[str, Span]] = []
    # The number that is being spelled out, and the largest that the next word may add to it.
    total, room = 0, 0
    for found in _TOKEN.finditer(text):
        word, span = found[0], found.span()
        goes_on = room > 0 and text[tokens[-1][1][1] : span[0]] in (" ", "-", " and ", ", ")
        if word == "and" and room >= 99:
            continue
        if word in _SCALES and tokens and tokens[-1][0] == "a":
            tokens[-1] = ("1", tokens[-1][1])
        if word in _SCALES and (
            goes_on or (tokens and tokens[-1][0].isdigit() and len(tokens[-1][0]) < 7)
        ):
            total, scale = int(tokens[-1][0]), _SCALES[word]
            total, room = total - total % scale + total % scale * scale, scale - 1
        elif word in _NUMBERS:
            number = _NUMBERS[word]
            goes_on = goes_on and 0 < number <= room
            total, room = total * goes_on + number, 9 if number >= 20 else 0
            if not goes_on:
                tokens.append((str(total), span))
                continue
        else:
            digits = None if word.isalpha() else _DIGITS.match(word)
            tokens.append((digits[0] if digits else word, span))
            room = 0
            continue
        tokens[-1] = (str(total), (tokens[-1][1][0], span[1]))
    return tokens
