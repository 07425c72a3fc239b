"""Putting a benchmark's entries together as a suite."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator

from pytest_memeval.cases.suite import CaseRef, Suite, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.suites.shared.cases import (
    SHARED_CASE,
    Protocol,
    build_case,
    build_shared_case,
    shared_probe,
)
from pytest_memeval.suites.shared.history import Entry
from pytest_memeval.suites.shared.tiers import Data, cut_to_tier
from pytest_memeval.tables import Table, read_table

# Raise it whenever the same data would be played or scored differently.
VERSION = "1"
TOP_K = 10
STRATUM = "question_type"


def _plural_keyword(value: object) -> object:
    return f"{value.strip().lower().removesuffix('s')}s" if isinstance(value, str) else value


class Options(Table):
    """What the settings table of every benchmark takes."""

    ingest: Annotated[Literal["turns", "sessions"], BeforeValidator(_plural_keyword)] = "turns"
    shared_store: bool = False


T = TypeVar("T", bound=Options)


def read_options(model: type[T], request: SuiteRequest, official: Mapping[str, Any]) -> T:
    """The user's table, on top of the `official` values if that profile is asked for."""
    defaults = official if request.profile == "official" else {}
    where = f"settings table [suites.{request.name}]"
    return read_table(model, {**defaults, **request.options}, where)


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """What a loader found, and what it has to say about it."""

    data: Data
    entries: Sequence[Entry]
    options: Options
    protocol: Protocol
    # The headline is this metric of the protocol's unit, at top-k or at `headline_k` if lower.
    headline: str = "recall"
    headline_k: int | None = None
    # The name of the published data that this is, byte for byte.
    published: str | None = None
    case_per_question: bool = False
    protocols: Mapping[str, str] = field(default_factory=dict)
    # Whether its authors score only answers.
    no_official_metric: bool = False
    departures: Sequence[str] = ()
    warnings: Mapping[str, str] = field(default_factory=dict)
    details: Mapping[str, Any] = field(default_factory=dict)


def assemble(request: SuiteRequest, benchmark: Benchmark) -> Suite:
    data, protocol = benchmark.data, benchmark.protocol
    entries = cut_to_tier(benchmark.entries, data, STRATUM)
    if not entries:
        raise InputError(f"{data.path}: holds no question to ask. Check the data and the settings.")
    # Where the errata or the data are is no part of what a case is.
    options = benchmark.options.model_dump(mode="json", exclude={"errata"})
    salt = f"{VERSION} {request.profile} {protocol.identity} {options}"
    cases = _cases(entries, benchmark, salt)
    k = min(protocol.top_k, benchmark.headline_k or protocol.top_k)
    departures = (*benchmark.departures, *_common_departures(benchmark))
    return Suite(
        name=request.name,
        kind="benchmark",
        tier=data.tier,
        version=VERSION,
        hash=digest_of(*(case.hash for case in cases)),
        former_hash=digest_of(*(case.former_hash for case in cases)),
        cases=cases,
        top_k=protocol.top_k,
        budget=protocol.budget,
        headline=f"{protocol.unit}.{benchmark.headline}@{k}",
        whole=data.complete and (benchmark.published is not None or data.data_set is None),
        stratum=STRATUM,
        protocols={**benchmark.protocols, "*@*": "ours"},
        departures=departures,
        warnings={
            **_data_warnings(request, benchmark),
            **_protocol_warnings(request, benchmark, departures),
            **benchmark.warnings,
        },
        details={
            "profile": request.profile,
            "options": options,
            "published": benchmark.published,
            "licence": data.data_set and data.data_set.licence,
            "credit": data.data_set and data.data_set.credit,
            **benchmark.details,
        },
    )


def that_apply(statements: Mapping[str, bool]) -> list[str]:
    return [statement for statement, applies in statements.items() if applies]


def digest_of(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def _cases(entries: Sequence[Entry], benchmark: Benchmark, salt: str) -> list[CaseRef]:
    protocol = benchmark.protocol
    if benchmark.options.shared_store:
        shared = CaseRef(
            id=SHARED_CASE,
            hash=digest_of(*(_hash(entry, entry.digest, salt) for entry in entries)),
            former_hash=digest_of(*(_hash(entry, entry.former_digest, salt) for entry in entries)),
            cluster=SHARED_CASE,
            probes=tuple(shared_probe(entry, probe) for entry in entries for probe in entry.probes),
            load=partial(build_shared_case, entries, protocol),
        )
        return [shared]
    return [
        CaseRef(
            id=part.id,
            hash=_hash(part, part.digest, salt),
            former_hash=_hash(part, part.former_digest, salt),
            cluster=entry.id,
            probes=part.probes,
            load=partial(build_case, part, protocol),
        )
        for entry in entries
        for part in (_by_question(entry) if benchmark.case_per_question else [entry])
    ]


def _by_question(entry: Entry) -> list[Entry]:
    return [replace(entry, id=f"{entry.id}.{p.id}", probes=(p,)) for p in entry.probes]


def _hash(entry: Entry, digest: str, salt: str) -> str:
    return digest_of(salt, entry.id, digest, *(probe.id for probe in entry.probes))


def _common_departures(benchmark: Benchmark) -> list[str]:
    data, budget = benchmark.data, benchmark.protocol.budget
    departures = []
    if data.bundled:
        departures.append("The data is a bundled sample, not the benchmark.")
    elif not benchmark.published:
        departures.append("The data does not have the checksums of the published files.")
    if not (data.complete or data.bundled):
        departures.append(f"The {data.tier} tier asks only some of the questions.")
    if benchmark.options.shared_store:
        departures.append("All histories share one store, under separate scopes.")
    if budget is not None:
        departures.append(f"Evidence is cut to {budget:,} tokens.")
    return departures if data.data_set or data.bundled else []


def _protocol_warnings(
    request: SuiteRequest, benchmark: Benchmark, departures: Sequence[str]
) -> dict[str, str]:
    warnings = {}
    if benchmark.no_official_metric:
        warnings["no_official_metric"] = (
            f"{request.name} has no official retrieval metric. Its retrieval figures are "
            "pytest-memeval's own, and compare with no published table."
        )
    if request.profile == "official" and departures:
        warnings["departs_from_official"] = (
            f"{request.name} still differs from its official protocol. {' '.join(departures)}"
        )
    return warnings


def _data_warnings(request: SuiteRequest, benchmark: Benchmark) -> dict[str, str]:
    data = benchmark.data
    if data.bundled:
        return {
            "smoke_data": f"{request.name}:smoke is a small model-written sample. It checks that "
            "an engine runs; its figures say nothing about the benchmark."
        }
    if data.data_set and not benchmark.published:
        return {
            "unknown_data": f"The data in {data.path.name!r} is not the official {request.name}: "
            "it lacks the published checksums, so its figures may not compare with others'. "
            f"`memeval fetch {data.data_set.name}` gets the pinned version."
        }
    if data.data_set and data.size and benchmark.published != data.data_set.name:
        return {
            "wrong_size": f"The tier asks for {data.data_set.name}, "
            f"but the data is {benchmark.published}."
        }
    return {}
