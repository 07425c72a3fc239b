"""Playing again on one player, names that reach the engine, and text that is not valid Unicode."""

from datetime import UTC, datetime

import pytest

from pytest_memeval import Event, Query, Scope
from pytest_memeval.cases.case import Ask, Case, Ingest, Probe, ProbeRef
from pytest_memeval.errors import EngineError
from pytest_memeval.play.player import Player, PlayOptions, play

NOW = datetime(2023, 3, 6, tzinfo=UTC)
SAM = Scope(user="sam")


class Strict:
    def __init__(self):
        self.scopes, self.calls = [], 0

    def reset(self):
        pass

    def ingest(self, events):
        self.scopes += [event.scope for event in events]
        self.calls += 1
        for event in events:
            event.text.encode("ascii")

    def query(self, query):
        return []

    def usage(self):
        return {"calls": self.calls}


def said(text, scope=SAM):
    return Ingest((Event(id="a", text=text, time=NOW, scope=scope),))


def played(engine, step):
    probe = Probe(ref=ProbeRef(id="p"), reads=("q",), expect=None)
    steps = [step, Ask("q", Query(text="?", scope=SAM, now=NOW))]
    return play(Case(id="case", steps=steps, probes=(probe,)), engine, PlayOptions())


def test_starting_over_gives_new_names_and_adds_up_the_usage():
    player = Player(engine := Strict(), "case", PlayOptions(time_limit=5))
    for text in ("Cut \ud83d", "Whole"):
        player.start_over()
        with player.session():
            player.play(said(text))
    assert len(set(engine.scopes)) == 2
    assert (player.recording.usage, player.recording.refusals) == ({"calls": 2}, {})


def test_to_raise_at_half_an_emoji_is_to_refuse_it():
    recording = played(Strict(), said("Cut \ud83d"))
    assert recording.error is None
    assert recording.refusals["a"].startswith("ingest() raised UnicodeEncodeError")
    assert played(Strict(), said("Whole 🙂")).error.startswith("ingest() raised UnicodeEncodeError")


def test_so_is_a_client_that_cannot_send_it():
    class Remote(Strict):
        def ingest(self, events):
            raise EngineError("POST /memories failed: surrogates not allowed")

    assert played(Remote(), said("Cut \ud83d")).error is None


@pytest.mark.parametrize(("written", "is_bare"), [("=default", True), ("default", False)])
def test_a_workspace_can_reach_the_engine_as_it_is(written, is_bare):
    played(engine := Strict(), said("Hello", Scope(user="sam", workspace=written)))
    assert (engine.scopes[0].workspace == "default") is is_bare
    assert engine.scopes[0].user != "sam"
