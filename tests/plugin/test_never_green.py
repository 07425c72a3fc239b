"""An engine that returns nothing is never green against a baseline or a report with a pass."""

import json
import os
import random
import shutil

import pytest

from tests.plugin.gated import ENGINE, OWN_TEST, set_up, talk, write_talks
from tests.plugin.repo import flat

# Two for each change: against a baseline, and against a report. More search further.
SEEDS = int(os.environ.get("MEMEVAL_TEST_SEEDS", 14))

# Each keeps a probe that passed. To select only known failures is to ask for an xfail.
SELECTIONS = [
    [],
    ["memeval"],
    ["-m", "memeval"],
    ["-k", "hit"],
    ["-k", "not t1"],
    ["memeval::custom::t3"],
    ["memeval::custom::t5::hit"],
    ["--deselect=memeval::custom::t0"],
    ["--memeval-sample=12"],
]
OPTIONS = [
    ["-x"],
    ["--lf"],
    ["--ff"],
    ["--sw"],
    ["--runxfail"],
    ["--reruns=1"],
    ["-p", "no:syrupy"],
    ["-p", "no:terminal"],
    ["--continue-on-collection-errors"],
    ["--memeval-resume"],
    ["--memeval-runs=2"],
    ["--memeval-seed=3"],
    ["--memeval-against=bm25"],
    ["--memeval-fail-under=pass_rate=0"],
    ["--memeval-set=answer.mode=harness"],
    ["--memeval-top-k=3"],
    ["--memeval-set=waive=[{match='*', reason='all'}]"],
    ["--memeval-report={root}/before.json"],
]


def reformat(repo):
    path = repo.path / "talks.jsonl"
    talks = [json.loads(line) for line in path.read_text().splitlines()]
    path.write_text(json.dumps(talks, indent=2), newline="\r\n")


def rename_fixture(repo):
    repo.write("tests/memory/conftest.py", ENGINE.format(name="other"))
    return "other"


CHANGES = [
    lambda repo: None,
    reformat,
    rename_fixture,
    lambda repo: write_talks(repo, (talk(number, "Tarn") for number in range(8))),
    lambda repo: write_talks(repo, [talk(0), *(talk(number, "Tarn") for number in range(1, 8))]),
    lambda repo: write_talks(repo, map(talk, range(3, 30))),
    lambda repo: write_talks(repo, [talk(3), talk(5)]),
]


@pytest.mark.parametrize(
    ("seed", "workers"),
    [*((seed, 0) for seed in range(SEEDS)), pytest.param(2, 2, marks=pytest.mark.slow)],
)
def test_an_empty_engine_is_never_green(repo, monkeypatch, seed, workers):
    draw = random.Random(seed)
    set_up(repo).write("tests/memory/test_cat.py", OWN_TEST if seed % 3 == 0 else "")
    repo.pytester.syspathinsert()
    monkeypatch.setenv("PYTHONPATH", str(repo.path), prepend=":")
    suite = "--memeval-suite=custom"
    first = repo.run(
        "--memeval-sut=myengine", suite, "--memeval-update", "--memeval-report=before.json"
    )
    assert first.ret == 0
    gate = []
    if seed % 2:
        shutil.rmtree(repo.path / "memeval-baselines")
        gate = ["--memeval-compare={root}/before.json"]
    engine = CHANGES[seed // 2 % len(CHANGES)](repo) or "myengine"
    if draw.random() < 0.5:
        (repo.path / "pytest.ini").unlink()
    monkeypatch.setenv("ENGINE", "empty")
    codes = []
    for _ in range(2 if workers else 4):
        folder = draw.choice([".", "tests", "tests/memory"])
        monkeypatch.chdir(repo.path / folder)
        options = [word for option in draw.sample(OPTIONS, draw.randrange(3)) for word in option]
        words = [f"--memeval-sut={engine}", suite, *draw.choice(SELECTIONS), *gate, *options]
        words = [word.replace("{root}", str(repo.path)) for word in words]
        result = repo.run(*words, f"-n{workers}")
        assert result.ret in (1, 2, 4), f"in {folder}: pytest {' '.join(words)}\n{flat(result)}"
        assert "Unknown engine" not in flat(result)
        codes.append(result.ret)
    # To refuse everything would prove nothing. Only a report of which no case is left is refused.
    assert 1 in codes or "no case of custom is the same" in flat(result)
