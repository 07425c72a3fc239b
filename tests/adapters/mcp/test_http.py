"""Streamable HTTP and `memeval init --mcp`, against a server built with the official SDK."""

import socket
import threading
import tomllib
from contextlib import contextmanager

import pytest
import uvicorn
from mcp.server import MCPServer
from pydantic import BaseModel

from pytest_memeval import evaluate
from pytest_memeval.adapters.engines.server import wait_until
from pytest_memeval.adapters.mcp.draft import draft
from pytest_memeval.cli.main import main
from pytest_memeval.errors import EngineError
from tests.adapters.engines.said import ask, event, tell, texts
from tests.adapters.engines.servers import refusing_port
from tests.adapters.mcp.support import SCRATCH, opened, refusal

KEY = "tr0ub4dor-and-3"


class Memory(BaseModel):
    memory_id: int
    content: str


def application(memories):
    server = MCPServer("diary", log_level="CRITICAL")

    @server.tool()
    def delete_all_memories() -> str:
        memories.clear()
        return "Gone."

    @server.tool()
    async def remember(content: str, userId: str) -> Memory:
        memory = Memory(memory_id=max(memories, default=0) + 1, content=content)
        memories[memory.memory_id] = userId, memory
        return memory

    @server.tool()
    async def recall(query: str, userId: str, limit: int = 3) -> list[Memory]:
        words = set(query.lower().rstrip("?").split())
        own = [memory for user, memory in memories.values() if user == userId]
        return sorted(own, key=lambda m: -len(words & set(m.content.lower().split())))[:limit]

    @server.tool()
    async def forget_memory(memory_id: int) -> str:
        del memories[memory_id]
        return "Gone."

    inner = server.streamable_http_app()

    async def guarded(scope, receive, send):
        headers = dict(scope.get("headers", ()))
        if scope.get("query_string") == b"locked" and KEY.encode() not in b" ".join(
            headers.values()
        ):
            await send({"type": "http.response.start", "status": 401, "headers": []})
            return await send({"type": "http.response.body", "body": b""})
        return await inner(scope, receive, send)

    return guarded


@contextmanager
def serving(memories, port=0):
    config = uvicorn.Config(
        application(memories), log_level="critical", log_config=None, timeout_graceful_shutdown=0
    )
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", port)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_until(lambda: server.started or not thread.is_alive())
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def memories():
    return {1: ("someone", Memory(memory_id=1, content="Their own."))}


@pytest.fixture(scope="module")
def url(memories):
    with serving(memories) as url:
        yield url


@pytest.fixture
def mapping(url, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["init", "--mcp", url]) == 0
    assert "  recall(query, userId, limit?)\n" in capsys.readouterr().out
    return tomllib.loads((tmp_path / "memeval.toml").read_text())["engines"]["mcp"]


def test_the_draft_conforms_as_it_is_and_leaves_other_data_alone(mapping, memories):
    before = dict(memories)
    assert mapping["forget"] == {"tool": "forget_memory", "arguments": {"memory_id": "{id}"}}
    report = evaluate("mcp", "conformance", engines={"mcp": mapping})
    outcomes = [probe.outcome for probe in report.probes]
    assert set(outcomes) == {"passed", "unsupported"}
    assert outcomes.count("passed") >= 12
    assert memories == before


@pytest.mark.parametrize("key", [{"api_key": KEY}, {"headers": {"X-Key": KEY}}])
def test_a_key(mapping, url, key):
    wrong = refusal(mapping, url=f"{url}?locked", api_key="wrong-key-1234")
    assert "HTTP 401. Check `api_key`" in wrong
    assert "wrong-key" not in wrong
    with opened(mapping, url=f"{url}?locked", **key) as adapter:
        assert ask(adapter, "anything") == []


def test_a_wrong_address(mapping, url):
    assert "HTTP 404" in refusal(mapping, url=f"{url}x")
    with refusing_port() as port:
        message = refusal(mapping, url=f"http://127.0.0.1:{port}/mcp?api_key={KEY}")
    assert "cannot be reached. Check `url`" in message
    assert KEY not in message


def test_a_server_that_goes_away_and_comes_back(mapping):
    kept = {}
    first = serving(kept)
    url = first.__enter__()
    with opened(mapping, url=url) as adapter:
        tell(adapter, event("I work at Brindle."))
        first.__exit__(None, None, None)
        with pytest.raises(EngineError, match="recall"):
            ask(adapter, "work")
        with serving(kept, int(url.split(":")[2].removesuffix("/mcp"))):
            adapter.reset()
            assert kept == {}
            tell(adapter, event("I work at Oxmere."))
            assert texts(ask(adapter, "work")) == "I work at Oxmere."


@pytest.mark.parametrize(
    ("name", "table"),
    [("memeval.toml", "engines.mcp"), ("pyproject.toml", "tool.memeval.engines.mcp")],
)
def test_init_reads_the_server_from_the_settings_and_changes_nothing(
    tmp_path, monkeypatch, capsys, name, table
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(settings := f"[{table}]\ncommand = '''{SCRATCH}'''\n")
    assert main(["init", "--mcp"]) == 0
    assert f'[{table}.ingest]\ntool = "save"' in capsys.readouterr().out
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, settings)]


def test_a_servers_odd_names_stay_names_in_the_draft():
    name = 'save "\n[x]\x7f ${HOME}'
    schema = {"properties": {"text": True}, "required": ["text", "a\nb = 1"]}
    table = tomllib.loads(draft({"url": "u"}, {name: {"inputSchema": schema}}))
    assert table["engines"]["mcp"]["ingest"] == {
        "tool": name.replace("${", "$${"),
        "arguments": {"text": "{text}"},
    }
