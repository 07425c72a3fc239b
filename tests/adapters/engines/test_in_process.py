"""Settings and stores of the engines that run in the test's process, against the real engines."""

import pytest

from pytest_memeval import Scope
from pytest_memeval.errors import InputError
from tests.adapters.engines.said import JUNE, MARCH, ask, event, fact, request, tell, texts
from tests.adapters.engines.servers import DIMENSIONS, refusing_port
from tests.models.server import ModelServer, Reply

pytestmark = pytest.mark.engine

SECRET = "tr0ub4dor-and-3"


def refusal(bench, engine, **options):
    with pytest.raises(InputError) as caught, bench.open(engine, **options):
        pass
    return str(caught.value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"llm": None}, "Set `model` under [engines.mem0.llm], or `infer = false`"),
        ({"config": {"llm": {}}}, "'llm' is set by the adapter"),
        ({"config": {"vectorstore": {}}}, "Did you mean 'vector_store'?"),
        ({"config": {"vector_store": {"provider": "abacus"}}}, "did not start"),
    ],
)
def test_mem0_with_bad_settings(bench, options, message):
    assert message in refusal(bench, "mem0", **options)


def test_a_model_server_that_is_down(bench):
    with refusing_port() as port:
        embedder = {"model": "m", "base_url": f"http://127.0.0.1:{port}/v1", "retries": 0}
        message = refusal(bench, "hotmemory", embedder=embedder)
    assert "[engines.hotmemory.embedder]: the model 'm' could not be reached" in message


def test_a_model_server_that_refuses_the_key(bench):
    with ModelServer(lambda _: Reply(f"No such key: {SECRET}", status=401)) as server:
        message = refusal(bench, "hotmemory", embedder=server.table(api_key=SECRET))
    assert "Check api_key" in message
    assert SECRET not in message


def test_mem0_resets_only_its_own_users_of_a_given_store(bench, tmp_path):
    store = {"path": str(tmp_path / "store"), "embedding_model_dims": DIMENSIONS}
    options = {"infer": False, "config": {"vector_store": {"provider": "qdrant", "config": store}}}
    ann = Scope(user="ann")
    with bench.open("mem0", **options) as adapter:
        tell(adapter, event("I keep bees.", ann))
    with bench.open("mem0", **options) as adapter:
        tell(adapter, event("I work at Brindle."))
        adapter.reset()
        assert adapter.export(request()) == []
        assert texts(adapter.export(request(ann))) == "I keep bees."


def test_langgraph_takes_any_store_and_resets_only_its_own_items(bench, tmp_path):
    log = tmp_path / "keys"
    options = {
        "store": "tests.adapters.engines.stores:lasting",
        "variables": {"STORE_LOG": str(log)},
    }
    with bench.open("langgraph", **options) as adapter:
        [told] = tell(adapter, event("I work at Brindle."))
        adapter.restart()
        assert texts(ask(adapter, "Where do I work?")) == told.text
        adapter.reset()
    assert log.read_text().splitlines() == [str(["theirs", told.id]), str(["theirs"])]


def test_langgraph_exports_and_forgets_more_than_a_page(bench):
    with bench.open("langgraph") as adapter:
        adapter.ingest([event("Paid.") for _ in range(1001)])
        assert len({item.source_ids for item in adapter.export(request())}) == 1001
        adapter.forget(request())
        assert adapter.export(request()) == []


@pytest.mark.parametrize(
    ("store", "message"),
    [
        ("tests.adapters.engines.stores:unindexed", "no index, which would ignore every query"),
        ("tests.adapters.engines.stores:no_store", "gave a dict, which is no BaseStore"),
        ("no_such_module:store", "No module named 'no_such_module'"),
    ],
)
def test_langgraph_with_a_bad_store(bench, store, message):
    assert message in refusal(bench, "langgraph", store=store)


def test_hotmemory_expires_facts_by_the_simulated_clock(bench):
    with bench.open("hotmemory") as adapter:
        adapter.write(fact("My gate code is 4471.", kind="ephemeral", expires=JUNE))
        assert "4471" in texts(ask(adapter, "What is my gate code?", now=MARCH))
        assert ask(adapter, "What is my gate code?") == []
