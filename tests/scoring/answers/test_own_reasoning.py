"""An engine's own answer may still hold its model's reasoning."""

import json

import pytest

from pytest_memeval import evaluate
from tests.suites.shared.support import Scripted


@pytest.mark.parametrize(
    ("said", "outcome", "answer"),
    [
        ("Maybe it is Corvane 410, but no.</think> A Zeltron 9.", "failed", "A Zeltron 9."),
        ("<think>Not a Zeltron.</think>Corvane 410", "passed", "Corvane 410"),
        ("<think>Maybe it is Corvane 410", "errored", None),
    ],
)
def test_reasoning_is_not_judged(tmp_path, said, outcome, answer):
    sessions = [{"time": "2024-01-08", "turns": [{"text": "Our printer is a Corvane 410."}]}]
    questions = [{"question": "Which printer?", "answer": "Corvane 410"}]
    path = tmp_path / "desk.jsonl"
    path.write_text(json.dumps({"id": "desk", "sessions": sessions, "questions": questions}))
    engine = Scripted(lambda *_: [])
    engine.answer = lambda query: said
    (probe,) = evaluate(engine, "custom", data=str(path), answer={"mode": "sut"}).probes
    assert (probe.outcome, probe.answer) == (outcome, answer)
