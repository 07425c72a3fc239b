import asyncio
import sys
import threading
import time
from dataclasses import replace
from datetime import UTC, datetime
from uuid import UUID

import pytest

from pytest_memeval import Event, Evidence, Fact, Query, Refused, Request, Scope, Unsupported
from pytest_memeval.cases.case import (
    Ask,
    Case,
    Consolidate,
    Ingest,
    Probe,
    ProbeRef,
    Together,
    Write,
)
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.play.storage import pack, unpack
from pytest_memeval.redact import remember_secret
from pytest_memeval.scoring.score import unscorable

NOW = datetime(2031, 5, 6, tzinfo=UTC)
ANA = Scope(user="ana")
QUERY = Query(text="where?", scope=ANA, now=NOW, top_k=3)
ASK = Ask("q", QUERY)
FACT = Fact(id="f1", key="home", value="Oxmere", text="Home is Oxmere", time=NOW, scope=ANA)


def told(id, text="hello"):
    return Ingest((Event(id=id, text=text, time=NOW, scope=ANA, session="answer_1"),))


def case_of(*steps, needs=(), independent=False):
    probes = tuple(
        Probe(ref=ProbeRef(id=step.id), reads=(step.id,), expect=None, needs=frozenset(needs))
        for step in steps
        if isinstance(step, Ask)
    )
    return Case(id="c", steps=steps, probes=probes, independent_reads=independent)


class Echo:
    def __init__(self, **methods):
        self.calls, self.seen = [], []
        vars(self).update(methods)

    def reset(self):
        self.calls.append("reset")

    def ingest(self, events):
        self.calls.append("ingest")
        self.seen += events

    def query(self, query):
        self.calls.append("query")
        return [Evidence(event.text, source_ids=[event.id]) for event in self.seen]


def raising(error):
    def method(*_):
        raise error

    return method


def played(adapter, *steps, wanted=None, **options):
    return play(case_of(*steps or (told("e1"), ASK)), adapter, PlayOptions(**options), wanted)


def test_the_engine_sees_opaque_names_and_the_recording_has_the_originals():
    first, second = Echo(), Echo()
    recording = played(first)
    played(second)
    (one,), (two,) = first.seen, second.seen
    assert UUID(one.id) and UUID(one.session)
    assert one.id != two.id and one.scope.user != two.scope.user
    assert one.scope.workspace != two.scope.workspace
    assert recording.replies["q"].evidence[0].source_ids == ("e1",)


def test_guessing_a_data_sets_own_id_cites_nothing():
    recording = played(Echo(query=lambda _: [Evidence("x", source_ids=["e1"])]))
    assert recording.replies["q"].evidence[0].source_ids == ("?e1",)


def test_settle_comes_once_between_writes_and_reads_and_reset_at_both_ends():
    adapter = Echo()
    adapter.settle = lambda: adapter.calls.append("settle")
    played(adapter, told("a"), told("b"), ASK, Ask("r", QUERY))
    assert adapter.calls == ["reset", "ingest", "ingest", "settle", "query", "query", "reset"]


@pytest.mark.parametrize(("independent", "queries"), [(True, 1), (False, 2)])
def test_only_a_benchmark_leaves_out_deselected_reads(independent, queries):
    adapter = Echo()
    play(case_of(ASK, Ask("r", QUERY), independent=independent), adapter, PlayOptions(), {"r"})
    assert adapter.calls.count("query") == queries


def test_nothing_is_ingested_when_every_probe_is_unsupported():
    adapter = Echo()
    case = case_of(told("a"), ASK, needs={"forget", "scopes"})
    recording = play(case, adapter, PlayOptions())
    assert "ingest" not in adapter.calls
    assert unscorable(case.probes[0], recording).reason == (
        'the adapter needs the method forget(request) and "scopes" in `features`'
    )


def test_evidence_is_cut_to_top_k_and_to_the_budget_between_words():
    items = ["12345678", "one two threefold", "third", "fourth"]
    reply = played(Echo(query=lambda _: items), Ask("q", replace(QUERY, budget=5))).replies["q"]
    assert [item.text for item in reply.evidence] == ["12345678", "one two"]
    assert [item.text for item in reply.over_budget] == ["one two threefold", "third"]
    assert (reply.shortened, reply.returned) == (True, 4)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (None, "query() returned None. Return a list"),
        ("text", "a value of type str"),
        ({"a"}, "a value of type set"),
        ([{"text": "a"}], "holds a value of type dict"),
        ([Evidence(3)], "whose text is a value of type int"),
        ([Evidence("a", source_ids="e1")], "a list of ids, even for one id"),
        ([Evidence("a", source_ids=[1])], "the id string that it was given"),
        ([Evidence("a", score="high")], "whose score"),
        ([Evidence("a", time="2031")], "whose time"),
        ([Evidence("a", current="no")], "whose current"),
    ],
)
def test_a_reply_of_the_wrong_type_is_an_error(reply, message):
    assert message in played(Echo(query=lambda _: reply)).error


