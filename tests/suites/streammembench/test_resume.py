import pytest

from pytest_memeval import InputError
from pytest_memeval.errors import StopRun
from tests.suites.streammembench.support import (
    GATE,
    SAFE,
    ExportingSpy,
    Spy,
    outcomes,
    play,
    result_rows,
)


class Dying(ExportingSpy):
    def __init__(self, calls, error=KeyboardInterrupt):
        super().__init__()
        self.left, self.error = calls, error

    def _count(self):
        self.left -= 1
        if self.left < 0:
            raise self.error

    def ingest(self, events):
        self._count()
        super().ingest(events)

    def query(self, query):
        self._count()
        return super().query(query)


def checkpoint(folder):
    (path,) = folder.glob("streammembench/checkpoints/*/*.jsonl")
    return path


def test_a_run_interrupted_at_any_call_resumes_to_the_same_results(suite, tmp_path):
    unbroken = ExportingSpy()
    expected = play(suite, unbroken, tmp_path / "whole/run").results
    for calls in range(len(unbroken.log())):
        folder, engine = tmp_path / f"{calls}/run", ExportingSpy()
        with pytest.raises(KeyboardInterrupt):
            play(suite, Dying(calls), folder)
        assert play(suite, engine, folder).results == expected
        assert engine.log("ingest") == unbroken.log("ingest")
        assert result_rows(folder) == result_rows(tmp_path / "whole/run")


def test_an_engine_error_keeps_finished_anchors_and_resume_asks_only_the_rest(suite, folder):
    played = play(suite, Dying(10, RuntimeError("down")), folder)
    assert outcomes(played) == ["passed", "failed", "errored", "errored"]
    assert "RuntimeError: down" in played.error
    engine = ExportingSpy()
    assert outcomes(play(suite, engine, folder)) == ["passed", "failed", "passed", "failed"]
    assert engine.log("query")[0] == ("query", "open gate")


def test_a_finished_case_is_not_fed_again(suite, folder):
    expected, engine = play(suite, Spy(), folder).results, Spy()
    assert play(suite, engine, folder).results == expected
    assert engine.calls == []


def test_a_checkpoint_cut_anywhere_costs_only_what_was_cut(suite, folder):
    expected = play(suite, ExportingSpy(), folder).results
    whole = checkpoint(folder).read_bytes()
    for size in range(1, len(whole), len(whole) // 12):
        checkpoint(folder).write_bytes(whole[:size])
        assert play(suite, ExportingSpy(), folder).results == expected
        idle = ExportingSpy()
        assert play(suite, idle, folder).results == expected
        assert idle.calls == []


def test_progress_made_after_another_history_is_not_reused(suite, folder):
    play(suite, Spy(), folder)
    path = checkpoint(folder)
    path.write_text(path.read_text().replace("You missed this: safe", "Wrong: safe"))
    engine = Spy()
    play(suite, engine, folder)
    assert engine.log("query")[0] == ("query", "open gate")


def test_an_anchor_that_was_only_history_is_scored_when_selected_later(suite, tmp_path):
    expected = play(suite, ExportingSpy(), tmp_path / "whole").results[1]
    play(suite, ExportingSpy(), tmp_path / "run", only=[GATE])
    engine = ExportingSpy()
    assert play(suite, engine, tmp_path / "run", only=[SAFE]).results == [expected]
    assert engine.log("query") == [("query", "lend safe")]


@pytest.mark.parametrize("other", [{"engine": "Spy"}, {"run": 2}, {"answer": {"mode": "harness"}}])
def test_other_jobs_and_settings_share_nothing(suite, folder, other):
    play(suite, Spy(), folder)
    engine = Spy()
    play(suite, engine, folder, **other)
    assert engine.log("query")[0] == ("query", "open shed")


def test_a_newer_checkpoint_is_refused(suite, folder):
    play(suite, Spy(), folder)
    checkpoint(folder).write_text('{"version": 2}\n')
    with pytest.raises(InputError, match="newer pytest-memeval"):
        play(suite, Spy(), folder)


def test_a_checkpoint_that_cannot_be_written_stops_the_run(suite, folder):
    folder.write_text("a file, where the folder should be")
    with pytest.raises(StopRun, match="cannot be written"):
        play(suite, Spy(), folder)
