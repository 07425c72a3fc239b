"""From settings to the jobs of a run."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from hashlib import pbkdf2_hmac, sha256
from pathlib import Path
from typing import Any

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.adapters.opening import settings_table
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.own import OWN_SCENARIOS
from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.redact import redact_data
from pytest_memeval.report.gates.scoring_settings import scoring_settings
from pytest_memeval.run.engines import Engine, name_engines
from pytest_memeval.run.sample import probe_ids, stratified_sample
from pytest_memeval.settings.load import split_data
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites.catalog import BUILTIN_SUITES
from pytest_memeval.suites.loading import AddedSuites, definition_of, load_suite, parse_choice
from pytest_memeval.suites.prompts import models_identity

# A suite as loaded for each run, in order.
Repeats = Sequence[Suite]


@dataclass(frozen=True, kw_only=True)
class Plan:
    settings: Settings
    root: Path
    engines: Sequence[Engine]
    repeats: Sequence[Repeats]
    # Suite name -> the probe ids that a sample chose.
    samples: Mapping[str, Sequence[str]]
    added: AddedSuites

    @property
    def suites(self) -> list[Suite]:
        return [repeats[0] for repeats in self.repeats]

    @property
    def suts(self) -> list[Engine]:
        return [engine for engine in self.engines if engine.arm == SUT_ARM]

    @property
    def sut_names(self) -> dict[str, str]:
        """The name of each engine under test -> what the user gave for it."""
        return {engine.name: engine.given for engine in self.suts}

    @property
    def controls(self) -> list[Engine]:
        return [engine for engine in self.engines if engine.arm != SUT_ARM]

    @cached_property
    def models(self) -> dict[str, Any]:
        """What identifies the reader and the judge."""
        return models_identity(self.settings.answer, self.settings.judge)

    def engine(self, name: str) -> Engine:
        return next(engine for engine in self.engines if engine.name == name)

    def engine_options(self, engine: Engine) -> Mapping[str, Any]:
        return self.settings.engines.get(settings_table(engine.given), {})

    def jobs(self) -> list[Job]:
        """Every job of the engines under test."""
        return [job for repeats in self.repeats for job in self.jobs_of(repeats)]

    def jobs_of(self, repeats: Repeats) -> Iterator[Job]:
        name = repeats[0].name
        sample = set(self.samples[name]) if name in self.samples else None
        for run, suite in enumerate(repeats, 1):
            for case in suite.cases:
                probes = case.probes
                if sample is not None:
                    probes = tuple(p for p in probes if f"{name}::{case.id}::{p.id}" in sample)
                for engine in self.suts if probes else ():
                    seed = self.settings.seed + run - 1
                    yield Job(
                        suite=suite,
                        case=case,
                        probes=probes,
                        engine=engine.name,
                        run=run,
                        seed=seed,
                    )

    def control_jobs(self, job: Job) -> list[tuple[Engine, Job]]:
        """The controls play each case once, beside the first engine under test."""
        if job.engine != self.suts[0].name:
            return []
        return [(e, replace(job, engine=e.name, arm=e.arm)) for e in self.controls]

    def with_controls(self, jobs: Sequence[Job]) -> list[Job]:
        return [*jobs, *(control for job in jobs for _, control in self.control_jobs(job))]

    def load_tier(self, name: str, tier: str) -> Suite:
        """Another tier of one of the suites."""
        data = _data_paths(self.settings.data, [s.name for s in self.suites], self.added)
        return load_suite(
            _request(self.settings, self.root, name, tier, data.get(name)), self.added
        )

    def load_scenarios(self, path: Path) -> Repeats:
        """A user's own scenario file."""
        from pytest_memeval.suites.scenarios.files import load_files

        request = _request(self.settings, self.root, OWN_SCENARIOS, None, None)
        # Two files may use one name, so a case's id starts with its file's path.
        relative = Path(os.path.relpath(path, self.root)).as_posix()
        place = re.sub(r"(?i)(\.memeval)?\.ya?ml$", "", relative)
        repeats = []
        for seed in range(request.seed, request.seed + self.settings.runs):
            suite = load_files([path], replace(request, seed=seed))
            cases = [
                replace(case, id=f"{place}/{case.id}", cluster=f"{place}/{case.cluster}")
                for case in suite.cases
            ]
            repeats.append(
                replace(suite, name=OWN_SCENARIOS, cases=cases, hash=digest([place, suite.hash]))
            )
        return repeats

    def scoring_settings(self, suite: str) -> dict[str, Any]:
        loaded = next((s for s in self.suites if s.name == suite), None)
        settings = dict(self.settings) | {"suites": redact_data(self.settings.suites)}
        values = scoring_settings(suite, loaded, settings, self.models)
        plain: dict[str, Any] = json.loads(json.dumps(values))
        return plain

    def identity(self) -> dict[str, Any]:
        """Every setting that can change a result, but for the engines."""
        return {
            "seed": self.settings.seed,
            "runs": self.settings.runs,
            "models": self.models,
            "suites": {
                suite.name: {
                    "tier": suite.tier,
                    **self.scoring_settings(suite.name),
                    "sample": digest(self.samples[suite.name])
                    if suite.name in self.samples
                    else None,
                    "content": suite.hash,
                }
                for suite in self.suites
            },
        }

    def resume_identity(self) -> dict[str, Any]:
        """What must be the same for one run to go on from another."""
        engines = {
            engine.name: {"arm": engine.arm, **self._engine_identity(engine)}
            for engine in self.engines
        }
        limits = {"top_k": self.settings.top_k, "budget": self.settings.budget}
        plain: dict[str, Any] = json.loads(
            json.dumps({"engines": engines, **limits, **self.identity()})
        )
        return plain

    def in_todays_terms(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """A stored `resume_identity`. Version 1 had engines' settings whole, and other hashes."""
        identity: dict[str, Any] = json.loads(json.dumps(stored))
        for suite in self.suites:
            known = identity["suites"].get(suite.name)
            # An upgrade may add scenarios. Each stored case is held to its own hash.
            is_ours = suite.kind == "lifecycle" and suite.name in BUILTIN_SUITES
            if known and (is_ours or known["content"] == suite.former_hash):
                known["content"] = suite.hash
        for name, known in identity["engines"].items():
            if "settings_hash" not in known:
                known["settings_hash"] = _slow_digest(known["settings"])
                same = (engine for engine in self.engines if engine.name == name)
                today = next(map(self._engine_identity, same), {})
                unchanged = today.get("settings_hash") == known["settings_hash"]
                known["settings"] = (
                    today["settings"] if unchanged else redact_data(known["settings"])
                )
        return identity

    def _engine_identity(self, engine: Engine) -> dict[str, Any]:
        tables = self.settings.for_checkpoint().get("engines", {})
        return {
            "settings": tables.get(settings_table(engine.given), {}),
            # It tells when a value that is not recorded has changed.
            "settings_hash": _slow_digest(self.engine_options(engine)),
        }


def _slow_digest(options: Mapping[str, Any]) -> str | None:
    """Short, and slow to make, so that it is of no use for guessing a password."""
    text = json.dumps(redact_data(options, certain=True), sort_keys=True)
    return _stretched(text) if options else None


@cache
def _stretched(text: str) -> str:
    return pbkdf2_hmac("sha256", text.encode(), b"pytest-memeval", 50_000).hex()[:6]


def digest(values: object) -> str:
    return sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def make_plan(
    settings: Settings, suts: Sequence[str], root: Path, added: AddedSuites | None = None
) -> Plan:
    added = added or {}
    _check_tables("suites", settings.suites, [*BUILTIN_SUITES, *added])
    _check_tables("engines", settings.engines, [*BUILTIN_ENGINES, "stdio", "http"])
    tiers = _chosen_tiers(settings.suite, added)
    data = _data_paths(settings.data, list(tiers), added)
    repeats = [
        _load_repeats(_request(settings, root, name, tier, data.get(name)), settings, added)
        for name, tier in tiers.items()
    ]
    return Plan(
        settings=settings,
        root=root,
        engines=name_engines(suts, settings.against),
        repeats=repeats,
        added=added,
        samples=_samples(settings, [suites[0] for suites in repeats]),
    )


def _check_tables(group: str, tables: Mapping[str, object], known: Sequence[str]) -> None:
    for name in tables:
        if name not in known:
            raise InputError(f"Unknown settings table [{group}.{name}]. {suggest(name, known)}")


def _chosen_tiers(choices: Sequence[str], added: AddedSuites) -> dict[str, str | None]:
    tiers: dict[str, str | None] = {}
    for choice in choices:
        name, tier = parse_choice(choice, added)
        if tiers.setdefault(name, tier) != tier:
            raise InputError(f"The suite {name!r} is chosen with two tiers. Choose one per run.")
    return tiers


def _data_paths(entries: Sequence[str], chosen: list[str], added: AddedSuites) -> dict[str, Path]:
    takers = [name for name in chosen if definition_of(name).takes_data]
    paths: dict[str, Path] = {}
    for name, path in map(split_data, entries):
        if name is not None:
            parse_choice(name, added)
        elif len(takers) == 1:
            name = takers[0]
        elif takers:
            raise InputError(
                f"Which suite is {path} for? Name it: --memeval-data={takers[0]}=PATH."
            )
        else:
            raise InputError(
                f"--memeval-data gives {path}, but no chosen suite reads data. "
                "Add its benchmark, such as --memeval-suite=locomo."
            )
        if paths.setdefault(name, Path(path)) != Path(path):
            raise InputError(f"--memeval-data gives two paths for {name}. Give one.")
    return paths


def _request(
    settings: Settings, root: Path, name: str, tier: str | None, data: Path | None
) -> SuiteRequest:
    return SuiteRequest(
        name=name,
        tier=tier,
        data=data,
        split=settings.split,
        seed=settings.seed,
        top_k=settings.top_k,
        budget=settings.budget,
        profile=settings.profile,
        options=settings.suites.get(name, {}),
        root=root,
    )


def _load_repeats(request: SuiteRequest, settings: Settings, added: AddedSuites) -> Repeats:
    departures = definition_of(request.name).answering_departures(settings.answer)

    def load(run: int) -> Suite:
        suite = load_suite(replace(request, seed=request.seed + run), added)
        return replace(suite, answering_departures=departures)

    first = load(0)
    return [load(run) if run and first.seeded else first for run in range(settings.runs)]


def _samples(settings: Settings, suites: Sequence[Suite]) -> dict[str, list[str]]:
    if settings.sample_from is not None:
        if settings.sample is not None:
            raise InputError("Give --memeval-sample or --memeval-sample-from, not both.")
        return {suite.name: _probes_in_report(settings.sample_from, suite) for suite in suites}
    size = settings.sample
    return {
        suite.name: stratified_sample(suite, size, settings.seed)
        for suite in suites
        if size is not None and size < len(probe_ids(suite))
    }


def _probes_in_report(path: Path, suite: Suite) -> list[str]:
    from pytest_memeval.report.envelope.storage import load_report

    wanted = {probe.id for probe in load_report(path).probes if probe.suite == suite.name}
    if not wanted:
        raise InputError(f"{path} has no probe of the suite {suite.name}. Choose its suite.")
    ids = probe_ids(suite)
    if missing := sorted(wanted.difference(ids)):
        raise InputError(
            f"{path} has {len(missing)} probes that this run lacks, such as {missing[0]}. "
            "Use the data, tier and suite settings of that run."
        )
    return [probe_id for probe_id in ids if probe_id in wanted]
