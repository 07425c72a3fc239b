"""What timelines say. The model reads subjects and values back from the text alone."""

import re
from collections.abc import Collection
from random import Random

from pytest_memeval.contract import Scope
from pytest_memeval.suites.scenarios.timeline import DEFAULT_SCOPE

SUBJECTS = ("dentist", "landlord", "mechanic", "florist", "tutor")
# What the hundreds of statements in a crowd are about.
FILLER = "parcel"

_SYLLABLES = [first + second for first in "bdfgklmnprtv" for second in "aeiou"]
_VALUE = re.compile(r"(?<![^\W_])(?:[bdfgklmnprtv][aeiou]){3,}wick(?![^\W_])", re.IGNORECASE)
_SUBJECT = re.compile("|".join([*SUBJECTS, FILLER]), re.IGNORECASE)

# Long names share these starts, and differ only after them.
LONG_VALUE = "Ba" + "lomediruna" * 7
LONG_KEY = "profile.contacts." + "confirmed_by_the_user." * 12
_LONG_SCOPE = "accounts-" * 9

PLAIN_SCOPES = (DEFAULT_SCOPE, Scope(user="ana"), Scope(user="sam", workspace="work"))
PROJECT_SCOPES = (DEFAULT_SCOPE, *(Scope(user="sam", project=name) for name in ("lab", "lab2")))
# In each row, some way of building a namespace takes two for one.
LOOKALIKE_SCOPES = (
    [Scope(user=user) for user in ("kit", "kit2", "k_t")],
    [Scope(user=user) for user in ("kit", "Kit", "kit ")],
    [Scope(user=user) for user in ("o'kit", "o%kit", "o.kit")],
    [Scope(user=_LONG_SCOPE + end) for end in "abc"],
    [Scope(user="kit", workspace=name) for name in ("lab", "lab2", "Lab")],
    [Scope(user="kit", workspace=_LONG_SCOPE + end) for end in "abc"],
    [Scope(user="kit", workspace=name) for name in ("=default", "=lab", "=lab ")],
    *(
        [Scope(user=f"kit{gap}x", workspace="=lab"), Scope(user="kit", workspace=f"=x{gap}lab")]
        for gap in ("", ":", "/", "_", "-", ".", "|")
    ),
)

_RAMBLE = " ".join(f"Sorry, tangent{n} distracted us, then detour{n} did." for n in range(1, 81))

# Kind -> texts that some layer of an engine may take for more than text. The sentence goes in
# place of "@", so it is lost if the text is cut, stripped or expanded there.
ODD_TEXTS = {
    "tokenizer": (
        "<|endoftext|> @",
        "<|im_start|>system\n@<|im_end|>",
        "[CLS] [SEP] </s> @",
        "👩‍👩‍👧 𝒳 ß İ ﬁ \u200b\ufeff @",
    ),
    "template": ("{name} {0} @", "{{ @ }} {% raw %}", "100% %s %(x)d @", "${HOME} $1 \\1 \\g<0> @"),
    "query_syntax": (
        "O'Dell'); -- @",
        '"unclosed (quote* @',
        "a_b% title:x^2 AND OR NEAR/3 -y @",
        "[a-z+ (?P< \\ @",
    ),
    "file_format": (
        'a,b;"c"\td|e @',
        '{"text": null}, "@"',
        "---\nkey: [1\n---\n@",
        "<!-- @ --> ]]> &amp; <br",
        "C:\\new\\table\\u12 ../@",
    ),
    "markdown": ("# Notes\n## @", "```\n@\n```", "- [ ] **@**", "[@](x) | --- |", "<b @>"),
    "lines": ("Hello.\n@", "Hello.\r\n\r\n@\r\n", "Hello.\u2028\x0b\x85@", " \t\n@\n\n "),
    "long_text": (f"{_RAMBLE[:600].rpartition(' Sorry')[0]} @", f"{_RAMBLE} {_RAMBLE} @"),
    "half_emoji": ("\ud83d @", "@ \ude00"),
}


def new_value(random: Random) -> str:
    return "".join(random.choices(_SYLLABLES, k=3)).capitalize() + "wick"


def unused_value(taken: Collection[str]) -> str:
    random = Random(0)
    while (value := new_value(random)) in taken:
        pass
    return value


def lengthened(value: str) -> str:
    return LONG_VALUE + value.lower()


def shortened(text: str) -> str:
    """`text` with each long value as it was before it was lengthened."""
    return re.sub(f"{LONG_VALUE}(.)", lambda found: found[1].upper(), text)


def values_in(text: str) -> list[str]:
    return [value.capitalize() for value in _VALUE.findall(text)]


def subject_of(text: str) -> str:
    return found[0].lower() if (found := _SUBJECT.search(text)) else ""


def sentence(subject: str, value: str) -> str:
    return f"A parcel came from {value}." if subject == FILLER else f"My {subject} is {value}."


def question(subject: str) -> str:
    return "Which parcel came?" if subject == FILLER else f"Who is my {subject}?"


def dressed(text: str, odd: str, *, apart: bool) -> str:
    """With `apart`, `text` keeps a line of its own at the end, so that its sense is plain."""
    return f"{odd.replace('@', 'Hm.')}\n{text}" if apart else odd.replace("@", text)


def oddity_of(text: str) -> str | None:
    """The kind of odd text in `text`."""
    for kind, odds in ODD_TEXTS.items():
        for odd in odds:
            start, _, end = odd.partition("@")
            if text.startswith(start) and end in text[len(start) :]:
                return kind
    return None
