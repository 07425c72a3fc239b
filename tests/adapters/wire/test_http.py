"""The HTTP client, against servers that are down, refuse it or misbehave."""

import gzip
import json
import logging
import threading
from base64 import b64encode

import pytest

from pytest_memeval import Evidence, InputError, Refused, Unsupported
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.errors import EngineError
from tests.adapters.wire.support import ADA, closed_port, conformance, event, query, stub

KEY = "http-test-0123456789"


def engine(on_query=None, heard=None, **offer):
    """A server that speaks the extension. `on_query(message)` gives its reply to a query."""

    def respond(handler, message):
        if heard is not None:
            heard.append((handler.headers, message))
        if message["op"] == "hello":
            return 200, {"op": "hello_ack", "ok": True, "memeval": {"version": 1, **offer}}
        if message["op"] == "memeval.query":
            return on_query(message)
        return 200, {"ok": True}

    return stub(lambda handler, message: respond(handler, message) if message else (404, b""))


def failure(code):
    return {"ok": False, "error": {"code": code, "message": "because"}}


def test_a_server_that_is_down():
    with closed_port() as url, pytest.raises(InputError, match=r"cannot be reached.*Start the"):
        conformance(url)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, f"bad key {KEY}".encode()), r"refused the key \(HTTP 401\).*\[engines.http\]"),
        ((404, b"<h1>Not\nFound</h1>"), r"(?s)HTTP 404: `<h1>Not Found</h1>`.*Check the path"),
        ((500, f"oops {KEY}".encode()), r"HTTP 500: `oops \[redacted\]`"),
        ((307, b"", ("Location", "/memeval/")), "HTTP 307: `moved to /memeval/`"),
        ((200, b"<html>"), r"(?s)not JSON: `<html>`.*needs an adapter"),
        ((200, {"status": "up"}), "no reply"),
        ((200, {"op": "hello_ack", "ok": True}), "without `memeval`, which HTTP needs"),
        ((200, {"ok": True, "memeval": {"version": 2, "methods": 1}}), "version 2 of the"),
        ((200, {"ok": True, "memeval": {"version": 1, "features": ["scope"]}}), "mean 'scopes'"),
        ((503, failure("warming_up")), "refused `hello`: because"),
        (None, "broke off its reply"),
    ],
)
def test_a_bad_handshake_is_a_usage_error(reply, message):
    with stub(lambda *_: reply) as url, pytest.raises(InputError, match=message) as raised:
        conformance(url, engines={"http": {"api_key": KEY}})
    assert KEY not in str(raised.value)


def test_a_server_that_never_says_hello():
    done = threading.Event()
    with stub(lambda *_: done.wait() and None) as url:
        with pytest.raises(InputError, match=r"within 0.2 s.*`start_timeout`"):
            conformance(url, engines={"http": {"start_timeout": 0.2}})
        done.set()


@pytest.mark.parametrize("url", ["http://", "http://127.0.0.1:port", "http://127.0.0.1:99999"])
def test_a_bad_url(url):
    with pytest.raises(InputError, match="is not a URL such as"):
        conformance(url)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((502, b"Bad Gateway"), "`memeval.query` with HTTP 502: `Bad Gateway`"),
        ((429, b"slow down"), "HTTP 429"),
        ((204, b""), "not JSON"),
        ((200, {"ok": True}), "`result` is missing or null, where it must be a list"),
        ((200, {"ok": True, "id": 999, "result": []}), "the reply to another `id`"),
        (
            (200, {"ok": True, "result": ["a", {"text": "b", "source_ids": [7]}]}),
            r"`result\[1\].source_ids\[0\]` is a whole number, where it must be a string",
        ),
        ((200, b"not gzip", ("Content-Encoding", "gzip")), "broke off its reply"),
        (None, "broke off its reply"),
    ],
)
def test_after_a_fault_the_next_case_is_a_new_client(reply, message):
    heard = []
    with engine(lambda _: reply, heard) as url, open_engine(url) as adapter:
        adapter.ingest([event("one")])
        with pytest.raises(EngineError, match=message):
            adapter.query(query("one"))
        adapter.reset()
    ops = [sent["op"].removeprefix("memeval.") for _, sent in heard]
    assert ops == ["hello", "ingest", "query", "shutdown", "hello", "reset", "shutdown"]
    assert heard[0][1]["client"] != heard[5][1]["client"]
    assert heard[5][1]["scopes"] == [{"user": ADA.user, "workspace": ADA.workspace}]


def test_a_reply_past_the_limit():
    with (
        engine(lambda _: (200, b" " * 65 * 2**20)) as url,
        open_engine(url) as adapter,
        pytest.raises(EngineError, match="limit of 64 MiB"),
    ):
        adapter.query(query("one"))


@pytest.mark.parametrize("status", [200, 422])
@pytest.mark.parametrize(
    ("code", "kind"),
    [("unsupported_capability", Unsupported), ("refused", Refused), ("other", EngineError)],
)
def test_a_failure_means_the_same_under_any_status(status, code, kind):
    with (
        engine(lambda _: (status, failure(code))) as url,
        open_engine(url) as adapter,
        pytest.raises(kind, match="because"),
    ):
        adapter.query(query("one"))


def test_a_compressed_reply_with_a_bom_and_nulls():
    result = ["é", {"text": "b", "source_ids": None, "score": 1, "extra": 0}]
    body = json.dumps({"ok": True, "result": result}, ensure_ascii=False).encode("utf-8-sig")
    reply = 200, gzip.compress(body), ("Content-Encoding", "gzip")
    with engine(lambda _: reply) as url, open_engine(url) as adapter:
        assert adapter.query(query("one")) == ["é", Evidence("b", score=1.0)]


def test_the_key_is_sent_and_a_proxy_is_not_used_for_loopback(monkeypatch):
    heard = []
    with closed_port() as proxy, engine(heard=heard) as url:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy)
        with open_engine(url, {"api_key": f"{KEY}\n"}):
            assert heard[0][0]["Authorization"] == f"Bearer {KEY}"


def test_a_password_in_the_url_is_sent_and_not_logged(caplog):
    heard = []
    caplog.set_level(logging.INFO)
    with engine(heard=heard) as url, open_engine(url.replace("//", "//ada:s3cret@")):
        assert heard[0][0]["Authorization"] == f"Basic {b64encode(b'ada:s3cret').decode()}"
    assert "HTTP Request" in caplog.text
    assert "s3cret" not in caplog.text


def test_a_missing_certificate_file(monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    with closed_port() as url, pytest.raises(InputError, match=r"SSL_CERT_FILE|be reached"):
        conformance(url.replace("http", "https"))


def test_workers_need_a_parallel_server(monkeypatch):
    monkeypatch.setenv("PYTEST_XDIST_WORKER_COUNT", "2")
    with engine(parallel=True) as url, open_engine(url) as adapter:
        adapter.reset()
    with engine() as url, pytest.raises(InputError, match=r"not `parallel`.*Run without -n"):
        conformance(url)
