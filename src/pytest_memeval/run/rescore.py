"""Scoring, answering or judging a stored run again, from its recordings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pytest_memeval.cases.job import Job, JobKey
from pytest_memeval.cases.own import OWN_SCENARIOS
from pytest_memeval.cases.result import SUT_ARM, CaseResult
from pytest_memeval.errors import InputError
from pytest_memeval.models.meter import Meter
from pytest_memeval.play.stage import model_use
from pytest_memeval.play.storage import unpack
from pytest_memeval.redact import MASK
from pytest_memeval.run.checkpoint import read_cases, read_header
from pytest_memeval.run.ledger import key_of
from pytest_memeval.run.plan import Plan, make_plan
from pytest_memeval.run.runner import Runner
from pytest_memeval.scoring.answers.answering import Answering
from pytest_memeval.scoring.score import score_case
from pytest_memeval.settings.load import settings_from, split_data
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites.catalog import BUILTIN_SUITES
from pytest_memeval.suites.loading import definition_of
from pytest_memeval.suites.prompts import models_identity

# The settings that say what was played. All others are today's, or have no part in a rescore.
_PLAYED = ("split", "profile", "seed", "runs", "top_k", "budget", "padding", "engines")


@dataclass(frozen=True, kw_only=True)
class StoredRun:
    folder: Path
    plan: Plan
    keep_answers: bool
    # The place of a play in the checkpoint -> the part of it that no later play replaced.
    jobs: Mapping[int, Job]
    # Suites that cannot be loaded, such as a user's own tests, or scenario files that are gone.
    left_out: Sequence[str]

    def rescored(self, runner: Runner) -> Iterator[CaseResult]:
        for place, played in enumerate(read_cases(self.folder)):
            if place in self.jobs:
                yield self.rescore(runner, self.jobs[place], played)

    def rescore(self, runner: Runner, job: Job, played: CaseResult) -> CaseResult:
        if played.recording is None:
            # Its fixture skipped or failed, so there is nothing to answer from.
            ids = {job.probe_id(probe) for probe in job.probes}
            return played.model_copy(update={"results": [r for r in played.results if r.id in ids]})
        try:
            recording = unpack(played.recording)
        except ValueError:
            raise InputError(
                f"{self.folder}: the checkpoint's replies for the case {job.case.id} are damaged. "
                "Run again."
            ) from None
        case = job.case.load()
        wanted = {probe.id for probe in job.probes}
        scores = score_case(case, recording, [p for p in case.probes if p.ref.id in wanted])
        stored = {(r.id, r.arm): r for r in played.results} if self.keep_answers else None
        answering = Answering(
            settings=self.plan.settings,
            models=runner.models,
            job=job,
            judge_prompts=runner.judge_prompts,
            meter=Meter(),
            stored=stored,
        )
        results = answering.results(case, recording, scores)
        kept = [use for use in played.model_use if self.keep_answers and use.role == "reader"]
        return played.model_copy(
            update={"results": results, "model_use": kept + model_use(answering.meter)}
        )


def open_stored_run(
    folder: Path, today: Settings, root: Path, *, keep_answers: bool, data: Sequence[str] = ()
) -> StoredRun:
    """The run in `folder`, to be scored with the reader and judge of `today`."""
    header = read_header(folder)
    try:
        stored, then, samples = header["settings"], header["identity"], header["samples"]
        suites, engines, answered = then["suites"], then["engines"], then["models"]["answer"]
    except (KeyError, TypeError):
        raise InputError(f"{folder}: its checkpoint's first line is damaged. Run again.") from None
    for name in suites:
        if why := definition_of(name).playing.why_not_rescored:
            raise InputError(
                f"{folder} is a run of {name}, {why}. "
                "It cannot be scored without the engine, so run it again."
            )
    values = {key: stored[key] for key in _PLAYED if key in stored} | _built_in_suites(stored)
    values |= {"judge": today.judge, "models": today.models, "max_cost": today.max_cost}
    values |= {"waive": today.waive}
    values |= {"answer": _stored_answer(stored) if keep_answers else today.answer}
    values |= {"against": [name for name, engine in engines.items() if engine["arm"] != SUT_ARM]}
    settings = settings_from(values | ({"data": data} if data else {}), root, str(folder))
    _check_answers(folder, settings, answered, keep_answers)
    suts = [name for name, engine in engines.items() if engine["arm"] == SUT_ARM]
    plan = replace(make_plan(settings, suts, root), samples=samples)
    jobs, left_out = _jobs(folder, plan)
    only_measured = jobs and all(job.suite.kind == "benchmark" for job in jobs.values())
    if settings.answer.mode == "none" and only_measured:
        raise InputError(
            'No answers are asked for. Set mode = "harness" under [answer], or give '
            "--keep-answers to judge the stored ones."
        )
    if not jobs:
        raise InputError(
            f"{folder} holds no played case that can be loaded again. Choose another run."
        )
    return StoredRun(
        folder=folder, plan=plan, keep_answers=keep_answers, jobs=jobs, left_out=left_out
    )


def _built_in_suites(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that choose suites, without those that a pytest hook added."""

    def built_in(name: str | None) -> bool:
        return name is None or name.partition(":")[0].strip().lower() in BUILTIN_SUITES

    values = {
        "data": [entry for entry in stored.get("data", ()) if built_in(split_data(entry)[0])],
        "suites": {
            name: table for name, table in stored.get("suites", {}).items() if built_in(name)
        },
    }
    chosen = list(filter(built_in, stored.get("suite", ())))
    return values | ({"suite": chosen} if chosen else {"data": []})


