"""One job of StreamMemBench: one participant, on one engine."""

import re
from hashlib import sha256
from pathlib import Path

from pytest_memeval.cases.result import CaseResult, Score
from pytest_memeval.contract import Unsupported
from pytest_memeval.errors import EngineError
from pytest_memeval.play.capabilities import explain_missing
from pytest_memeval.play.stage import Stage
from pytest_memeval.redact import redact
from pytest_memeval.suites.prompts import models_identity
from pytest_memeval.suites.streammembench.play.cast import (
    choose_judge,
    choose_reader,
    options_of,
    warnings_about,
)
from pytest_memeval.suites.streammembench.play.journal import Journal
from pytest_memeval.suites.streammembench.play.loop import BrokenHistory, FeedbackLoop
from pytest_memeval.suites.streammembench.play.memory import Memory
from pytest_memeval.suites.streammembench.play.results import write_results
from pytest_memeval.suites.streammembench.scoring.metrics import score_anchor
from pytest_memeval.suites.streammembench.stream import StreamCase


def play_participant(stage: Stage) -> CaseResult:
    """It goes on from whatever the run's folder holds of this job."""
    job, player = stage.job, stage.player
    case = job.case.load()
    assert isinstance(case, StreamCase)
    journal = Journal(_path(stage, "checkpoints"), _settings(stage))
    exports = options_of(job).fidelity == "saved_records"
    loop = FeedbackLoop(
        case=case,
        wanted={probe.id for probe in job.probes},
        memory=Memory(player, job.suite.top_k, job.suite.budget, exports=exports),
        reader=choose_reader(stage),
        judge=choose_judge(stage, case.language),
        journal=journal,
        progress=journal.recall(one.id for segment in case.segments for one in segment.anchors),
    )
    unreached = _play(stage, loop)
    scores = _score(stage, loop)
    return stage.case_result([job.result(p, scores.get(p.id, unreached)) for p in job.probes])


def _play(stage: Stage, loop: FeedbackLoop) -> Score:
    """Gives the score of any anchor that it did not reach."""
    if loop.reader is None and "answer" not in stage.player.recording.capabilities:
        return Score(outcome="unsupported", reason=explain_missing(["answer"]))
    unreached = Score(outcome="errored", reason="It was not played.")
    try:
        with stage.session():
            # Caught inside the session, so that the engine's metadata and usage are still read.
            try:
                loop.run(stage.watch(loop.case).steps)
            except Unsupported as declined:
                unreached = Score(outcome="unsupported", reason=str(declined))
            except BrokenHistory as broken:
                unreached = Score(outcome="errored", reason=str(broken))
    except EngineError as error:
        return Score(outcome="errored", reason=str(error).partition("\n")[0])
    return unreached


def _score(stage: Stage, loop: FeedbackLoop) -> dict[str, Score]:
    scored = [
        (segment, anchor, loop.progress_of(anchor.id))
        for segment in loop.case.segments
        for anchor in segment.anchors
        if anchor.id in loop.wanted and loop.progress_of(anchor.id).complete
    ]
    write_results(_path(stage, "results"), stage.folder.name, stage.job, loop.case, scored)
    warnings = warnings_about(loop.reader, loop.judge, stage.settings.answer)
    return {
        **{name: Score(outcome="errored", reason=error) for name, error in loop.errors.items()},
        **{one.id: score_anchor(segment, one, done, warnings) for segment, one, done in scored},
    }


def _path(stage: Stage, kind: str) -> Path:
    job = stage.job
    engine = job.engine
    # A command or a URL is no file name, and some file systems ignore case.
    if not re.fullmatch(r"[a-z0-9_]{1,60}", engine):
        readable = re.sub(r"[^a-z0-9]+", "_", redact(engine).lower())[:40]
        engine = f"{readable}-{sha256(engine.encode(errors='replace')).hexdigest()[:8]}"
    return stage.folder / job.suite.name / kind / f"{engine}-run{job.run}" / f"{job.case.id}.jsonl"


def _settings(stage: Stage) -> object:
    """What a stored exchange depends on, besides the engine and the exchanges before it."""
    job = stage.job
    models = models_identity(stage.settings.answer, stage.settings.judge)
    suite, options = job.suite, options_of(job)
    return [job.case.hash, suite.top_k, suite.budget, options.votes, options.fidelity, models]
