"""What a copy of the data has that the published one has not, and what was made of it."""

from collections import Counter
from collections.abc import Collection, Mapping

from pytest_memeval.suites.shared.fields import Fields, matching
from pytest_memeval.text import one_line, plural

# Code of a warning -> how often it applies.
Oddities = Counter[str]

NO_TYPE = "general"

# Code -> what is counted, and the message.
_WARNINGS = {
    "system_turns": ("system turn", "Left out {}: a memory is told only what was said."),
    "other_question_types": (
        "question",
        "The benchmark lacks the type of {}. Each keeps its own, with no axis, and its answer is "
        "judged by the general rule.",
    ),
    "answer_lists": (
        "question",
        "The answer is a list for {}. Any one of its items counts as right.",
    ),
    "no_evidence": (
        "question",
        "The data names no evidence for {}, so retrieval is not scored there.",
    ),
    "session_labels_only": (
        "question",
        "The data labels only sessions for {}. Those are scored by session, and are in no figure "
        "for turns.",
    ),
    "unresolved_evidence": (
        "place",
        "The data's evidence names nothing in {}. Those references are left out of the gold.",
    ),
    "derived_turn_ids": (
        "conversation",
        "The turns of {} have no ids. They were numbered from 1 in each session, as in D1:1.",
    ),
    "assistant_evidence": (
        "question",
        "Only the assistant's turns hold the evidence for {}. As in the benchmark's own code, "
        "those are in no `session.*` or `turn.*` figure. Where its turns are ingested, "
        "`assistant_session.*` scores them.",
    ),
    "undated_chats": (
        "chat",
        "The log has no time for {}. They go in as they are listed, at made-up times.",
    ),
}


def warnings_of(oddities: Mapping[str, int]) -> dict[str, str]:
    return {
        code: message.format(plural(oddities[code], noun))
        for code, (noun, message) in _WARNINGS.items()
        if oddities.get(code)
    }


def type_of(asked: Fields, key: str, known: Collection[str], oddities: Oddities) -> str:
    """One of `known`, however it is spelled, or else the file's own name for the type."""
    word = one_line(asked.text(key, ""), 80).lower()
    if found := matching(word, known):
        return found
    oddities["other_question_types"] += 1
    return word or NO_TYPE


def answers_of(asked: Fields, key: str, oddities: Oddities) -> tuple[str, tuple[str, ...]]:
    """The answer, and the others that are right too."""
    if not isinstance(asked.get(key), list):
        return asked.text(key), ()
    first, *others = dict.fromkeys(filter(str.strip, asked.texts(key))) or [""]
    oddities["answer_lists"] += bool(others)
    return first, tuple(others)
