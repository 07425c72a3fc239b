from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from pytest_memeval.models.client import Models
from pytest_memeval.models.gateway import request as requests
from pytest_memeval.models.gateway.gateway import Gateway
from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.settings.gateway import GatewaySettings
from pytest_memeval.settings.models import ModelsSettings
from tests.models.gateway.upstream import KEY, Upstream


@pytest.fixture
def upstream():
    with Upstream() as server:
        yield server


@pytest.fixture(scope="session")
def http():
    with httpx.Client(trust_env=False, verify=False) as client:
        yield client


class Door:
    """One run's gateway, with a case in play."""

    def __init__(self, gateway, tab, http):
        self.gateway, self.tab, self._http = gateway, tab, http

    def post(self, path, **body):
        headers = {"Authorization": f"Bearer {self.gateway.api_key}"}
        url = f"{self.gateway.base_url}{path}"
        return self._http.post(url, json={"model": "m", **body}, headers=headers)

    def ask(self, prompt, **more):
        return self.post(
            "/chat/completions", messages=[{"role": "user", "content": prompt}], **more
        )

    def say(self, prompt, **more):
        reply = self.ask(prompt, **more)
        assert reply.status_code == 200, reply.text
        return reply.json()["choices"][0]["message"]["content"]

    def embed(self, texts):
        return [row["embedding"] for row in self.post("/embeddings", input=texts).json()["data"]]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "recordings"


@pytest.fixture
def run(upstream, folder, tmp_path_factory, http):
    """Starts a run. One that only replays knows no server and no key."""
    with ExitStack() as stack:

        def start(replay="auto", tab=None, max_cost=50, prices=None, **more):
            live = {} if replay == "only" else {"base_url": upstream.url, "api_key": KEY}
            settings = GatewaySettings(**{"folder": folder, **live, **more})
            own = tmp_path_factory.mktemp("run")
            prices = {"m": {"input": 1000, "output": 2000}} if prices is None else prices
            models = Models(ModelsSettings(prices=prices), own, max_cost)
            gateway = Gateway(settings, replay, lambda: models, own.name)
            stack.callback(gateway.close)
            return Door(gateway, stack.enter_context(gateway.on(tab or Tab("case"))), http)

        yield start


@pytest.fixture
def at(monkeypatch):
    """Sets the gateway's clock."""

    @contextmanager
    def clock(now):
        class Fixed(datetime):
            @classmethod
            def now(cls, tz=None):
                return now

        with monkeypatch.context() as patch:
            patch.setattr(requests, "datetime", Fixed)
            yield now

    clock.first = datetime(2031, 1, 30, 23, 50, 7, 123456, UTC)
    clock.later = clock.first + timedelta(days=33, hours=10, minutes=3)
    return clock
