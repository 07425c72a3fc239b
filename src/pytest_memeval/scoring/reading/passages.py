"""What cutting yields, and the words by which layout is told from content."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence or a field, with all else that bears on its meaning."""

    text: str
    # Outermost first: Markdown headings, XML tags, JSON keys.
    headings: tuple[str, ...] = ()
    # The other fields of its record, each as "key: value".
    fields: tuple[str, ...] = ()
    # Its neighbours in the paragraph.
    before: str = ""
    after: str = ""


@dataclass(slots=True)
class Passage:
    """A line, a paragraph or a record."""

    text: str
    headings: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    # A record with no prose is not cut further. Its text lists its fields.
    is_record: bool = False
    # A heading with nothing under it, or a line such as "Here is what I remember".
    is_frame: bool = False
    # An indented line under it.
    after: str = ""


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Keys under which a record keeps its prose, or under which records are kept.
TEXT_KEYS = _words(
    "text memory fact content statement summary message body snippet observation note item li p "
    "entry hit result document passage chunk episode description sentence value data"
)
# Keys that name what the records under them are about.
TITLE_KEYS = _words("name title label topic subject entity section category person speaker")
# Keys of fields that only qualify a statement.
_QUALIFIER = re.compile(
    r"(?:.* )?(?:ids?|uuids?|hash|at|on|date|time|timestamp|score|rank|count|status|state|by|type)"
    r"|(?:is )?(?:(?:in)?valid|(?:in)?active|current|latest|expired?s?|superseded|outdated|stale"
    r"|deleted|archived|deprecated|obsolete|historical|invalidated|created|updated|ended|verified)"
    r"|(?:valid|effective) \w+|t \w*valid|from|to|since|until|start|end|expiry|expiration|validity"
    r"|period|date range|when|role|source|speaker|author|sender|origin|confidence|relevance"
    r"|similarity|distance|index|n|version|kind|tags|categories|episodes|total|query|user|limit"
    r"|event|metadata|(?:chars|characters) \w+|read only"
)
_FRAME_NOUNS = _words(
    "memory memories fact facts context entities entity results result information profile notes "
    "history remember know records entries episodes evidence background summary summaries events "
    "blocks matches preferences details archive"
)
_FRAME_WORDS = _FRAME_NOUNS | _words(
    "a about above all an and answer any anything are as at available based be below by can "
    "conversation conversations core could current currently date dates do don end ending engaged "
    "following for format found from has have help here i if in is it its known latest list "
    "listed long longer matching may me mention most my no none not nothing of on only or order "
    "our past personal present previous query queries question range ranges ranked recall "
    "recalled recent related relevance relevant represent represents respond response retrieved "
    "s saved search session short so some sorted start stored t term that the their them there "
    "these they this those to top unit unless use used useful user valid was were what when "
    "which with yet you your actively begin e g timestamps outdated old former superseded"
)
_SECTIONS = _FRAME_NOUNS | _words("current past previous former old outdated superseded")
_NOTHING = re.compile(r"\W*(?:none|null|empty|n/a|nothing(?: found| relevant)?)\W*", re.I)
_NONE_ABOUT = re.compile(
    r"(?:sorry, )?(?:(?:i|we) (?:do not|don't|could not|couldn't|can't|cannot) (?:have|find|see"
    r"|recall) (?:anything|any \w+)|(?:i have |there (?:is|are) )?(?:nothing|no (?:\w+ )?(?:memor"
    r"\w+|information|records?|data)))(?: \w+){0,3} (?:about|on|regarding|for|of) (?:your"
    r"|the user's|that|this)(?:(?! but\b| except\b| other\b) [\w']+){0,4}\.?",
    re.I,
)
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def spaced(key: str) -> str:
    """`invalid_at` and `invalidAt` as words."""
    return _HUMP.sub(" ", key).strip()


def is_qualifier(key: str) -> bool:
    return len(key) < 40 and bool(_QUALIFIER.fullmatch(spaced(key).lower()))


def is_section(text: str) -> bool:
    """Whether a short line with no markup is a heading, such as "PAST" or "User profile"."""
    words = _WORD.findall(text.lower())
    return _FRAME_WORDS.issuperset(words) and not _SECTIONS.isdisjoint(words)


def is_boilerplate(text: str) -> bool:
    """Whether `text` only speaks of the reply itself, or says that there is none."""
    if len(text) > 300:
        return False
    if _NONE_ABOUT.fullmatch(text):
        return True
    words = _WORD.findall(text.lower())
    if _FRAME_NOUNS.isdisjoint(words):
        return bool(_NOTHING.fullmatch(text))
    strange = sum(
        word not in _FRAME_WORDS and not (word.isdigit() and len(word) < 3) for word in words
    )
    return strange <= len(words) // 8
