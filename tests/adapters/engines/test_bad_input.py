"""What a user is told when an engine is missing, down or set up wrongly. Needs no real engine."""

import json
import sys
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.adapters.engines.server import Server, ServerError, ServerOptions
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.errors import InputError
from tests.adapters.engines.memobase_fake import FakeMemobase
from tests.adapters.engines.servers import refusing_port

SERVERS = ["hindsight", "everos", "memobase"]
PACKAGES = ["mem0", "memos", "hotmemory", "langgraph", "a_mem", "memoryos"]
SECRET = "tr0ub4dor-and-3"


@contextmanager
def serving(*replies):
    """Gives each (status, body, headers) in turn, and then the last for good."""
    waiting = list(replies)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.calls += 1
            status, body, *headers = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_PUT = do_DELETE = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.url = 0, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def refusal(engine, time_limit=None, **options):
    with pytest.raises(InputError) as caught, open_engine(engine, options, time_limit):
        pass
    return str(caught.value)


@pytest.mark.parametrize("engine", PACKAGES)
def test_a_missing_package_names_the_install_command(engine, monkeypatch):
    monkeypatch.setitem(sys.modules, BUILTIN_ENGINES[engine].module, None)
    assert f"pip install {BUILTIN_ENGINES[engine].packages}" in refusal(engine)


@pytest.mark.parametrize("engine", SERVERS)
def test_a_server_that_is_down(engine):
    with refusing_port() as port:
        message = refusal(engine, url=f"http://kit:{SECRET}@127.0.0.1:{port}")
    assert f"cannot be reached. Start it, or check `url` under [engines.{engine}]" in message
    assert SECRET not in message


@pytest.mark.parametrize("engine", SERVERS)
def test_a_server_that_never_replies(engine):
    with ThreadingHTTPServer(("127.0.0.1", 0), None) as silent:
        message = refusal(engine, 0.1, url=f"http://127.0.0.1:{silent.server_port}")
    assert "cannot be reached" in message
    assert "Timeout" in message


@pytest.mark.parametrize("engine", SERVERS)
def test_a_refused_key_is_not_repeated(engine):
    with serving((401, f"No such key: {SECRET}")) as server:
        message = refusal(engine, url=server.url, api_key=f" {SECRET}\n")
    assert f"refused the key. Check `api_key` under [engines.{engine}]" in message
    assert SECRET not in message


@pytest.mark.parametrize("engine", SERVERS)
@pytest.mark.parametrize(
    "reply",
    [(200, "<html>"), (200, "{}"), (200, "[]"), (200, "null"), (200, "[" * 10**5), (404, "")],
    ids=["html", "object", "list", "null", "nested", "404"],
)
def test_some_other_program_at_the_url(engine, reply):
    with serving(reply) as server:
        assert f"Check `url` under [engines.{engine}]" in refusal(engine, url=server.url)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "url: Field required"),
        ({"url": "localhost:8888"}, "url: must be a URL such as"),
        ({"url": "http://127.0.0.1:99999"}, "url: must be a URL such as"),
        ({"url": f"http://127.0.0.1:1/?token={SECRET}"}, "A key goes in `api_key`"),
        ({"url": "http://127.0.0.1:1", "api_key": f"{SECRET}é"}, "api_key: holds a character"),
        ({"url": "http://127.0.0.1:1", "apikey": SECRET}, "Did you mean 'api_key'?"),
    ],
)
def test_bad_settings(options, message):
    given = refusal("hindsight", **options)
    assert given.startswith("settings table [engines.hindsight]: ")
    assert message in given
    assert SECRET not in given


def call(server):
    with closing(Server("engine", ServerOptions(url=server.url))) as client:
        return client.call("POST", "/write", {})


def test_a_call_that_was_turned_away_is_sent_again():
    busy = 503, "At capacity", ("Retry-After", "0")
    with serving(busy, busy, (200, '"stored"')) as server:
        assert call(server) == "stored"
    with serving(busy) as server, pytest.raises(ServerError, match="HTTP 503: At capacity"):
        call(server)
    assert server.calls == 4


@pytest.mark.parametrize("reply", [(500, "", ("Retry-After", "0")), (503, "")])
def test_a_call_that_may_have_been_stored_is_not(reply):
    with serving(reply) as server, pytest.raises(ServerError):
        call(server)
    assert server.calls == 1


def test_loopback_is_reached_past_the_proxy(monkeypatch):
    with serving((200, '"proxy"')) as proxy, serving((200, '"engine"')) as server:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert call(server) == "engine"


def test_under_pytest_it_is_one_error_before_any_case(pytester):
    with FakeMemobase() as server:
        table = f"[engines.memobase]\nurl = {json.dumps(server.url)}\napi_key = '{SECRET}'"
        pytester.makefile(".toml", memeval=table)
        run = pytester.runpytest_subprocess(
            *("memeval", "-p", "no:randomly", "-p", "no:asyncio", "--memeval-sut=memobase"),
            "--memeval-suite=locomo:smoke",
        )
    output = f"{run.stdout}\n{run.stderr}"
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    assert str(run.stderr).count("refused the key") == 1
    assert "errored" not in output
    assert "Traceback" not in output
    assert SECRET not in output
