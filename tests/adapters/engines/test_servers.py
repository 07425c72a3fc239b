"""What is particular to Hindsight and EverOS, against the real servers."""

from dataclasses import replace

import httpx
import pytest

from pytest_memeval import Query, Scope, Unsupported, evaluate
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.errors import EngineError, InputError
from tests.adapters.engines import servers
from tests.adapters.engines.said import DECEMBER, KIT, ask, event, request, tell, texts
from tests.adapters.engines.scripted import chat, script
from tests.models.server import Reply

pytestmark = pytest.mark.heavy

QUESTION = Query(text="Where do I work?", scope=KIT, now=DECEMBER)


@pytest.fixture
def hindsight(bench):
    with bench.open("hindsight") as adapter:
        yield adapter
        adapter.reset()


@pytest.mark.parametrize("engine", ["hindsight", "everos"])
def test_a_reset_leaves_other_data_on_the_server(bench, engine):
    ann = Scope(user="ann")
    with bench.open(engine) as theirs, bench.open(engine) as ours:
        tell(theirs, event("I keep bees.", ann))
        tell(ours, event("I work at Brindle."))
        ours.reset()
        assert "bees" in texts(theirs.export(request(ann)))
        theirs.reset()


@pytest.mark.parametrize("engine", ["hindsight", "everos"])
def test_a_model_that_fails_behind_the_server_is_an_error(bench, engine, model):
    def embeddings_only(asked):
        return script(asked) if "embeddings" in asked.path else Reply("Bad key.", status=401)

    with bench.open(engine) as adapter:
        model.script = embeddings_only
        try:
            with pytest.raises(EngineError, match=engine):
                tell(adapter, event("I work at Drumlow."))
        finally:
            model.script = script
            adapter.reset()


def scripted_but(step, change):
    """The usual script, but `change` gets the replies to prompts that hold `step`."""

    def changed(asked):
        is_step = "embeddings" not in asked.path and step in asked.prompt
        return change(script(asked)) if is_step else script(asked)

    return changed


@pytest.mark.parametrize(
    ("engine", "step", "options", "message"),
    [
        ("hindsight", "### New facts", {}, "consolidation failed for .*Drumlow"),
        ("everos", "EPISODE_TEXT", {"facts_timeout": 3}, "no atomic facts"),
    ],
)
def test_a_background_step_that_fails_is_an_error(
    bench, model, monkeypatch, engine, step, options, message
):
    with bench.open(engine, **options) as adapter:
        monkeypatch.setattr(model, "script", scripted_but(step, lambda _: Reply(status=400)))
        with pytest.raises(EngineError, match=message):
            tell(adapter, event("I work at Drumlow."))
        adapter.reset()


def test_everos_waits_for_its_facts(bench, model, monkeypatch):
    def slowly(reply):
        fact = reply.raw.replace(b"I work at Drumlow.", b"Kit keeps quokkas.")
        return replace(reply, raw=fact, delay=6)

    with bench.open("everos") as adapter:
        monkeypatch.setattr(model, "script", scripted_but("EPISODE_TEXT", slowly))
        before = len(model.requests)
        tell(adapter, event("I work at Drumlow."))
        embedded = [asked.body.get("input") for asked in model.requests[before:]]
        assert "quokkas" in str(embedded)


def test_everos_gives_top_k_episodes_of_many_facts(bench, model, monkeypatch):
    facts = [f"Invoice for cement, part {n}." for n in range(4)]
    many = {"atomic_facts": {"time": "then", "atomic_fact": facts}}
    with bench.open("everos") as adapter:
        monkeypatch.setattr(model, "script", scripted_but("EPISODE_TEXT", lambda _: chat(many)))
        tell(adapter, *(event(f"Bill {n} was paid.") for n in range(45)))
        assert len(ask(adapter, "Invoice for cement", top_k=5)) == 5
        found = ask(adapter, "Invoice for cement", top_k=44, as_of=DECEMBER)
        assert len({item.text for item in found}) == 44


def test_everos_is_scored_on_sessions(bench):
    report = evaluate("everos", "locomo:smoke", engines={"everos": bench.options("everos")})
    figures = {row.name: row.value for row in report.metrics if not row.slice}
    assert report.suites[0].headline == "session.recall@10"
    assert (figures["turn.recall@10"], figures["session.recall@10"]) == (None, 1)
    assert {probe.outcome for probe in report.probes} <= {"passed", "unsupported"}


def test_hindsight_gives_top_k_long_items(bench):
    with bench.open("hindsight", infer=False) as adapter:
        numbers = " ".join(map(str, range(1000, 1500)))
        adapter.ingest([event(f"Invoice {n} for cement lists {numbers}") for n in range(12)])
        assert len(ask(adapter, "Which invoice is for cement?", top_k=10)) == 10
        adapter.reset()


def test_hindsight_keeps_none_of_our_banks(bench, hindsight):
    options = bench.options("hindsight")
    headers = {"Authorization": f"Bearer {options['api_key']}"}

    def banks():
        url = f"{options['url']}/v1/default/banks"
        return httpx.get(url, headers=headers, trust_env=False).json()["banks"]

    before = len(banks())
    tell(hindsight, event("I work at Brindle."))
    assert len(banks()) == before + 1
    hindsight.reset()
    assert len(banks()) == before


def test_hindsight_refuses_a_wrong_key(bench):
    opened = bench.open("hindsight", api_key="wrong")
    with pytest.raises(InputError, match="refused the key"), opened:
        pass


def test_a_hindsight_observation_cites_its_event(hindsight):
    [told] = tell(hindsight, event("I work at Brindle."))
    for found in ask(hindsight, QUESTION.text), hindsight.export(request()):
        assert [item.source_ids for item in found if "Observed" in item.text] == [(told.id,)]


def test_hindsight_answers(hindsight):
    tell(hindsight, event("I work at Brindle."))
    assert hindsight.answer(QUESTION) == "A scripted answer."


def test_hindsight_with_no_chat_model_says_so(engine_environment, model, proxy, tmp_path):
    place = engine_environment("hindsight"), tmp_path, model.url
    with (
        servers.hindsight(*place, chat=False, variables=proxy.variables) as url,
        open_engine("hindsight", {"url": url}) as adapter,
    ):
        assert "without extraction" in adapter.metadata()["mode"]
        with pytest.raises(Unsupported):
            adapter.answer(QUESTION)
