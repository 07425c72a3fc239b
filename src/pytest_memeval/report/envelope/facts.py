"""What a report needs to know of a run, besides its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from pytest_memeval.cases.result import ProbeIdentity
from pytest_memeval.cases.suite import Suite
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.settings.model import Settings


@dataclass(frozen=True, kw_only=True)
class RunFacts:
    # The name of the run's folder, which holds its checkpoint.
    run_id: str
    # The user's project, whose commit is recorded.
    root: Path
    settings: Settings
    # What identifies the reader and the judge.
    models: Mapping[str, Any] = field(default_factory=dict)
    # Covers every setting that can change a result, and no other.
    settings_hash: str
    # Whole, as loaded for the first run, before any sample or selection.
    suites: Sequence[Suite]
    # Suite name -> the probe ids that a sample chose.
    samples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # How tests were selected, such as {"-m": "correction"}. For the record only: whether anything
    # was deselected shows in the counts.
    selection: Mapping[str, str] = field(default_factory=dict)
    # Probes that were selected but have no result, because the run ended early.
    not_run: Sequence[ProbeIdentity] = ()
    interrupted: bool = False
    # The user's scenario files that have mistakes, and so gave no probes.
    unread_files: Sequence[str] = ()
    started: datetime
    elapsed: float
    # Bytes, of this process.
    peak_memory: int | None = None
    # Gates that the caller has already decided: the baselines.
    gates: Sequence[Gate] = ()
    # (engine, probe id) -> its outcome in the baseline, for the first run.
    baseline: Mapping[tuple[str, str], str] = field(default_factory=dict)
    # (engine, name of a finding) -> why it does not fail the run.
    excused_findings: Mapping[tuple[str, str], str] = field(default_factory=dict)
    # (code, message)
    warnings: Sequence[tuple[str, str]] = ()
