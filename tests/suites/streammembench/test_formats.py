"""Files that release 0.1 wrote for `four_anchors`. Never write the samples again."""

import json
import shutil

from tests.paths import FORMATS
from tests.suites.streammembench.support import ExportingSpy, outcomes, play, result_rows

SAMPLES = FORMATS / "streammembench"


def test_a_checkpoint_of_version_1_is_resumed(suite, folder):
    # The run was interrupted at its first request about the gate.
    path = folder / "streammembench/checkpoints/spy-run1/en-LABEL_who.jsonl"
    path.parent.mkdir(parents=True)
    shutil.copy(SAMPLES / "checkpoint-1.jsonl", path)
    engine = ExportingSpy()
    assert outcomes(play(suite, engine, folder)) == ["passed", "failed", "passed", "failed"]
    assert engine.log("query")[0] == ("query", "open gate")


def test_results_keep_every_field_of_version_1(suite, folder):
    play(suite, ExportingSpy(), folder)
    lines = (SAMPLES / "results-1.jsonl").read_text(encoding="utf-8").splitlines()
    for old, new in zip(map(json.loads, lines), result_rows(folder), strict=True):
        assert old.pop("metadata").items() <= new.pop("metadata").items()
        assert old.items() <= new.items()
