"""Loading Memora's people: one case for each, in each period."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.suites.memora.answers import MemoraAnswer
from pytest_memeval.suites.memora.people import Person, history_of
from pytest_memeval.suites.memora.sources import ARCHIVE, DATA_SETS, PERIODS
from pytest_memeval.suites.shared.assembly import (
    TOP_K,
    Benchmark,
    Options,
    assemble,
    read_options,
    that_apply,
)
from pytest_memeval.suites.shared.cases import Protocol
from pytest_memeval.suites.shared.fields import plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, Question
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.oddities import warnings_of
from pytest_memeval.suites.shared.receipts import has_parts, read_receipt
from pytest_memeval.suites.shared.tiers import locate, of_size

_QUESTIONS = "evaluation_questions"
_OFFICIAL_TOP_K = 50
# For a question with nothing to forget.
_AXES = {"reasoning": "multi_hop", "recommending": "core_memory"}


def load(request: SuiteRequest) -> Suite:
    official = request.profile == "official"
    options = read_options(Options, request, {})
    data = locate(request, "memora", "memora", DATA_SETS)
    people = [_person(file) for file in of_size(_question_files(data.path), _period, data)]
    paths = [path for person in people for path in (person.questions, *person.chats)]
    index = indexed("memora", paths, partial(_build_index, people))
    entries = [_entry(person, row) for person, row in zip(people, index["people"], strict=True)]
    refuse_repeats((entry.id for entry in entries), data.path, "folder")
    protocol = Protocol(
        unit="session",
        top_k=request.top_k or (_OFFICIAL_TOP_K if official else TOP_K),
        budget=request.budget,
        whole_sessions=options.ingest == "sessions",
    )
    benchmark = Benchmark(
        data=data,
        entries=entries,
        options=options,
        protocol=protocol,
        headline_k=TOP_K if official else None,
        published="memora" if _is_published(people) else None,
        protocols={"answer.fama": "memora"},
        no_official_metric=True,
        departures=that_apply(
            {
                "Chats of one day carry made-up times, a minute apart.": True,
                f"A search gives {protocol.top_k} items, where Memora's gives up to "
                f"{_OFFICIAL_TOP_K}.": protocol.top_k != _OFFICIAL_TOP_K,
                "Each chat is one event.": protocol.whole_sessions,
            }
        ),
        warnings=warnings_of(index["oddities"]),
    )
    return assemble(request, benchmark)


def _question_files(path: Path) -> list[Path]:
    """In the repository or any folder of it down to one person's, or that person's questions."""
    if not path.is_dir():
        return [path]
    for folders in ("", "*/", "*/*/", "data/*/*/"):
        if found := sorted(path.glob(f"{folders}{_QUESTIONS}*.json")):
            return found
    raise InputError(
        f"{path}: holds no {_QUESTIONS}_PERSON.json. Give the folder of Memora's data."
    )


def _period(questions: Path) -> str:
    name = questions.absolute().parent.parent.name.lower()
    return name if name in PERIODS else ""


def _person(questions: Path) -> Person:
    found = (questions.parent / "conversations").glob("*.json*")
    if not (chats := sorted(path for path in found if not path.name.startswith("."))):
        raise InputError(
            f"{questions}: has no conversations/session_0001.json beside it. "
            "Give a person's whole folder."
        )
    return Person(questions, chats)


def _is_published(people: Sequence[Person]) -> bool:
    """Whether these are all the people of their periods, with the publisher's files."""
    receipt = read_receipt(ARCHIVE)
    folders = [person.questions.absolute().parent for person in people]
    names = {f"{folder.parent.name}/{folder.name}" for folder in folders}
    periods = {folder.parent.name for folder in folders}
    parts = {name: checksum for name, checksum in receipt.items() if name.split("/")[0] in periods}
    root = folders[0].parent.parent
    return names == {name for name in parts if not (root / name).is_file()} and has_parts(
        root, parts
    )


def _build_index(people: Sequence[Person]) -> Index:
    index: Index = {"people": [], "oddities": Counter()}
    for person in people:
        # Reading all of it now finds a bad file before any engine is paid for.
        history = history_of(person, index["oddities"])
        probes = [_labels(question) for question in history.questions]
        index["people"].append({"digest": history.digest(), "probes": probes})
    return index


def _labels(question: Question) -> tuple[str, str, str | None]:
    answer = question.answer
    assert isinstance(answer, MemoraAnswer)
    forgets = any(check.forgetting for check in answer.rubric)
    return (
        question.id,
        answer.question_type,
        "correction" if forgets else _AXES.get(answer.question_type),
    )


def _entry(person: Person, row: Mapping[str, Any]) -> Entry:
    period = _period(person.questions)
    tags = {"period": period} if period else {}
    return Entry(
        id=plain_id("-".join([*tags.values(), person.questions.absolute().parent.name])),
        digest=row["digest"],
        probes=tuple(
            ProbeRef(id=id, axis=axis, track="agentic", tags={"question_type": task, **tags})
            for id, task, axis in row["probes"]
        ),
        read=lambda: history_of(person, Counter()),
    )
