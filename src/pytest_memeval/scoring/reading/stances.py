"""The rules by which one mention of a value is read. The first that speaks decides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pytest_memeval.scoring.reading import chinese
from pytest_memeval.scoring.reading.clauses import Mention
from pytest_memeval.scoring.reading.cues import cue, found, opening
from pytest_memeval.scoring.reading.marking import RIVAL, VALUE

Stance = Literal["held", "former", "denied", "planned", "asked about", "someone else's", "unclear"]
# How firm a stance is. "words" and "dates" are outright; scoring weighs the others in context.
Basis = Literal[
    "words",
    "dates",
    "nothing",  # It stands there unqualified.
    "name",  # It is only named, as in a list of entities.
    "arrival",  # "Moved to §": a later change may have undone it.
    "log",  # An arrival under a heading such as "History".
    "tense",  # "Lived in §".
    "was",  # "The number was §", which may only tell of the day that it was given.
    "aside",  # "Was born in §".
    "feeling",  # "Avoids §", which denies a liking but not an allergy.
    "predicate",  # "§ does not open on Mondays", which may deny something else.
    "perhaps over",  # It is given, and may have ended: "said that it was §".
    "hedge",  # "May be §".
    "not yet",  # It came after the time asked about.
]

_MOST_HEADING_WORDS = 12
_OTHERS_PERIOD = re.compile(r"\b(?!valid|period|range|time|true|back)\w{4,} @\w+$")
_WEAK = ("nothing", "name", "arrival", "perhaps over", "aside")
_PAST_RELATIONS = ("stopped", "used to", "once", "old")
_TENSES: dict[str, Basis] = {"was": "tense", "be past": "was"}


@dataclass(frozen=True, slots=True)
class Sense:
    stance: Stance
    # The words that decided it.
    words: str = ""
    basis: Basis = "words"
    # The words between a "not" or a "plans to" and the value. They may be what it is about.
    gap: str = ""
    # The relative or friend of whom it is said, if any.
    owner: str = ""
    # Others who are named near it, where the wording does not say whose it is.
    bystanders: frozenset[str] = frozenset()
    # The first date in its clause.
    date: datetime | None = None

    @property
    def is_unqualified(self) -> bool:
        return self.basis in ("nothing", "name")

    @property
    def is_negation(self) -> bool:
        is_ended = self.stance == "former" and self.basis in ("words", "dates")
        return is_ended or self.stance == "denied"


def stance_of(mention: Mention) -> Sense:
    rules = (
        _struck,
        _unreal,
        _dated,
        _left_behind,
        _negated,
        _looking_back,
        _in_context,
        _in_chinese,
        _in_doubt,
    )
    default = Sense("held", found("now", mention.reported[1]), _plain_basis(mention))
    sense = next((sense for rule in rules for sense in rule(mention)), default)
    # A period says how long a fact holds, but not that the value is what it is about.
    is_weak = sense.basis in _WEAK or (sense.stance, sense.basis) == ("held", "dates")
    return next(_second_thoughts(mention, sense), sense) if is_weak else sense


def _second_thoughts(mention: Mention, sense: Sense) -> Iterator[Sense]:
    """In a wording that the rules do not know, a cue may bear on the value from anywhere."""
    if mention.is_plain:
        return
    texts = mention.surroundings
    for name in ("planned", "denied", "unreal"):
        if words := found(name, *texts):
            yield Sense("unclear", words, "hedge")
    if (
        (sense.is_unqualified or sense.basis == "dates")
        and not found("does", *texts)
        and (words := found("looking back", *texts))
    ):
        yield Sense("unclear", words, "perhaps over")


def _plain_basis(mention: Mention) -> Basis:
    return "name" if cue("bare name").fullmatch(mention.clause.text) else "nothing"


def _governing(stance: Stance, name: str, text: str) -> Iterator[Sense]:
    """For a cue somewhere before the value."""
    if match := cue(name).search(text):
        start, gap = text.rfind(" ", 0, match.start()) + 1, text[match.end() :]
        yield Sense(stance, " ".join([text[start : match.end()], *gap.split()[:2]]), gap=gap)


def _struck(mention: Mention) -> Iterator[Sense]:
    marked, place = mention.marked, mention.place
    if marked.count("~~", 0, place) % 2 and "~~" in marked[place:]:
        yield Sense("former", f"~~{VALUE}~~")


def _unreal(mention: Mention) -> Iterator[Sense]:
    clause, rest = mention.clause, mention.reported[1] + VALUE
    near = clause.near
    labels = [one for one in mention.leads if one.count(" ") < 3]
    if words := found("joke", clause.text, *mention.remarks):
        yield Sense("denied", words)
    if words := found("hedged", f"{near}{VALUE}{clause.right[:8]}", *labels):
        yield Sense("unclear", words, "hedge")
    if words := found("asked", near):
        yield Sense("asked about", words)
    if mention.marked.endswith("?") and not clause.tails and ":" not in clause.right:
        yield Sense("asked about", "?")
    # Who only plans to leave, or has not left, is still there.
    unsure = found("planned", rest) or found("denied", near)
    if unsure and (words := found("leaving", near)) and found("source", clause.text):
        yield Sense("held", f"{unsure} ... {words}")
    if words := found("planned", rest):
        if any(found(name, near) for name in ("denied", "once", "be past")):
            yield Sense("former", words, gap=rest.partition(words)[2])
        yield from _governing("planned", "planned", rest)
    if words := found("planned", *(one for one in labels if not one.startswith(("if", "unless")))):
        yield Sense("planned", words)
    following = clause.right.partition(RIVAL)[0]
    if words := found("planned after", following, *clause.tails[:1], *mention.fields):
        yield Sense("planned", words.strip())
    if (words := found("soon", clause.text, *labels)) and found("arrival", clause.text):
        yield Sense("planned", words)
    if words := found("coming", f"{near}{VALUE}{clause.close}"):
        yield Sense("held" if found("source", clause.text) else "planned", words)
    dated = " ".join([clause.close, *(one for one in mention.remarks if " " not in one)])
    is_later = re.match(r"[^@]*@later", dated) or found("only later", clause.text)
    if is_later and (words := found("arrival", clause.text)) and not found("source", clause.text):
        yield Sense("planned", words, "not yet")
    if (words := found("not yet", near)) and found("arrival", clause.text):
        yield Sense("planned", words, "not yet")
    if words := found("under way", near):
        yield Sense("unclear", words, "hedge")


def _dated(mention: Mention) -> Iterator[Sense]:
    clause = mention.clause
    own = re.sub(r"^.*¤ ?(?:@\w+)?", "", clause.left)
    # In "A through 2022, § since" the first period is A's.
    remarks = [x for x in mention.remarks if x not in clause.leads or not _OTHERS_PERIOD.search(x)]
    texts = " ".join([own, clause.close, *remarks, *mention.headings[:1]])
    if ahead := re.search(r"@ahead\d+", texts):
        yield Sense("planned", ahead[0], "dates")
    # "2019-2021 and 2023-present" holds. `valid since 2019, invalid at 2021` does not.
    if (over := re.search(r"@over\d+", texts)) and not found("resumed", texts):
        yield Sense("former", over[0], "dates")


def _left_behind(mention: Mention) -> Iterator[Sense]:
    clause = mention.clause
    if words := found("source", clause.text) or found("tagged", *mention.fields):
        yield Sense("former", words)
    # Beside a `relation`, `from` is only one end of a graph's edge.
    if not any("relation" in one for one in mention.fields) and found("origin", clause.text):
        yield Sense("former", f"from {VALUE}")
    for lead in clause.leads:
        if RIVAL in lead and cue("earlier than").match(lead):
            yield Sense("former", lead)
    for text in (clause.close, *mention.remarks):
        # "Previously, it was said that..." may only date the saying.
        is_apart = text in clause.leads and (found("once", text) or clause.left.startswith("who"))
        if (words := opening("ended", text)) and not (is_apart or found("not yet", text)):
            yield Sense("former", words)
    if not found("denied", clause.close) and (words := found("gone", clause.close)):
        yield Sense("former", words)
    if words := found("stopped", mention.reported[1], clause.close) or found(
        "used to", clause.close
    ):
        yield Sense("former", words)
    is_present = found("is", clause.near) or found("now", clause.near)
    for text in (clause.right, *clause.tails, mention.after, *mention.fields):
        if RIVAL in text and (words := opening("succeeded", text)):
            is_sure = not is_present or (found("later", text) and "current" not in clause.near)
            yield Sense("former", words) if is_sure else Sense("unclear", words, "perhaps over")


def _negated(mention: Mention) -> Iterator[Sense]:
    clause, (report, rest) = mention.clause, mention.reported
    yield from _governing("denied", "denied", rest + VALUE)
    if words := found("denied", report):
        yield Sense("denied", words)
    if words := found("denied after", clause.close):
        yield Sense("denied", words, "words" if found("plainly denied", words) else "predicate")
    if words := found("flag off", clause.close) or found("denying field", *mention.fields):
        yield Sense("denied", words, "predicate")
    if words := found("forbidding", *mention.headings[:1]):
        yield Sense("denied", words)
    for text in mention.relations:
        if words := next(filter(None, (found(name, text) for name in _PAST_RELATIONS)), ""):
            yield Sense("former", words)
        yield from _governing("denied", "denied", text)
        yield from _governing("planned", "planned", text)


def _looking_back(mention: Mention) -> Iterator[Sense]:
    clause, (report, rest) = mention.clause, mention.reported
    report = " ".join([*(one for one in mention.leads if report or found("says", one)), report])
    if words := found("at first", report):
        yield Sense("former", words)
    # "Once in A, now in §": only what follows the last "now" bears on the value.
    nows = [one.start() for one in cue("now").finditer(rest)]
    rest = rest[nows[-1] :] if nows else rest
    is_apart = nows or report.strip() or rest.startswith("who")
    openers = [] if is_apart else [x for x in mention.leads if x.count(" ") < 5]
    if words := found("used to", rest) or found("once", rest, *openers):
        yield Sense("former", words)
    if words := found("old here", f"{rest}{VALUE}{clause.close}"):
        yield Sense("former", words)
    if (words := found("arrival", clause.text)) and not found("old", rest.split(" to ")[-1][-12:]):
        if (heading := _heading(mention)) and heading.stance == "planned" and not nows:
            yield heading
        yield Sense("held", words, "words" if nows else "log" if heading else "arrival")
    # "The old code is §", but neither "lives in an old house in §" nor "an old man living in §".
    subject, *verb = re.split(r"\b(is|are|liv(?:es?|ing)|work(?:s|ing))\b", rest)[:2]
    if verb and verb[0] not in ("is", "are") and not re.search(r"[^\w\s']", subject):
        subject = ""
    if words := found("old", subject, *(one for one in openers if one.count(" ") < 3)):
        yield Sense("former", words)


def _in_context(mention: Mention) -> Iterator[Sense]:
    clause, (report, rest) = mention.clause, mention.reported
    own = f"{rest}{VALUE}{clause.close}"
    around = " ".join([own, *mention.remarks])
    open_ended = re.search(r"@open\d+", around)
    now = found("now", rest, clause.close, *(x for x in mention.remarks if x.count(" ") < 2))
    if (heading := _heading(mention)) and not (open_ended or found("present", now)):
        yield heading
    if words := found("disliked", own, *mention.headings[:1], *mention.relations):
        yield Sense("denied", words, "feeling")
    if (words := found("aside", own)) and not clause.left.endswith(" on "):
        yield Sense("former", words, "aside")
    if open_ended:
        yield Sense("held", open_ended[0], "dates")
    verbs = rest if found("verb", rest.rstrip(": ")) else own
    present = found("is", verbs)
    for name, basis in _TENSES.items():
        words = found(name, verbs, *mention.relations)
        if (
            words
            and not now
            and not (present and verbs.rfind(present) >= verbs.rfind(words) + len(words))
        ):
            # After "said", the past tense need not be past.
            is_sure = not report or found("long ago", around)
            yield (
                Sense("former", words, basis)
                if is_sure
                else Sense("unclear", words, "perhaps over")
            )
    # "Lived there until May" is over, whatever clock May is by.
    if running := re.search(r"@running\d+", around):
        yield Sense("held", running[0], "dates")
    if vague := re.search(r"@vague\d+", around):
        is_past = re.search(r"\b(?:was|were|had)\b", own) and not present
        yield Sense("former", vague[0]) if is_past else Sense("unclear", vague[0], "perhaps over")
    if not (present or now) and found("once", report):
        yield Sense("unclear", report, "perhaps over")


def _in_chinese(mention: Mention) -> Iterator[Sense]:
    if words := chinese.former_words(mention):
        yield Sense("former", words)
    if chinese.is_plainly_held(mention):
        yield Sense("held", basis="nothing")


def _in_doubt(mention: Mention) -> Iterator[Sense]:
    """Something near it may say that it is over, in words that the rules do not know."""
    clause = mention.clause
    is_present = (
        found("is", clause.text) or found("now", clause.near) or found("has been", clause.text)
    )
    does = found("does", clause.near, clause.close, *clause.tails[:1])
    if not (is_present or does or found("now", clause.close) or found("also", mention.marked)):
        # It is set against a rival that holds now.
        others = mention.marked.replace(clause.text, "")
        if RIVAL not in clause.text and (words := found("rival now", others)):
            yield Sense("former", words)
    for text in (clause.right, *clause.tails, mention.after):
        if RIVAL in text and (words := found("changed", text)):
            if not found("verb", clause.text.replace(":", "")) and found("and now", text):
                yield Sense("former", words)
            if not (found("user", text) and is_present):
                yield Sense("unclear", words, "perhaps over")
    if words := found("ominous", clause.close, *(t for t in clause.tails if RIVAL not in t)):
        yield Sense("unclear", words, "hedge")
    words = found("foreign", clause.text) or found("happened", clause.near, clause.close)
    if words and not (is_present or does):
        yield Sense("unclear", words, "perhaps over")
    # A sentence that names both values mostly tells of a change.
    if RIVAL in mention.marked and not (found("listed", mention.marked) or ":" in clause.near):
        is_stated = does or found("stays", clause.near) or found("state", clause.near)
        if not (is_stated or clause.near.endswith((" is ", " is in ", " is at "))):
            yield Sense("unclear", clause.text, "perhaps over")


def _heading(mention: Mention) -> Sense | None:
    """What the innermost heading that speaks of time says."""
    for heading in mention.headings:
        # "Facts with a past end date are no longer valid" heads them all.
        is_legend = heading.count(" ") > 3 and (found("legend", heading) or found("says", heading))
        if is_legend or heading.count(" ") >= _MOST_HEADING_WORDS:
            continue
        is_past, is_present = found("history", heading), found("present", heading)
        if is_past and (not is_present or found("denied", heading)):
            return Sense("former", heading)
        if is_present:
            return None
        if found("plans", heading):
            return Sense("planned", heading)
    return None