def _stored_answer(stored: Mapping[str, Any]) -> dict[str, Any]:
    """The reader of the stored run. It is named in the report and never called."""
    answer = {"mode": "none", **stored.get("answer", {})}
    if model := answer.get("model"):
        url = model.get("base_url", "").replace(f"{MASK}@", "")
        # A variable's value is not stored.
        url = "http://unknown.invalid" if "${" in url else url
        answer["model"] = {**model, "api_key": None, "base_url": url}
    return answer


def _check_answers(
    folder: Path, settings: Settings, then: Mapping[str, Any], keep_answers: bool
) -> None:
    mode = settings.answer.mode
    if mode == "none" and keep_answers:
        raise InputError(f"{folder} holds no answers to keep. Leave out --keep-answers.")
    if mode == "sut" and then["mode"] != "sut":
        raise InputError(
            f'{folder} does not hold the engine\'s own answers. Use mode = "harness", or run again.'
        )
    now = models_identity(settings.answer, settings.judge)["answer"]
    if keep_answers and now["prompts"] != then["prompts"]:
        raise InputError(
            f"The reader's prompt has changed since {folder} was run, so the report would name "
            "the wrong one. Put it back, or leave out --keep-answers."
        )


def _scenario_files(folder: Path, root: Path) -> list[Path]:
    """The user's own, if still there. A case's id starts with its file's path."""
    cases = (played.case for played in read_cases(folder) if played.suite == OWN_SCENARIOS)
    places = sorted({case.rpartition("/")[0] for case in cases})
    paths = (root / f"{place}.memeval.{ending}" for place in places for ending in ("yaml", "yml"))
    return [path for path in paths if path.is_file()]


def planned_jobs(folder: Path, plan: Plan) -> dict[JobKey, Job]:
    """Those of the plan, and of the scenario files that the run in `folder` played."""
    own = [
        job
        for path in _scenario_files(folder, plan.root)
        for job in plan.jobs_of(plan.load_scenarios(path))
    ]
    return {job.key: job for job in plan.with_controls([*plan.jobs(), *own])}


def _jobs(folder: Path, plan: Plan) -> tuple[dict[int, Job], list[str]]:
    planned = planned_jobs(folder, plan)
    suites = {suite.name for suite in plan.suites}
    keys: dict[int, JobKey] = {}
    last_play: dict[tuple[JobKey, str], int] = {}
    left_out = set()
    for place, played in enumerate(read_cases(folder)):
        job = planned.get(key_of(played))
        is_same = job is not None and all(map(job.has_case_of, played.results))
        if played.suite not in suites and not is_same:
            left_out.add(played.suite)
            continue
        key = keys[place] = key_of(played)
        if not is_same:
            raise InputError(
                f"The case {played.suite}::{played.case} has changed since {folder} was run. "
                "Give the data that it was run on, with --data, or run again."
            )
        last_play |= {(key, result.id): place for result in played.results}
    jobs = {}
    for place, key in keys.items():
        job = planned[key]
        probes = tuple(p for p in job.probes if last_play.get((key, job.probe_id(p))) == place)
        if probes:
            jobs[place] = replace(job, probes=probes)
    return jobs, sorted(left_out)
