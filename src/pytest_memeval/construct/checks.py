"""The checks on a model's candidates that need no model."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pytest_memeval.construct.segments import is_told
from pytest_memeval.construct.terms import is_negated, pieces, share, terms
from pytest_memeval.scoring.words import flat, holds
from pytest_memeval.suites.shared.history import Message
from pytest_memeval.suites.shared.labelled import Anchor, Task

_MOST_ANSWER_TERMS = 12
_SUPPORTED = 0.5
_GIVEN_AWAY = 0.5
_ALIKE = 0.75
# Numbers, and capitalised words that do not start a sentence.
_DETAIL = re.compile(r"\d+|(?<=[\w,] )[A-Z][a-z]+")
_CLAUSE_END = re.compile(r"[,.;:!?](?:\s|$)|[，。；：！？\n]|\bbut\b")


class Dropped(Exception):
    """A candidate is not kept. docs/construct.md lists the reasons."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


def supporting(
    statement: str, answer: str, numbers: Sequence[int], turns: Sequence[Message]
) -> list[Message]:
    """The turns of those cited that hold the fact. An idle one would be gold that nothing finds."""
    if not numbers or not all(1 <= number <= len(turns) for number in numbers):
        raise Dropped("no_such_turn", f"It cites {list(numbers)}, of {len(turns)} turns.")
    if not 0 < len(terms(answer)) <= _MOST_ANSWER_TERMS:
        raise Dropped("no_key_detail", "The answer says nothing, or is no short phrase.")
    cited = [turns[number - 1] for number in sorted(set(numbers))]
    telling = next((turn for turn in cited if is_told(turn) and holds(turn.text, answer)), None)
    if telling is None:
        if any(holds(turn.text, answer) for turn in cited):
            raise Dropped("assistant_only", "Only an assistant or a tool gives the answer.")
        raise Dropped("not_in_turns", "No cited turn holds the answer.")
    if share(terms(answer), terms(statement)) < 1:
        raise Dropped("no_key_detail", "The statement lacks the answer.")
    claimed = terms(statement) - terms(" ".join(turn.speaker or "" for turn in turns))
    needed, lacking = [], claimed - terms(telling.text)
    for turn in cited:
        if turn is telling or lacking & terms(turn.text):
            needed.append(turn)
            lacking -= terms(turn.text)
    if 1 - share(claimed, lacking) < _SUPPORTED:
        raise Dropped("not_in_turns", f"The cited turns lack: {', '.join(sorted(lacking))}.")
    _check_claims(statement, answer, telling, turns)
    return needed


def _check_claims(statement: str, answer: str, telling: Message, turns: Sequence[Message]) -> None:
    said = "\n".join(f"{turn.speaker or ''} {turn.text}" for turn in turns)
    known = terms(said) | set(re.findall(r"\d+", flat(said)))
    if invented := [word for word in _DETAIL.findall(statement) if terms(word) - known]:
        raise Dropped("not_in_turns", f"The segment lacks: {', '.join(invented)}.")
    clauses = [clause for clause in _CLAUSE_END.split(telling.text) if holds(clause, answer)]
    if is_negated(statement):
        flipped = not is_negated(telling.text)
    else:
        flipped = bool(clauses) and all(map(is_negated, clauses))
    if flipped:
        raise Dropped("negation", "Only one of the statement and its turn has a negation.")


def check_request(request: str, answer: str) -> None:
    if holds(request, answer) or share(pieces(answer), pieces(request)) >= _GIVEN_AWAY:
        raise Dropped("gives_answer_away", f"The answer is in: {request}")


def check_tasks(first: Task, followup: Task, answer: str) -> None:
    for task in (first, followup):
        check_request(task.request, answer)
        if share(terms(answer), terms(task.expected)) < _SUPPORTED:
            raise Dropped("task_ignores_fact", f"The answer is not in: {task.expected}")
    if terms(first.request) == terms(followup.request):
        raise Dropped("same_tasks", "The follow-up repeats the first request.")


def repeats(anchors: Sequence[Anchor]) -> Iterator[tuple[str, Dropped]]:
    """The ids to drop from one log's anchors, which are in time order."""
    by_answer: dict[str, list[Anchor]] = defaultdict(list)
    by_question: dict[object, Anchor] = {}
    gone: set[str] = set()
    for anchor in anchors:
        question, answer = terms(anchor.question) or flat(anchor.question), terms(anchor.answer)
        rivals = (old for term in sorted(answer) for old in by_answer[term] if old.id not in gone)
        if same := next((old for old in rivals if _says_the_same(anchor, old)), None):
            yield anchor.id, Dropped("duplicate", f"It repeats {same.id}.")
            continue
        if old := by_question.get(question):
            gone.add(old.id)
            yield old.id, Dropped("answered_anew", f"{anchor.id} has a later answer to it.")
        by_question[question] = anchor
        for term in answer:
            by_answer[term].append(anchor)


def _says_the_same(one: Anchor, other: Anchor) -> bool:
    short, long = sorted((terms(one.answer), terms(other.answer)), key=len)
    fewer, more = sorted((terms(one.statement), terms(other.statement)), key=len)
    alike = share(fewer, more) >= _ALIKE or terms(one.question) == terms(other.question)
    return short <= long and alike
