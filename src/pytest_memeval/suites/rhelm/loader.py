"""Loading RHELM's personas and questions."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.suites.rhelm.answers import RhelmAnswer
from pytest_memeval.suites.rhelm.documents import find_section
from pytest_memeval.suites.rhelm.files import Material, folders_of, list_files, read_material
from pytest_memeval.suites.rhelm.sources import DATA_SETS
from pytest_memeval.suites.shared.assembly import (
    TOP_K,
    Benchmark,
    Options,
    assemble,
    digest_of,
    read_options,
    that_apply,
)
from pytest_memeval.suites.shared.cases import Protocol
from pytest_memeval.suites.shared.dates import end_of_day
from pytest_memeval.suites.shared.fields import Fields, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History, Message, Question
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.oddities import Oddities, answers_of, type_of, warnings_of
from pytest_memeval.suites.shared.receipts import has_parts, read_receipt
from pytest_memeval.suites.shared.records import RecordFile, checksum_of
from pytest_memeval.suites.shared.tiers import locate
from pytest_memeval.text import plural

# Question type -> axis.
TYPES = {
    "fact": None,
    "temporal": "temporal",
    "aggregation": "multi_hop",
    "hallucination": None,
    "misleading": "contradiction",
    "attachment": "source_type",
    "mixed": "source_type",
}
_QUESTION_FILE = re.compile(r"low_score_qa_(.+)_all_validated\.jsonl")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# Each turn in `2024-06-26:13,17` and in `2024-05-28:9,2024-05-28:10`.
_TURN = re.compile(r"(?:(\d{4}-\d\d-\d\d)\s*:\s*)?(\d+)")


def _source_names(value: object) -> object:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        return value
    return sorted({str(name).strip().lower().removesuffix("s") for name in names})


class RhelmOptions(Options):
    sources: Annotated[
        list[Literal["chat", "email", "attachment"]],
        BeforeValidator(_source_names),
        Field(min_length=1),
    ] = ["attachment", "chat", "email"]
    date_cutoff: bool = False


@dataclass(frozen=True)
class _Persona:
    name: str
    questions: Path
    files: dict[str, list[Path]]
    options: RhelmOptions

    @property
    def paths(self) -> list[Path]:
        return [self.questions, *(path for paths in self.files.values() for path in paths)]


@dataclass(frozen=True, slots=True)
class _Reference:
    """One thing that a question's evidence names."""

    source: str
    session: str
    # A turn's number, or the label of a section.
    part: str


def load(request: SuiteRequest) -> Suite:
    options = read_options(RhelmOptions, request, {"sources": "chat", "date_cutoff": True})
    data = locate(request, "rhelm", "rhelm", DATA_SETS)
    personas = _personas(data.path, options)
    paths = [path for persona in personas for path in persona.paths]
    index = indexed(f"rhelm {options}", paths, partial(_build_index, personas))
    entries = [_entry(persona, index["personas"][persona.name]) for persona in personas]
    benchmark = Benchmark(
        data=data,
        entries=entries,
        options=options,
        protocol=Protocol(
            unit="source" if index["by_source"] else "session",
            top_k=request.top_k or TOP_K,
            budget=request.budget,
            whole_sessions=options.ingest == "sessions",
        ),
        published="rhelm" if _is_published(personas) else None,
        protocols={"answer.*_match": "rhelm", "answer.contains_answer": "rhelm"},
        no_official_metric=True,
        departures=_departures(options),
        warnings=_warnings(index),
    )
    return assemble(request, benchmark)


def _personas(path: Path, options: RhelmOptions) -> list[_Persona]:
    """From the repository, its `data` folder, the folder of questions, or one file of that."""
    if path.is_dir():
        folders = (path / "data" / "QA_final", path / "QA_final", path)
        files = next(filter(None, (sorted(f.glob("low_score_qa_*.jsonl")) for f in folders)), [])
        if not files:
            raise InputError(
                f"{path}: holds no QA_final/low_score_qa_*.jsonl. Give the folder of RHELM's data."
            )
    else:
        files = [path]
        next(_records(path))
    personas = []
    for file in files:
        if not (name := _QUESTION_FILE.fullmatch(file.name)):
            raise InputError(
                f"{file}: the name gives no persona. Give the folder of RHELM's data, or one "
                "QA_final/low_score_qa_PERSONA_all_validated.jsonl in it."
            )
        found = list_files(file.absolute().parent.parent, name[1], options.sources)
        personas.append(_Persona(name[1], file, found, options))
    return personas


def _records(path: Path) -> Iterator[Fields]:
    for number, (value, span) in enumerate(RecordFile(path, ["supporting_evidence"]), 1):
        record = Fields(value, f"{path}: record {number}")
        if span.key and not record.has("id"):
            record.values["id"] = span.key
        yield record.named(record.filled("id"))


def _is_published(personas: list[_Persona]) -> bool:
    """Whether these are all the people, and each file that is read is the publisher's."""
    receipt = read_receipt(DATA_SETS["rhelm"].files[0])
    questions = {f"QA_final/{persona.questions.name}" for persona in personas}
    if questions != {name for name in receipt if _QUESTION_FILE.search(name)}:
        return False
    parts = questions | {
        f"{folder}/{persona.name}"
        for persona in personas
        for folder in folders_of(persona.options.sources).values()
    }
    root = personas[0].questions.absolute().parent.parent
    return has_parts(root, {name: receipt.get(name, "") for name in parts})


