"""Real engines, each in its own environment, with a scripted model and no other network."""

import os
import socketserver
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pytest

from pytest_memeval.adapters.opening import open_engine
from tests.adapters.engines import servers
from tests.adapters.engines.memobase_fake import KEY, FakeMemobase
from tests.adapters.engines.remote import open_remote
from tests.adapters.engines.scripted import script
from tests.models.server import ModelServer
from tests.paths import ROOT


class Proxy(socketserver.ThreadingTCPServer):
    """Stands between an engine and every other host. It notes each request, and serves none."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.requests = []
        url = f"http://127.0.0.1:{self.server_address[1]}"
        self.variables = {"http_proxy": url, "https_proxy": url, "no_proxy": "127.0.0.1"}

    def finish_request(self, request, _):
        self.requests.append(request.recv(200))


@pytest.fixture(scope="session")
def proxy():
    with Proxy() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def model():
    with ModelServer(script) as server:
        yield server


@dataclass
class Bench:
    """Opens engines. A server is started at its first use, and kept."""

    environment: object
    model: ModelServer
    proxy: Proxy
    folders: pytest.TempPathFactory
    stack: ExitStack

    def __post_init__(self):
        self._urls = {}

    def options(self, engine, **more):
        if engine in ("hindsight", "memobase"):
            return {"url": self._url(engine), "api_key": KEY, **more}
        if engine == "everos":
            return {"url": self._url(engine), **more}
        roles = {"a_mem": ["llm"], "memoryos": ["llm"], "mem0": ["embedder", "llm"]}
        roles["memos"] = roles["mem0"]
        return {**dict.fromkeys(roles.get(engine, ["embedder"]), self.model.table()), **more}

    def variables(self, engine):
        embeds_locally = engine in ("a_mem", "memoryos")
        return {
            **self.proxy.variables,
            **({"HF_HOME": str(self.environment(engine) / "models")} if embeds_locally else {}),
            "HF_HUB_OFFLINE": "1",
            "MEMEVAL_CACHE_DIR": str(self.folders.mktemp("cache")),
            "PYTHONPATH": os.pathsep.join([str(ROOT / "src"), str(ROOT)]),
        }

    @contextmanager
    def open(self, engine, home=None, variables=None, **more):
        options = self.options(engine, **more)
        if "url" in options:
            opened = open_engine(engine, options)
        else:
            variables = {**self.variables(engine), **(variables or {})}
            home = home or self.folders.mktemp("home")
            opened = open_remote(self.environment(engine), engine, options, home, variables)
        with opened as adapter:
            yield adapter

    def _url(self, engine):
        if engine == "memobase" and engine not in self._urls:
            self._urls[engine] = self.stack.enter_context(FakeMemobase()).url
        if engine not in self._urls:
            place = self.environment(engine), self.folders.mktemp(engine), self.model.url
            more = {"chat": True, "api_key": KEY} if engine == "hindsight" else {}
            server = getattr(servers, engine)(*place, variables=self.proxy.variables, **more)
            self._urls[engine] = self.stack.enter_context(server)
        return self._urls[engine]


@pytest.fixture(scope="session")
def bench(engine_environment, model, proxy, tmp_path_factory):
    with ExitStack() as stack:
        yield Bench(engine_environment, model, proxy, tmp_path_factory, stack)
