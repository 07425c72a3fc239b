"""What the tests of the transports share."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from pytest_memeval import Event, Fact, Query, Request, Scope, evaluate
from tests.paths import ROOT
from tests.plugin.repo import UNUSED_PLUGINS

HERE = Path(__file__).parent
ADAPTERS = HERE / "adapters.py"
MEMEVAL = [sys.executable, "-m", "pytest_memeval"]
PLUGINS_OFF = [f"-pno:{name}" for name in (*UNUSED_PLUGINS, "randomly", "asyncio")]

ADA, BEN = Scope(user="ada"), Scope(user="ben")


def day(number):
    return datetime(2025, 1, number, tzinfo=UTC)


def event(text, id="e1", **fields):
    return Event(**{"id": id, "text": text, "time": day(1), "scope": ADA, **fields})


def fact(value, id="f1", **fields):
    said = {"key": "employer", "value": value, "text": f"My employer is {value}."}
    return Fact(**{"id": id, **said, "time": day(1), "scope": ADA, **fields})


def query(text, **fields):
    return Query(**{"text": text, "scope": ADA, "now": day(20), **fields})


def request(**fields):
    return Request(**{"scope": ADA, "now": day(20), **fields})


def stdio(*words):
    return "stdio:" + shlex.join(map(str, words))


def b2_engine(folder, *fault):
    """A plain `b2` engine, which keeps its log and its process ids in `folder`."""
    return stdio(sys.executable, "-S", HERE / "b2_engine.py", folder, *fault)


def node_example():
    if not shutil.which("node"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Node is not installed")
    return ["node", str(ROOT / "examples/node/engine.js")]


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def conformance(adapter, pause=0.001, **settings):
    """CASE::PROBE -> its result."""
    report = evaluate(adapter, "conformance", suites={"conformance": {"pause": pause}}, **settings)
    return {probe.id.removeprefix("conformance::"): probe for probe in report.probes}


def with_outcome(results, *outcomes):
    return {name for name, result in results.items() if result.outcome in outcomes}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


def is_running(pid):
    try:
        os.kill(pid, 0)
        # An orphan stays a zombie in a container whose first process reaps none.
        stat = Path(f"/proc/{pid}/stat")
        return sys.platform != "linux" or stat.read_text().rpartition(") ")[2][0] != "Z"
    except (ProcessLookupError, FileNotFoundError):
        return False


def assert_all_end(pids):
    assert pids
    wait_until(lambda: not any(map(is_running, pids)))


@contextmanager
def listening(command, **options):
    """Starts a server that prints its URL. Gives the URL and the process."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            line = next(line for line in process.stdout if "http://" in line)
            yield line[line.index("http://") :].strip(), process
        finally:
            process.kill()


def served(name, *arguments, port=0, **options):
    command = [*MEMEVAL, "serve", f"{ADAPTERS}:{name}", "--http", str(port), *arguments]
    return listening(command, **options)


@contextmanager
def closed_port():
    """A URL whose port is ours, and takes no connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@contextmanager
def stub(respond):
    """Serves `respond(handler, message)`, which gives (status, body, *headers), or None to drop."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if reply := respond(self, json.loads(sent) if sent else None):
                status, body, *headers = reply
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for header in (*headers, ("Content-Length", len(body))):
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        # A client may well hang up on a reply that is late or too large.
        server.handle_error = lambda *_: None
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def run_pytest(pytester, *arguments, python=sys.executable):
    """Runs our items alone, in a process of their own. Gives the result and each outcome."""
    report = pytester.path / "report.json"
    report.unlink(missing_ok=True)
    ours = ["memeval", f"--memeval-report={report}", *PLUGINS_OFF]
    result = pytester.run(python, "-m", "pytest", *ours, *arguments, timeout=900)
    probes = json.loads(report.read_text())["probes"] if report.exists() else []
    return result, {probe["id"]: probe["outcome"] for probe in probes}
