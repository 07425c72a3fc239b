"""Padding that goes through `write`."""

import pytest

from pytest_memeval import Refused, Unsupported
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.scoring.score import score_case
from tests.suites.lifecycle.support import cases, own_case

AS_FACTS = PlayOptions(writes_padding=True)
SCENARIO = """
    version: 1
    scenarios:
      - id: parcels
        padding: true
        near: My sister's dentist is Harlow.
        values: {ticket: 60 code, wanted: 60 code}
        steps:
          - say: My dentist is Quillon.
          - say: A parcel came with number $ticket.
          - say: My locker opens with $wanted.
          - {ask: "Who is my dentist?", expect: {present: Quillon, absent: $ticket}}
          - {ask: "What opens my locker?", expect: {present: $wanted}}
"""


class Listener:
    def __init__(self):
        self.ingested, self.heard = [], []

    def reset(self):
        pass

    def ingest(self, events):
        self.ingested += [event.text for event in events]
        self.heard += [(event.text, event.time) for event in events]

    def query(self, query):
        return []


class Writer(Listener):
    declines = None

    def write(self, fact):
        if self.declines:
            raise self.declines("not this")
        self.heard.append((fact.text, fact.time))


def heard_by(engine, case, options=AS_FACTS):
    assert play(case, engine, options).error is None
    return engine


def test_the_same_is_told_in_order_and_only_what_matters_is_ingested(tmp_path):
    case = own_case(tmp_path, SCENARIO)
    plain, spared = heard_by(Writer(), case, PlayOptions()), heard_by(Writer(), case)
    assert spared.heard == plain.heard
    assert len(plain.ingested) == len(plain.heard) > 140
    starts = {" ".join(text.split()[:2]) for text in spared.ingested}
    assert starts == {"My dentist", "My sister's", "My locker"}


@pytest.mark.parametrize("declines", [None, Refused, Unsupported])
def test_an_engine_that_does_not_write_ingests_it_all(tmp_path, declines):
    case, engine = own_case(tmp_path, SCENARIO), Writer() if declines else Listener()
    engine.declines = declines
    assert heard_by(engine, case).ingested == heard_by(Listener(), case, PlayOptions()).ingested


def test_mini_ingests_at_most_a_thousand_events():
    assert sum(play(case, Reference(), AS_FACTS).bill.events for case in cases()) <= 1000


def test_a_sound_engine_still_passes():
    for case in cases("smoke"):
        scores = score_case(case, play(case, Reference(), AS_FACTS), case.probes)
        assert {score.outcome for score in scores.values()} == {"passed"}
