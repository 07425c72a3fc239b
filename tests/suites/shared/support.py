"""Running a benchmark, with and without pytest."""

import json
import shutil
from pathlib import Path
from statistics import fmean

from pytest_memeval.cases.case import Ask, Ingest
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.scoring.score import score_case
from pytest_memeval.suites.loading import load_suite
from tests.paths import ROOT

SMOKE = ROOT / "suites" / "smoke"


def load(name, data=None, tier=None, profile="default", top_k=None, budget=None, **options):
    request = SuiteRequest(
        name=name,
        tier=tier or (None if data else "smoke"),
        data=data,
        profile=profile,
        top_k=top_k,
        budget=budget,
        options=options,
    )
    return load_suite(request, {})


def run(suite, adapter, uncut=False):
    """(case id, probe id) -> score."""
    scores = {}
    for ref in suite.cases:
        case = ref.load()
        recording = play(case, adapter, PlayOptions(uncut=uncut))
        assert recording.error is None, recording.error
        for probe, score in score_case(case, recording, case.probes).items():
            scores[ref.id, probe] = score
    return scores


def run_pytest(pytester, *arguments, sut="bm25"):
    quiet = ("-q", "-p", "no:randomly", "-p", "no:asyncio")
    return pytester.runpytest("memeval", *quiet, f"--memeval-sut={sut}", *arguments)


def pytest_report(pytester, *arguments, sut="bm25", name="report.json"):
    path = pytester.path / name
    assert run_pytest(pytester, f"--memeval-report={path}", *arguments, sut=sut).ret == 0
    return read_json(path)


def whole_suite(report):
    """Metric name -> its row. `report` is plain JSON."""
    return {row["name"]: row for row in report["metrics"] if not row["slice"]}


def mean(scores, name):
    return fmean(score.scores[name] for score in scores.values() if name in score.scores)


def events_of(case):
    return [event for step in case.steps if isinstance(step, Ingest) for event in step.events]


def queries_of(case):
    return [step.query for step in case.steps if isinstance(step, Ask)]


def golds_of(suite):
    """(case id, probe id) -> gold."""
    return {(ref.id, p.ref.id): p.expect for ref in suite.cases for p in ref.load().probes}


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def write_json(path, value):
    path.write_text(json.dumps(value), encoding="utf-8")
    return path


def sample_of(name):
    return next(path for path in SMOKE.iterdir() if path.stem == name)


def copy_smoke(name, folder):
    """A copy of a suite's bundled sample, to change."""
    source = sample_of(name)
    return Path((shutil.copytree if source.is_dir() else shutil.copy)(source, folder / source.name))


def edit(path, change):
    """Calls `change` on the list of a JSON or JSON Lines file's records, and writes them back."""
    text = path.read_text(encoding="utf-8")
    if text.startswith("["):
        change(records := json.loads(text))
        return write_json(path, records)
    lines = text.splitlines() if path.suffix == ".jsonl" else [text]
    change(records := [json.loads(line) for line in lines])
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
    return path


class Scripted:
    """Keeps every event, and replies with `reply(events of the scope, query)`."""

    def __init__(self, reply, features=("scopes", "source_ids")):
        self.reply, self.features = reply, set(features)

    def reset(self):
        self.events = []

    def ingest(self, events):
        self.events += events

    def query(self, query):
        return self.reply([event for event in self.events if event.scope == query.scope], query)
