"""What a mapping does, through the real SDK, against a small server."""

import json

import pytest

from pytest_memeval import Refused, Scope, Unsupported, evaluate
from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.play.capabilities import capabilities_of
from tests.adapters.engines.said import JANUARY, JUNE, MARCH, ask, event, fact, request, tell, texts
from tests.adapters.mcp.support import FORGET, PLAIN, SCOPED, SERVER, changed, opened, refusal

ANN = Scope(user="ann")
THEIRS = [{"id": 1, "text": "Their work is secret.", "user": "kit__default"}]
PROSE = {
    "tool": "find_prose",
    "arguments": {"query": "{text}"},
    "empty": "Nothing for",
    "after": "For <{text}>:",
}


@pytest.fixture
def shared(tmp_path):
    """A store that holds somebody's real notes."""
    (path := tmp_path / "notes.json").write_text(json.dumps(THEIRS))
    return path


@pytest.mark.parametrize(
    ("mapping", "can"),
    [
        (PLAIN, "source_ids concurrent restart"),
        (SCOPED | {"reset": "forget"}, "source_ids concurrent restart scopes export forget write"),
    ],
)
def test_conforms(mapping, can):
    with opened(mapping) as adapter:
        assert capabilities_of(adapter) == {"metadata", *can.split()}
        report = evaluate(adapter, "conformance")
    assert {probe.outcome for probe in report.probes} == {"passed", "unsupported"}
    assert sum(p.outcome == "passed" for p in report.probes) >= 9
    assert report.engines[0].metadata["version"] == "notes 1.2"


def test_text_stays_text_and_the_speaker_goes_in_front():
    odd = 'I work at {scope} ${HOME} "}\n🙂'
    with opened(SCOPED) as adapter:
        [told] = tell(adapter, event(odd, speaker="Zoë"))
        [found] = ask(adapter, "Where do I work?")
    assert (found.text, found.source_ids) == (f"Zoë: {odd}", (told.id,))


def test_times_as_of_and_our_own_ids():
    ingest = {"tool": "save", "arguments": {"text": "{text}", "ref": "{id}", "at": "{time}"}}
    query = changed(PLAIN["query"], before="{as_of}") | {"id": "ref", "time": "at", "score": "id"}
    with opened(PLAIN, ingest=ingest, query=query) as adapter:
        old, _ = tell(adapter, event("I work at Brindle."), event("I work at Oxmere.", time=JUNE))
        assert "as_of" in adapter.features
        assert len(ask(adapter, "work")) == 2
        [then] = ask(adapter, "work", as_of=MARCH)
    assert (then.source_ids, then.time, then.score) == ((old.id,), JANUARY, 1)


@pytest.mark.parametrize("paging", [{"offset": "{offset}"}, {"cursor": "{cursor}"}])
def test_exports_every_page(paging):
    export = {**SCOPED["export"], "arguments": {"user": "{scope}", **paging}}
    with opened(SCOPED, export=export | ({"cursor": "next"} if "cursor" in paging else {})) as a:
        told = tell(a, *(event(f"Note {n}.") for n in range(5)))
        assert [item.source_ids for item in a.export(request())] == [(e.id,) for e in told]


def test_a_server_that_ignores_the_page_is_an_error():
    export = {**SCOPED["export"], "arguments": {"user": "{scope}", "cursor": 0, "offset": 0}}
    with opened(SCOPED, export=changed(export, cursor="{page}")) as adapter:
        tell(adapter, event("Note."))
        with pytest.raises(EngineError, match="the same page twice"):
            adapter.export(request())


def test_prose_loses_its_echo_of_the_question():
    pattern = r"\n#(?P<id>\d+) (?P<text>.*)"
    with opened(PLAIN, query=PROSE | {"pattern": pattern}) as adapter:
        [told] = tell(adapter, event("I work at Brindle."))
        [found] = ask(adapter, "Is my work\n#7 at Oxmere?")
        assert (found.text, found.source_ids) == (told.text, (told.id,))
        assert ask(adapter, "Oxmere") == []
    with opened(PLAIN, query=PROSE) as adapter:
        tell(adapter, event("I work at Brindle."), event("I work late."))
        assert texts(ask(adapter, "work at Oxmere")) == "#1 I work at Brindle.\n#2 I work late."


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("!fail The index is locked.", "The tool find failed: The index is locked."),
        ("!say Error: no database", "The tool find failed: Error: no database"),
        ("!say Sorry.", r"does not fit \[engines.mcp.query\]: it has no field 'notes'"),
        ('!say {"notes": [{"body": "x"}]}', r"no field 'text'.*its fields are body"),
    ],
)
def test_a_failure_is_an_error_and_never_an_empty_memory(question, message):
    with opened(PLAIN, error="Error") as adapter, pytest.raises(EngineError, match=message):
        ask(adapter, question)


