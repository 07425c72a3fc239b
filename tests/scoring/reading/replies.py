"""Judging given replies, and the model-labelled corpus of them."""

import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_memeval.adapters.controls import NoMemory
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.scoring.score import score_case
from pytest_memeval.suites.scenarios.files import load_files

CORPUS = Path(__file__).parent / "corpus"


class Fixed(NoMemory):
    export = None

    def __init__(self, reply):
        self.reply = reply

    def query(self, query):
        return self.reply


def rows_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def scores_of(rows):
    """The labels are of whole replies, so there is no cut to top-k or a budget."""
    scenarios = []
    for number, row in enumerate(rows):
        ask = {key: row[key] for key in ("ask", "user", "at", "as_of", "expect") if key in row}
        steps = [*row["told"], {**ask, "top_k": row.get("top_k", 100), "budget": 0}]
        scenarios.append({"id": f"row-{number}", "steps": steps})
    with TemporaryDirectory() as folder:
        path = Path(folder, "corpus.memeval.yaml")
        path.write_text(json.dumps({"scenarios": scenarios}, ensure_ascii=False), "utf-8")
        cases = [ref.load() for ref in load_files([path], SuiteRequest(name="scenarios")).cases]
    scores = []
    for case, row in zip(cases, rows, strict=True):
        recording = play(case, Fixed(row["reply"]), PlayOptions())
        scores += score_case(case, recording, case.probes).values()
    return scores


def mark(row, score):
    if score.outcome in (row["verdict"], "undecided"):
        return "right" if score.outcome == row["verdict"] else "undecided"
    return "wrong pass" if score.outcome == "passed" else "wrong fail"


def marks_of(rows):
    return Counter(map(mark, rows, scores_of(rows)))
