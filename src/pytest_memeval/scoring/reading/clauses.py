"""Which words of a marked sentence bear on one mention of the value."""

import re
from dataclasses import dataclass

from pytest_memeval.scoring.reading.cues import cue
from pytest_memeval.scoring.reading.marking import RIVAL, VALUE

# Words further from a value than this many characters say nothing of it.
_REACH = 300
_ASIDE = re.compile(r" ?[(\[]([^()\[\]]*)[)\]]")
_BREAK = re.compile(
    r"[;|] ?|, ?| [-–—]+ |—|(?<=\w\w\w)(?<!prev)[.!?] "
    r"| (?<!anything )(?<!nothing )(?=(?:but|and|while|whereas|however|although|though|yet|so"
    r"|because|which|who|whose|where"
    r"|when|having(?= (?:\w+ly )?(?:\w+e[dn]|left|had|quit|sold)\b)|then|before(?= \w+ing| the"
    r"| they| user)|after(?= \w+ing)|until(?= \w))\b)"
)
_TURN = re.compile(
    r"\W*(?:but|however|yet|while|whereas|although|though|then|now|so|later|just|only|and now"
    r"|and then)\b"
)
_JOINT = re.compile(r"\W*(?:and|but|however|yet|while|whereas|although|though|so)\b")
# "and play for §", whatever the verb.
_OWN_VERB = re.compile(
    r"and (?!(?:the|an?|also|then)\b)\w+ (?:\w+ )?(?:for|with|at|in|to|on|the|an?)\b"
)
_PERIOD = re.compile(r"@(?:open|over|running|ahead)\d+$")
_LABEL = re.compile(r"(?:[\w' -]|@\w+){1,40}:+ ")


@dataclass(frozen=True, slots=True)
class Clause:
    """The clause of one mention. Its remarks in brackets are among `leads` and `tails`."""

    # The clause up to the value, with what it shares with the clause before: "lives in ¤ and ".
    left: str
    right: str
    # Phrases that open it, such as "until 2021" or "[outdated]".
    leads: tuple[str, ...]
    # What follows it, up to and with the first clause that names a rival.
    tails: tuple[str, ...]
    # The clauses before it, which may hold its subject.
    earlier: str

    @property
    def text(self) -> str:
        return f"{self.left}{VALUE}{self.right}"

    @property
    def near(self) -> str:
        """`left` from the last rival on, unless the two values share a verb."""
        rest = self.left.rpartition(RIVAL)[2]
        is_own = any(cue(name).search(rest) for name in ("verb", "now", "once", "old", "denied"))
        return rest if is_own or "in favo" in rest else self.left

    @property
    def close(self) -> str:
        """`right`, unless it goes on to a rival."""
        if RIVAL not in self.right:
            return self.right
        period = re.match(r" ?@\w+", self.right)
        return period[0] if period else ""


@dataclass(frozen=True, slots=True)
class Mention:
    """One mention of the value, with all that may bear on it. Every text is marked."""

    clause: Clause
    # The whole sentence, and the value's place in it.
    marked: str
    place: int
    # The other fields of its record, and its headings, innermost first.
    fields: tuple[str, ...]
    headings: tuple[str, ...]
    # The next sentence, if it goes on about this one.
    after: str

    @property
    def leads(self) -> list[str]:
        return [one for one in self.clause.leads if RIVAL not in one]

    @property
    def remarks(self) -> list[str]:
        """All that qualifies it from outside its clause, and names no rival."""
        around = (*self.clause.leads, *self.clause.tails, *self.fields, self.after)
        return [one for one in around if one and RIVAL not in one]

    @property
    def surroundings(self) -> list[str]:
        """Its clause, and the phrases around it in its sentence that are not about a rival."""
        clause = self.clause
        others = (one for one in (*clause.leads, *clause.tails) if RIVAL not in one)
        return [f"{clause.near}{VALUE}{clause.close}", *others]

    @property
    def is_plain(self) -> bool:
        return bool(cue("plainly held").search(self.surroundings[0]))

    @property
    def relations(self) -> list[str]:
        """The fields that stand for its verb, as in a graph's edge."""
        return [one for one in self.fields if cue("relation").match(one)]

    @property
    def reported(self) -> tuple[str, str]:
        """The words that report it, such as "she said that", and the rest up to the value."""
        near = self.clause.near
        end = max((one.end() for one in cue("says").finditer(near)), default=0)
        return near[:end], near[end:]


