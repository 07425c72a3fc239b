"""Loading LoCoMo's conversations and questions."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.scoring.formula import Formula
from pytest_memeval.suites.locomo.errata import Errata, match_errata, read_errata
from pytest_memeval.suites.locomo.questions import ADVERSARIAL, CATEGORIES, history_of, questions_in
from pytest_memeval.suites.locomo.retrieval import OFFICIAL
from pytest_memeval.suites.locomo.sources import DATA_SETS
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
from pytest_memeval.suites.shared.fields import Fields, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.oddities import warnings_of
from pytest_memeval.suites.shared.records import RecordFile, Span, read_record
from pytest_memeval.suites.shared.sources import identify
from pytest_memeval.suites.shared.tiers import locate, one_file

_OFFICIAL_TOP_K = 50
_MARKS = ("qa", "conversation")


class LocomoOptions(Options):
    category_5: bool = False
    captions: bool = True
    case_per_question: bool = False
    # True for the fetched audit, or the path of a file in its format.
    errata: bool | str = False

    @model_validator(mode="after")
    def _one_layout(self) -> Self:
        if self.case_per_question and self.shared_store:
            raise ValueError("case_per_question and shared_store exclude each other. Choose one")
        return self


def load(request: SuiteRequest) -> Suite:
    official = request.profile == "official"
    options = read_options(LocomoOptions, request, {"category_5": True})
    data = locate(request, "locomo", "locomo.json", DATA_SETS)
    path = one_file(data.path, "locomo10.json")
    errata = read_errata(options.errata, request.root)
    name = f"locomo {options.captions} {digest_of(repr(errata))}"
    index = indexed(name, [path], partial(_build_index, path, options.captions, errata))
    entries = [_entry(path, row, options, errata) for row in index["rows"]]
    published, corrected = identify([index["sha256"]], DATA_SETS), index["corrected"]
    oddities = {} if published or data.bundled else index["oddities"]
    if official and oddities.get("session_labels_only"):
        raise InputError(
            f"{path}: its evidence names whole sessions, and LoCoMo's own code counts turns. "
            "Leave out --memeval-profile=official, or give the published file."
        )
    whole_sessions = options.ingest == "sessions"
    by_session = oddities.get("session_labels_only") and not index["by_turn"]
    protocol = Protocol(
        unit="session" if whole_sessions or by_session else "turn",
        top_k=request.top_k or (_OFFICIAL_TOP_K if official else TOP_K),
        budget=request.budget,
        whole_sessions=whole_sessions,
        formula=OFFICIAL if official else Formula(),
    )
    benchmark = Benchmark(
        data=data,
        entries=entries,
        options=options,
        protocol=protocol,
        headline_k=TOP_K if official else None,
        published=published,
        case_per_question=options.case_per_question,
        protocols={"answer.f1": "locomo"} | ({"*.recall@*": "locomo"} if official else {}),
        departures=_departures(options, official, corrected),
        warnings=_warnings(options, data.bundled, corrected, len(errata)) | warnings_of(oddities),
        details={"sha256": index["sha256"], "errata_applied": corrected},
    )
    return assemble(request, benchmark)


def _build_index(path: Path, captions: bool, errata: Errata) -> Index:
    file = RecordFile(path, _MARKS)
    index: Index = {"rows": [], "oddities": Counter(), "corrected": 0, "by_turn": False}
    for place, (value, span) in enumerate(file):
        name, record = _named(value, path, place, span)
        found = match_errata(errata, place, questions_in(record))
        # Reading all of it now finds a bad record before any engine is paid for.
        history = history_of(record, captions, found, index["oddities"])
        index["corrected"] += len(found)
        index["by_turn"] |= any(one.evidence and not one.unit for one in history.questions)
        row = {
            "place": place,
            "id": plain_id(name),
            "span": astuple(span),
            "digest": history.digest(),
            "former_digest": digest_of(span.digest, repr(found)),
            "probes": [[q.id, q.answer.question_type] for q in history.questions if q.answer],
        }
        index["rows"].append(row)
    refuse_repeats((row["id"] for row in index["rows"]), path, "record")
    return index | {"sha256": file.sha256}


def _named(value: object, path: Path, place: int, span: Span) -> tuple[str, Fields]:
    record = Fields(value, f"{path}: record {place + 1}")
    name = record.text(record.spelling("sample_id", "conversation_id", "id"), "").strip()
    name = name or span.key or f"c{place + 1}"
    return name, record.named(name)


def _entry(path: Path, row: Mapping[str, Any], options: LocomoOptions, errata: Errata) -> Entry:
    def read() -> History:
        span = Span(*row["span"])
        _, record = _named(read_record(path, span), path, row["place"], span)
        found = match_errata(errata, row["place"], questions_in(record))
        return history_of(record, options.captions, found, Counter())

    probes = []
    for id, category in row["probes"]:
        if options.category_5 or category != ADVERSARIAL:
            name, axis = CATEGORIES.get(category, (category, None))
            probes.append(ProbeRef(id=id, axis=axis, track="agentic", tags={"question_type": name}))
    return Entry(
        id=row["id"],
        digest=row["digest"],
        former_digest=row["former_digest"],
        probes=tuple(probes),
        read=read,
    )


def _departures(options: LocomoOptions, official: bool, corrected: int) -> list[str]:
    departures = {
        "Category 5 (adversarial) is left out.": not options.category_5,
        "Malformed evidence ids are repaired, repeated ones count once, and a question with no "
        "evidence is not scored. LoCoMo's code counts each as a miss.": not official,
        "Image captions are left out.": not options.captions,
        "A caption follows its turn in our wording, not in LoCoMo's.": options.captions,
        "Each session is one event. LoCoMo's code retrieves turns, or summaries of sessions.": (
            options.ingest == "sessions"
        ),
        f"The audit's corrections apply to {corrected} questions.": corrected > 0,
    }
    return that_apply(departures)


def _warnings(options: LocomoOptions, bundled: bool, corrected: int, errata: int) -> dict[str, str]:
    warnings = {}
    if options.category_5:
        warnings["locomo_category_5"] = (
            "LoCoMo's category 5 is included. Most published figures leave it out, and an engine "
            "that always declines to answer earns all of it. Compare by category."
        )
    if corrected < errata:
        warnings["errata_unmatched"] = (
            f"{errata - corrected} of {errata} errata name no question of this file, or one with "
            "another text, and were not applied."
        )
    if not corrected and not bundled:
        warnings["locomo_error_ceiling"] = (
            "A public audit disputes 99 of LoCoMo's 1,540 answers and the evidence of 57 more, so "
            "an accuracy above about 93.6% is suspect. The setting `errata` applies its findings."
        )
    return warnings
