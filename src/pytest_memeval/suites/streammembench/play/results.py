"""The benchmark's own result JSONL: a line for each scored anchor."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pytest_memeval.cases.job import Job
from pytest_memeval.files import write_atomic
from pytest_memeval.redact import redact
from pytest_memeval.suites.streammembench.play.journal import stopping_if_unwritable
from pytest_memeval.suites.streammembench.scoring.metrics import metrics
from pytest_memeval.suites.streammembench.scoring.progress import Progress
from pytest_memeval.suites.streammembench.stream import Anchor, Segment, StreamCase

RESULTS_VERSION = 1


def write_results(
    path: Path,
    run_id: str,
    job: Job,
    case: StreamCase,
    scored: Iterable[tuple[Segment, Anchor, Progress]],
) -> None:
    lines = (json.dumps(_row(run_id, job, case, *one), ensure_ascii=False) for one in scored)
    # Readers that split on every Unicode line break must still find one object a line.
    breaks = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    with stopping_if_unwritable(path):
        write_atomic(path, "".join(f"{line}\n" for line in lines).translate(breaks))


def _row(
    run_id: str, job: Job, case: StreamCase, segment: Segment, anchor: Anchor, progress: Progress
) -> dict[str, Any]:
    fidelity, exchange, followup = progress.fidelity, progress.exchange, progress.followup
    assert fidelity and exchange and followup
    values = {name: None if v is None else int(v) for name, v in metrics(progress).items()}
    by_query = values.pop("fidelity_by_query", None)
    turns = {"initial": exchange.initial, "revised": exchange.revised, "followup": followup}
    return {
        "run_id": run_id,
        "system_name": redact(job.engine),
        "participant": case.participant,
        "day": segment.day,
        "evidence_id": anchor.evidence_id,
        **values,
        "initial_answer": exchange.initial.answer,
        "feedback": exchange.initial.verdict.feedback,
        "revised_answer": exchange.revised.answer if exchange.revised else "",
        "followup_answer": followup.answer,
        "metadata": {
            "version": RESULTS_VERSION,
            "probe": f"{job.suite.name}::{case.id}::{anchor.id}",
            "run": job.run,
            "language": case.language,
            "feedback_incorporation_applicable": exchange.revised is not None,
            "fidelity_by_query": by_query,
            "reasons": {name: turn.verdict.reason for name, turn in turns.items() if turn},
        },
    }