@pytest.mark.parametrize("error", [ValueError("boom"), SystemExit(3), asyncio.CancelledError()])
def test_an_error_shows_the_adapters_frames_alone_and_the_memory_is_still_reset(error):
    adapter = Echo(ingest=raising(error))
    text = played(adapter).error
    assert text.startswith(f"ingest() raised {type(error).__name__}")
    assert "raise error" in text and "pytest_memeval" not in text
    assert adapter.calls == ["reset", "reset"]


def test_errors_and_evidence_hold_no_secret_and_no_escape_code():
    remember_secret("hunter2-hunter2")
    error = played(Echo(ingest=raising(OSError("\x1b[2J hunter2-hunter2 http://a:pw@h")))).error
    assert "\\x1b[2J [redacted] http://[redacted]@h" in error
    recording = played(Echo(query=lambda _: ["key hunter2-hunter2 \ud800"]))
    assert recording.replies["q"].evidence[0].text == "key [redacted] ?"


def test_a_refusal_is_recorded_and_play_goes_on():
    recording = played(Echo(write=raising(Refused("too personal"))), Write(FACT), ASK)
    assert recording.refusals == {"f1": "too personal"}
    assert recording.error is None and "q" in recording.replies


def test_an_unsupported_write_skips_the_probes_after_it_alone():
    case = case_of(ASK, Write(FACT), Ask("r", QUERY))
    recording = play(case, Echo(write=raising(Unsupported("read only"))), PlayOptions())
    before, after = (unscorable(probe, recording) for probe in case.probes)
    assert before is None
    assert (after.outcome, after.reason) == ("unsupported", "write() raised Unsupported: read only")


def test_a_missing_consolidate_is_left_out():
    case = case_of(told("a"), Consolidate(Request(scope=ANA, now=NOW)), ASK)
    assert unscorable(case.probes[0], play(case, Echo(), PlayOptions())) is None


class AsyncEcho:
    def __init__(self):
        self.loops, self.threads = set(), set()

    def reset(self):
        self.threads.add(threading.get_ident())

    async def ingest(self, events):
        self.loops.add(asyncio.get_running_loop())

    async def query(self, query):
        self.loops.add(asyncio.get_running_loop())
        yield "found"


def test_async_methods_share_one_loop_and_sync_ones_stay_on_this_thread():
    adapter = AsyncEcho()
    played(adapter)
    assert played(adapter).replies["q"].evidence == (Evidence("found"),)
    assert len(adapter.loops) == 1 and adapter.threads == {threading.get_ident()}


def test_async_methods_work_inside_a_running_loop():
    async def notebook():
        return played(AsyncEcho())

    assert asyncio.run(notebook()).replies["q"].evidence == (Evidence("found"),)


def stubborn(_):
    while True:
        try:
            time.sleep(30)
        except Exception:
            continue


@pytest.mark.skipif(sys.platform == "win32", reason="a sleep is interrupted by a signal")
@pytest.mark.parametrize("hang", [stubborn, lambda _: asyncio.sleep(30)])
def test_a_hung_call_is_an_error_and_the_next_case_plays(hang):
    assert played(Echo(query=hang), time_limit=0.1).error.startswith("query() took longer than 0.1")
    assert played(AsyncEcho(), time_limit=30).error is None


def test_writes_overlap_only_on_a_concurrent_engine():
    both = threading.Barrier(2, timeout=20)
    steps = Together((told("a"), told("b"))), ASK
    assert played(Echo(features={"concurrent"}, ingest=lambda _: both.wait()), *steps).error is None
    threads = set()
    played(Echo(ingest=lambda _: threads.add(threading.get_ident())), *steps)
    assert threads == {threading.get_ident()}


def test_usage_is_what_this_case_added_and_metadata_is_redacted():
    totals = iter([{"calls": 10}, {"calls": 13, "note": "x"}])
    adapter = Echo(usage=lambda: next(totals), metadata=lambda: {"settings": {"api_key": "abc"}})
    recording = played(adapter)
    assert recording.usage == {"calls": 3}
    assert recording.metadata == {"settings": {"api_key": "[redacted]"}}


def test_a_packed_recording_comes_back_whole():
    item = Evidence("a", source_ids=["x"], score=0.0, time=NOW, current=False, supersedes=["y"])
    adapter = Echo(query=lambda _: [item], answer=lambda _: "")
    recording = played(adapter, own_answers=True)
    assert unpack(pack(recording)).replies == recording.replies