def _build_index(personas: list[_Persona]) -> Index:
    index: Index = {"personas": {}, "oddities": Counter(), "hidden": 0, "by_source": False}
    for persona in personas:
        # Reading all of it now finds a bad file before any engine is paid for.
        material, probes = _material(persona), []
        for record in _records(persona.questions):
            question = _question(record, material, persona.options, index["oddities"])
            references = _references(record)
            ingested = [r for r in references if r.source in persona.options.sources]
            found = [_resolve(reference, material)[0] for reference in ingested]
            index["oddities"]["unresolved_evidence"] += found.count([])
            index["hidden"] += len({m.id for part in found for m in part}) > len(question.evidence)
            index["by_source"] |= not question.unit
            kinds = {reference.source for reference in references}
            source = kinds.pop() if len(kinds) == 1 else "mixed"
            probes.append([question.id, question.answer and question.answer.question_type, source])
        refuse_repeats((str(probe[0]) for probe in probes), persona.questions, "record")
        digest = digest_of(*(f"{path.name} {checksum_of(path)}" for path in persona.paths))
        index["personas"][persona.name] = {
            "digest": _history(persona, material).digest(),
            "former_digest": digest,
            "probes": probes,
        }
    return index


def _entry(persona: _Persona, known: Index) -> Entry:
    probes = tuple(
        ProbeRef(
            id=name,
            axis=TYPES.get(kind),
            track="agentic",
            tags={"question_type": kind, "source_type": source},
        )
        for name, kind, source in known["probes"]
    )
    read = partial(_history, persona)
    return Entry(
        id=plain_id(persona.name),
        digest=known["digest"],
        former_digest=known["former_digest"],
        probes=probes,
        read=read,
    )


def _material(persona: _Persona) -> Material:
    options = persona.options
    return read_material(persona.files, options.sources, options.ingest == "sessions")


def _history(persona: _Persona, material: Material | None = None) -> History:
    material = material or _material(persona)
    questions = [
        _question(r, material, persona.options, Counter()) for r in _records(persona.questions)
    ]
    return History(sessions=list(material.sessions.values()), questions=questions)


def _question(
    record: Fields, material: Material, options: RhelmOptions, oddities: Oddities
) -> Question:
    day = record.time("question_date")
    visible = {
        name
        for name, session in material.sessions.items()
        if not options.date_cutoff or name in material.undated or session.time.date() < day.date()
    }
    references = _references(record)
    found = [_resolve(r, material) for r in references if r.session in visible]
    by_day = any(r.source == "chat" and not r.part for r in references)
    oddities.update(session_labels_only=by_day, no_evidence=not references)
    text, also = answers_of(record, "answer", oddities)
    narrowed = {"section": frozenset(section for _, section in found if section)}
    if by_day and options.ingest != "sessions":
        narrowed |= dict.fromkeys(("turn", "source"), frozenset())
    evidence = {message.id: message for messages, _ in found for message in messages}
    return Question(
        id=plain_id(record.text("id")),
        text=record.filled("question"),
        now=end_of_day(day),
        answer=RhelmAnswer(
            question_type=type_of(record, "question_type", TYPES, oddities), text=text, also=also
        ),
        evidence=list(evidence.values()),
        narrowed=narrowed,
        unit="session" if "source" in narrowed else None,
        why_empty="its evidence names nothing that was ingested before it",
        after=len(visible),
    )


def _references(record: Fields) -> list[_Reference]:
    references = []
    for entry in record.texts("supporting_evidence", optional=True):
        name, _, part = (text.strip() for text in entry.partition(":"))
        if _DAY.fullmatch(name):
            for day, turn in _TURN.findall(part) or [("", "")]:
                name = day or name
                references.append(_Reference("chat", name, turn))
        else:
            source = "email" if name.startswith("Emails_") else "attachment"
            references.append(_Reference(source, name, part))
    return references


def _resolve(reference: _Reference, material: Material) -> tuple[list[Message], str | None]:
    """The messages that it names, and the id of its section if the label picks out one."""
    session = material.sessions.get(reference.session)
    messages = list(session.messages) if session else []
    if reference.source == "chat" and reference.part:
        turn = f"{reference.session}:{reference.part}"
        return [message for message in messages if message.units["turn"] == turn], None
    place = find_section(material.sections.get(reference.session, []), reference.part)
    return (messages, None) if place is None else ([messages[place]], messages[place].id)


def _departures(options: RhelmOptions) -> list[str]:
    return that_apply(
        {
            "Every question sees the whole history, as RHELM's README recommends. By default its "
            "code shows only what is dated before the question.": not options.date_cutoff,
            "Emails and attachments are ingested, by email and by section. RHELM's code adds them "
            "only on request, in chunks of 500 characters.": options.sources != ["chat"],
            "Chats are left out.": "chat" not in options.sources,
            "Each file is one event. RHELM's code retrieves single messages.": (
                options.ingest == "sessions"
            ),
        }
    )


def _warnings(index: Index) -> dict[str, str]:
    warnings = warnings_of(index["oddities"])
    if index["hidden"]:
        warnings["evidence_after_cutoff"] = (
            f"The date cut-off hides evidence of {plural(index['hidden'], 'question')}. "
            "It is left out of the gold, and a reader cannot see it."
        )
    return warnings
