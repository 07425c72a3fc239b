"""Shrinking one failure, saving it, and saying how that went."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import wrap

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.result import Result
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.files import write_atomic
from pytest_memeval.redact import redact_known
from pytest_memeval.reductions import reductions
from pytest_memeval.run.plan import digest
from pytest_memeval.run.runner import Runner
from pytest_memeval.shrink.pieces import Draft, draft_of
from pytest_memeval.shrink.replays import OutOfReplays, Replays, reference_passes
from pytest_memeval.shrink.timeline import timeline
from pytest_memeval.suites.scenarios.checks import Checks
from pytest_memeval.suites.scenarios.files import load_files
from pytest_memeval.suites.scenarios.writer import scenario_text
from pytest_memeval.text import one_line, plural

SHRUNK_FOLDER = "shrunk"

# How often the whole case, and then the saved file, must fail the same way.
_REPLAYS_BEFORE = 2
_REPLAYS_AFTER = 3
_LABEL = 10


@dataclass(frozen=True, kw_only=True)
class Shrunk:
    """What came of it. Without a `draft`, `summary` says why."""

    summary: str
    draft: Draft | None = None
    path: Path | None = None
    replays: int = 0
    # False if the replays ran out first.
    finished: bool = False


def shrink_failure(
    runner: Runner,
    job: Job,
    probe: ProbeRef,
    failure: Result,
    adapter: object,
    command: Callable[[str], str],
) -> str:
    """Lines to add to a failure. `command` gives the command that runs a file."""
    shrunk = shrink(runner, job, probe, failure, adapter)
    lines = wrap(shrunk.summary, 90) + (timeline(shrunk.draft) if shrunk.draft else [])
    text = "\n".join(f"{'' if n else 'Shrunk':<{_LABEL}}{line}" for n, line in enumerate(lines))
    if shrunk.path:
        text += f"\n{'Saved':<{_LABEL}}{command(os.path.relpath(shrunk.path))}"
    return redact_known(text)


def shrink(runner: Runner, job: Job, probe: ProbeRef, failure: Result, adapter: object) -> Shrunk:
    case = job.case.load()
    [failed] = [one for one in case.probes if one.ref.id == probe.id]
    if not isinstance(failed.expect, Checks):
        return Shrunk(summary="No: only scenarios and your own tests can be shrunk.")
    replays = Replays(runner, job, adapter, failure)
    whole = draft_of(case, failed)
    try:
        alike = sum(replays.fails_alike(whole.case()) for _ in range(_REPLAYS_BEFORE))
        if alike < _REPLAYS_BEFORE:
            return _too_flaky("the whole case", alike, _REPLAYS_BEFORE)
        draft, finished = whole, False
        with suppress(OutOfReplays):
            for smaller in _smaller_drafts(whole, replays, failure.cause):
                draft = smaller
            finished = True
        return _saved(whole, draft, finished, replays, _path(runner.folder, failure))
    except (InputError, StopRun, OSError) as error:
        return Shrunk(summary=f"No: {one_line(str(error), 300)}")


def _smaller_drafts(draft: Draft, replays: Replays, cause: str | None) -> Iterator[Draft]:
    # A failure must not come to rest on a question that no engine could answer.
    can_vouch = reference_passes(draft.case())
    essential = draft.essential(cause)

    def keeping(spared: Sequence[int]) -> Draft:
        chosen = set(spared)
        return draft.only(p for n, p in enumerate(draft.pieces) if essential[n] or n in chosen)

    @cache
    def still_fails(spared: Sequence[int]) -> bool:
        case = keeping(spared).case()
        fair = not can_vouch or reference_passes(case)
        return fair and replays.fails_alike(case, reserve=_REPLAYS_AFTER)

    return map(
        keeping, reductions([n for n, kept in enumerate(essential) if not kept], still_fails)
    )


def _saved(whole: Draft, draft: Draft, finished: bool, replays: Replays, path: Path) -> Shrunk:
    """What is replayed last is the file itself."""
    name = _slug(draft.id)[-100:]
    text = scenario_text(name, draft.steps(), draft.probe(), diagnose=draft.diagnose)
    write_atomic(path, redact_known(text))
    [saved] = load_files([path], SuiteRequest(name=SHRUNK_FOLDER)).cases
    alike = sum(replays.fails_alike(saved.load()) for _ in range(_REPLAYS_AFTER))
    if alike < _REPLAYS_AFTER:
        path.unlink()
        return _too_flaky("the shortest case found", alike, _REPLAYS_AFTER)
    summary = f"From {len(whole.pieces):,} to {plural(len(draft.pieces), 'step')}"
    if finished:
        summary += f", in {replays.used:,} of at most {replays.budget:,} replays."
    else:
        summary += (
            f", when all {replays.budget:,} replays were spent. It may shrink further: "
            f"raise the limit with --memeval-set=shrink_replays={2 * replays.budget}."
        )
    return Shrunk(summary=summary, draft=draft, path=path, replays=replays.used, finished=finished)


def _too_flaky(what: str, alike: int, replays: int) -> Shrunk:
    return Shrunk(
        summary=f"No: the engine is too flaky to shrink. Played again, {what} failed the same way "
        f"{alike} of {replays} times. Look for randomness, writes that `settle` does not wait "
        "for, state that `reset` leaves behind, or a test that calls the engine directly."
    )


def _path(folder: Path, failure: Result) -> Path:
    name = _slug(failure.id.partition("::")[2])[-80:].lstrip(".-")
    # Ids that differ only in punctuation or letter case must not share a file.
    mark = digest([failure.id, failure.engine, failure.run])[:6]
    return folder / SHRUNK_FOLDER / f"{name}-{mark}.memeval.yaml"


def _slug(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII).strip("-") or "case"
