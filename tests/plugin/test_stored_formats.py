"""What an earlier release stored must still work. The samples are never edited."""

import pytest

from tests.paths import FORMATS
from tests.plugin.repo import OUTCOMES, flat


@pytest.mark.parametrize("sample", sorted(FORMATS.glob("baseline-*")), ids=lambda path: path.stem)
def test_a_baseline_still_gates_every_probe(repo, sample):
    repo.write("memeval-baselines/myengine.ambr", sample.read_text())
    assert repo.tiny().ret == 0
    (gate,) = repo.report()["gates"]
    assert (gate["message"], gate["probes"]) == ("0 of 6 probes regressed", {})


@pytest.mark.parametrize("sample", sorted(FORMATS.glob("checkpoint-*")), ids=lambda path: path.stem)
def test_a_checkpoint_still_resumes(repo, sample):
    repo.write(".memeval/earlier/checkpoint.jsonl", sample.read_text())
    repo.tiny("--memeval-resume")
    assert repo.outcomes() == OUTCOMES
    assert not repo.plays()


def test_a_newer_checkpoint_is_refused(repo):
    repo.write(".memeval/later/checkpoint.jsonl", '{"checkpoint_version": 99}\n')
    assert "newer pytest-memeval" in flat(repo.tiny("--memeval-resume"))
