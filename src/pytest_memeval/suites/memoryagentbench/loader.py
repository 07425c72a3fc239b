"""Loading MemoryAgentBench's lists of facts, each with its single-hop and multi-hop questions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.suites.memoryagentbench.answers import METRICS
from pytest_memeval.suites.memoryagentbench.rows import CHUNK_TOKENS, Row, history_of
from pytest_memeval.suites.memoryagentbench.sources import DATA_SETS, FILE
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
from pytest_memeval.suites.shared.fields import Fields, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History, Question
from pytest_memeval.suites.shared.index import Index, indexed
from pytest_memeval.suites.shared.oddities import warnings_of
from pytest_memeval.suites.shared.parquet import is_parquet, parquet_rows
from pytest_memeval.suites.shared.records import RecordFile, Span, checksum_of, read_record
from pytest_memeval.suites.shared.sources import identify
from pytest_memeval.suites.shared.tiers import locate, of_size, one_file

_NAME = "memoryagentbench"
_COLUMNS = ("context", "questions", "answers", "metadata")
_TYPES = {"sh": "single-hop", "mh": "multi-hop"}

# A row's place in the file, and its span if the file is JSON.
_Place = tuple[int, Sequence[Any] | None]


def load(request: SuiteRequest) -> Suite:
    options = read_options(Options, request, {"ingest": "sessions"})
    data = locate(request, _NAME, f"{_NAME}.json", DATA_SETS)
    path = one_file(data.path, FILE.name, "Conflict_Resolution.json", "Conflict_Resolution.jsonl")
    whole_chunks = options.ingest == "sessions"
    index = indexed(_NAME, [path], partial(_build_index, path))
    lists = of_size(index["lists"], lambda one: one["size"], data)
    entries = [_entry(path, whole_chunks, one) for one in lists]
    gold = [has_gold for one in lists for *_, has_gold in one["probes"]]
    benchmark = Benchmark(
        data=data,
        entries=entries,
        options=options,
        protocol=Protocol(
            unit="session" if whole_chunks else "turn",
            top_k=request.top_k or TOP_K,
            budget=request.budget,
            whole_sessions=whole_chunks,
        ),
        published=identify([index["sha256"]], DATA_SETS),
        protocols=dict.fromkeys(METRICS, _NAME),
        no_official_metric=True,
        departures=_departures(whole_chunks),
        warnings=warnings_of(index["oddities"])
        | {
            "derived_gold": f"{_NAME} names no evidence. Its gold is ours: the one chain of "
            f"current facts that leads to the answer. {sum(gold):,} of {len(gold):,} questions "
            "have one, and only those are scored for retrieval."
        },
        details={"sha256": index["sha256"]},
    )
    return assemble(request, benchmark)


def _rows(path: Path) -> Iterator[tuple[Row, _Place]]:
    if is_parquet(path):
        for place, record in enumerate(parquet_rows(path, _COLUMNS, "MemoryAgentBench")):
            yield Row.of(record), (place, None)
        return
    for place, (value, span) in enumerate(RecordFile(path, ["answers"])):
        yield Row.of(Fields(value, f"{path}: record {place + 1}"), span.key), (place, astuple(span))


def _rows_at(path: Path, places: Sequence[_Place]) -> Iterator[Row]:
    for place, stored in places:
        if stored is None:
            yield Row.of(next(parquet_rows(path, _COLUMNS, "MemoryAgentBench", place)))
        else:
            span = Span(*stored)
            yield Row.of(Fields(read_record(path, span), f"{path}: record {place + 1}"), span.key)


def _build_index(path: Path) -> Index:
    # The two rows of a size have one list, which is then told only once.
    places: dict[tuple[str, str], list[_Place]] = {}
    names = []
    for row, place in _rows(path):
        told = digest_of(*(line[0] for line in row.lines()))
        places.setdefault((row.size, told), []).append(place)
        names.append(f"{row.kind}_{row.size}")
    refuse_repeats(names, path, "record")
    index: Index = {"sha256": checksum_of(path), "lists": [], "oddities": Counter()}
    sizes = Counter(size for size, _ in places)
    for (size, _), same in places.items():
        rows = list(_rows_at(path, same))
        history = history_of(rows, False, index["oddities"])
        one = {
            "id": size if sizes[size] == 1 else f"{size}-{rows[0].kind}",
            "size": size,
            "places": same,
            "digest": history.digest(),
            "probes": [_labels(question) for question in history.questions],
        }
        index["lists"].append(one)
    return index


def _labels(question: Question) -> tuple[str, str, bool, bool]:
    # Larger lists hold the smaller ones, and may repeat a question.
    return question.id, digest_of(question.text), bool(question.changes), bool(question.evidence)


def _entry(path: Path, whole_chunks: bool, one: Mapping[str, Any]) -> Entry:
    def read() -> History:
        return history_of(list(_rows_at(path, one["places"])), whole_chunks, Counter())

    probes = [
        ProbeRef(
            id=id,
            axis="multi_hop" if id.startswith("mh") else "correction" if changed else None,
            track="agentic",
            cluster=cluster,
            tags={"question_type": _TYPES[id[:2]], "size": one["size"]},
        )
        for id, cluster, changed, _ in one["probes"]
    ]
    return Entry(id=one["id"], digest=one["digest"], probes=tuple(probes), read=read)


def _departures(whole_chunks: bool) -> list[str]:
    return that_apply(
        {
            f"Each fact is one event. Its code sends chunks of {CHUNK_TOKENS:,} tokens.": (
                not whole_chunks
            ),
            "Chunks are measured at four bytes to a token, not with its tokenizer.": whole_chunks,
            "Facts carry made-up times, a minute apart, and come without its instruction to "
            "memorise them. The query is the bare question.": True,
            "The single-hop and multi-hop questions of a size are put to one memory.": True,
        }
    )