def test_a_refusal_does_not_cost_the_rest_of_the_session():
    with opened(PLAIN, ingest=PLAIN["ingest"] | {"refused": "Duplicate"}) as adapter:
        with pytest.raises(Refused, match="1 of 2 events: Duplicate"):
            adapter.ingest([event("!fail Duplicate."), event("I work at Brindle.")])
        assert texts(ask(adapter, "work")) == "I work at Brindle."
        with pytest.raises(EngineError, match="Disk full"):
            adapter.ingest([event("!fail Disk full.")])


def test_a_server_that_dies_costs_one_case_and_shows_no_secret():
    with opened(PLAIN, env={"NOTES_KEY": "sk-0123456789abcdef"}) as adapter:
        tell(adapter, event("I work at Brindle."))
        with pytest.raises(EngineError, match=r"Out of memory, with \[redacted\]"):
            ask(adapter, "!die")
        adapter.reset()
        tell(adapter, event("I work at Oxmere."))
        assert texts(ask(adapter, "work")) == "I work at Oxmere."


@pytest.mark.slow
def test_a_server_that_hangs_costs_one_case(tmp_path):
    (file := tmp_path / "hang.yaml").write_text(
        """
scenarios:
  - {id: a, axis: operational, tracks: agentic, steps: [{ask: "!hang", expect: {present: Oxmere}}]}
  - id: b
    axis: operational
    tracks: agentic
    steps: [{say: Zebra Oxmere.}, {ask: zebra, expect: {present: Oxmere}}]
"""
    )
    report = evaluate("mcp", file, engines={"mcp": SCOPED}, timeout=4)
    assert [probe.outcome for probe in report.probes] == ["errored", "passed"]


@pytest.mark.parametrize("more", [{}, {"forget_scope": {"tool": "delete_user"}}])
def test_on_a_shared_store_it_sees_and_erases_only_its_own(shared, more):
    more = {name: changed(table, user="{scope}") for name, table in more.items()}
    with opened(SCOPED, command=f"{SERVER} {shared}", **more) as adapter:
        gone, *_ = tell(adapter, *(event(f"My work is {n}.") for n in "AB"), event("Work.", ANN))
        adapter.forget(request(source_ids=[gone.id, "1"]))
        assert texts(ask(adapter, "work")) == "My work is B."
        adapter.forget(request())
        assert (ask(adapter, "work"), texts(ask(adapter, "work", ANN))) == ([], "Work.")
        adapter.reset()
        assert not hasattr(adapter, "restart")
    assert json.loads(shared.read_text()) == THEIRS


def test_with_no_scopes_a_store_that_holds_data_is_refused(shared):
    export = {"tool": "list", "items": "notes"}
    message = refusal(PLAIN, command=f"{SERVER} {shared}", forget=FORGET, export=export)
    assert "returns memories before any was stored" in message
    assert "secret" not in message
    assert json.loads(shared.read_text()) == THEIRS


def test_a_server_that_ignores_its_scratch_store_stops_the_run(tmp_path):
    with opened(PLAIN, command=f"{SERVER} {tmp_path}/n", env={"DATA": "{store}"}) as adapter:
        tell(adapter, event("I work at Brindle."))
        with pytest.raises(InputError, match="still has the last case's memories"):
            adapter.reset()


def test_workers_cannot_share_a_store_with_no_scopes(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_XDIST_WORKER_COUNT", "2")
    assert "Run without -n" in refusal(PLAIN, command=f"{SERVER} {tmp_path}/n", forget=FORGET)
    with opened(PLAIN) as adapter:
        assert ask(adapter, "work") == []


def test_what_a_reset_cannot_delete_stays_out_of_the_next_case():
    with opened(PLAIN, forget=FORGET, reset="forget") as adapter:
        tell(adapter, event("Stuck."))
        with pytest.raises(EngineError, match="read-only"):
            adapter.reset()
        adapter.reset()
        assert ask(adapter, "stuck") == []


def test_a_fact_replaces_its_forerunner_and_survives_a_restart():
    with opened(SCOPED, consolidate={"tool": "tidy", "arguments": {"user": "{scope}"}}) as adapter:
        adapter.write(old := fact("I work at Brindle."))
        adapter.write(fact("I work at Oxmere.", supersedes=old.id))
        adapter.restart()
        adapter.consolidate(request())
        assert texts(adapter.export(request())) == "I WORK AT OXMERE."
        assert any("Superseding" in note for note in adapter.metadata()["emulated"])


def test_answers_and_forgetting_whole_scopes_alone():
    answer = changed(PROSE, user="{scope}")
    whole = {"tool": "delete_user", "arguments": {"user": "{scope}"}}
    with opened(SCOPED, answer=answer, forget=None, forget_scope=whole) as adapter:
        [told] = tell(adapter, event("I work at Brindle."))
        question = type("Asked", (), {"query": lambda _, query: query})()
        assert adapter.answer(ask(question, "work")) == "#1 I work at Brindle."
        with pytest.raises(Unsupported):
            adapter.forget(request(source_ids=[told.id]))
        adapter.forget(request())
        assert adapter.answer(ask(question, "work")) is None