def clause_of(marked: str, at: int) -> Clause:
    """For the mention at `marked[at]`. Other mentions of the value count as plain words."""
    before = marked[max(0, at - _REACH) : at].replace(VALUE, "it")
    parts = _parts(f"{before}{VALUE}{marked[at + 1 : at + _REACH].replace(VALUE, 'it')}")
    own = next(place for place, (text, _) in enumerate(parts) if VALUE in text)
    left, _, right = parts[own][0].partition(VALUE)
    start = own
    # "her old dentist, §" and "lived in ¤ and §" take the words of the clause before.
    while start and parts[own][1] != "(" and _leans_back(left, right, parts[start - 1][0]):
        start -= 1
        if parts[start][1] != "(":
            left = f"{parts[start][0]} {left}"
    return Clause(
        left, right, _leads(parts, start), _tails(parts, own), " ".join(t for t, _ in parts[:start])
    )


def _parts(text: str) -> list[tuple[str, str]]:
    """Each clause or remark, with what set it off: "(" for a remark on the clause before it."""
    asides: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        # "Dentist (§)" is no remark.
        if found[1].strip() == VALUE:
            return f" {VALUE}"
        asides.append(found[1])
        return f"\0{len(asides) - 1}\0"

    text = _ASIDE.sub(set_aside, text.replace("\0", ""))
    parts, marks = [], ["", *(found[0].strip() for found in _BREAK.finditer(text))]
    for mark, clause in zip(marks, _BREAK.split(text), strict=True):
        pieces = clause.split("\0")
        words = "".join(pieces[::2])
        opening, closing = [], []
        for place in range(1, len(pieces), 2):
            remark, so_far = asides[int(pieces[place])], "".join(pieces[:place:2])
            # A remark is on the value before it, or else on the one that follows.
            is_ahead = (
                not re.search("[§¤]", so_far) and re.search("[§¤]", words) and VALUE not in remark
            )
            between = re.search("¤.*$", so_far) and VALUE in words and VALUE not in so_far
            beyond = VALUE in so_far and RIVAL in so_far.partition(VALUE)[2]
            if is_ahead and RIVAL not in remark:
                opening.append((remark, "["))
            elif VALUE in remark:
                closing += [(one, mark or "(") for one, mark in _parts(remark)]
            elif not (between or beyond or is_ahead):
                closing.append((remark, "("))
        parts += [*opening, (words.strip(), mark), *closing]
    return [part for part in parts if part[0]]


def _leans_back(left: str, right: str, previous: str) -> bool:
    if not left and right.count(" ") > 2 and RIVAL in previous:
        return False
    if RIVAL not in previous and _OWN_VERB.match(left):
        return False
    if _TURN.match(left) or cue("is").match(right.strip()) or right.startswith((" was", " has")):
        return False
    words = re.sub(r"\b(?:named|called)\b", "", left)
    return len(left.split()) < 5 and not any(
        cue(name).search(words) for name in ("verb", "now", "once", "old", "denied", "stopped")
    )


def _leads(parts: list[tuple[str, str]], start: int) -> tuple[str, ...]:
    leads: list[str] = []
    for place in range(start - 1, -1, -1):
        text, mark = parts[place]
        if parts[place + 1][1] == ";" or mark == "(" or _JOINT.match(parts[place + 1][0]):
            break
        if RIVAL in text and not cue("earlier than").match(text):
            # In "¤, until 2021, now §" the phrase was the rival's, unless it looks back.
            return tuple(one for one in leads if "@" not in one or parts[start - 1][1] == "[")
        if (
            mark != "["
            and cue("is").search(text)
            and not cue("says").search(text)
            and not text.startswith("if ")
        ):
            break
        leads.append(text)
        if mark == ";" or _JOINT.match(text):
            break
    return tuple(leads)


def _tails(parts: list[tuple[str, str]], own: int) -> tuple[str, ...]:
    tails: list[str] = []
    if RIVAL in parts[own][0].partition(VALUE)[2]:
        return tuple(text for text, mark in parts[own + 1 : own + 2] if mark == "(")
    following = parts[own + 1 :]
    for place, (text, mark) in enumerate(following):
        # "A (2019-2021); B (2021-)"
        if mark == ";" and tails and following[place - 1][1] == "(" and _PERIOD.match(tails[-1]):
            break
        opens_next = mark == "[" or (
            RIVAL not in text and mark == ";" and _LABEL.match(text) is None and "@" in text[:1]
        )
        is_lead = (
            mark != "("
            and RIVAL not in text
            and (_JOINT.match(text) or mark == ";")
            and not cue("verb").search(text)
        )
        if (opens_next or is_lead) and any(
            RIVAL in one for one, _ in following[place + 1 : place + 2]
        ):
            continue
        tails.append(text)
        if RIVAL in text and mark != "(":
            break
    return tuple(tails)
