"""The gateway of one process. Every run has one, so nothing is loaded until an engine uses it."""

from __future__ import annotations

import os
import threading
from base64 import b32encode
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.redact import remember_secret
from pytest_memeval.settings.gateway import GatewaySettings, Replay

if TYPE_CHECKING:
    from pytest_memeval.models.client import Models
    from pytest_memeval.models.gateway.exchange import Answer, Call, Upstream
    from pytest_memeval.models.gateway.relay import Relay
    from pytest_memeval.models.gateway.server import Server
    from pytest_memeval.settings.model import Settings
    from pytest_memeval.settings.models import ModelSettings

# Tells a child that its calls are recorded here already.
BEHIND_GATEWAY = "MEMEVAL_BEHIND_GATEWAY"

_STRICT: tuple[Replay, ...] = ("only", "off")
_open: WeakSet[Gateway] = WeakSet()
_in_hand: list[Gateway] = []


class Gateway:
    """A server on loopback for an engine's model calls. It counts, records and replays them."""

    def __init__(
        self, settings: GatewaySettings, replay: Replay, models: Callable[[], Models], run_id: str
    ) -> None:
        self.api_key = f"memeval-{b32encode(os.urandom(20)).decode()}"
        self.replay = replay
        # The models that built-in engines name in their own tables.
        self.configured: list[ModelSettings] = []
        self._models = models
        self._settings = settings
        self._run_id = run_id or os.urandom(8).hex()
        # Calls between cases, such as a fixture's, belong to no case and to no order.
        self._tabs = [Tab(is_case=False)]
        # Name -> where its chat and its embeddings go.
        self._routes: dict[str, tuple[Upstream, Upstream]] = {}
        self._lock = threading.RLock()
        self._relays: dict[Replay, Relay] = {}
        self._server: Server | None = None
        self._closing = ExitStack()
        _open.add(self)

    @classmethod
    def for_run(cls, settings: Settings, folder: Path, run_id: str | None = None) -> Gateway:
        """`folder` is the run's own, in which its workers share the cost limit."""

        @cache
        def models() -> Models:
            from pytest_memeval.models.client import Models

            return Models.for_run(settings, folder)

        return cls(
            settings.gateway, replay_of(settings), models, folder.name if run_id is None else run_id
        )

    def __repr__(self) -> str:
        return f"<Gateway {self._server.url if self._server else 'not started'}>"

    @property
    def base_url(self) -> str:
        """For OpenAI's client and for Anthropic's."""
        self.start()
        return f"{self._url()}/v1"

    @property
    def env(self) -> dict[str, str]:
        """The environment variables that send another process's calls here."""
        direct = ",".join(
            filter(None, [os.getenv("no_proxy") or os.getenv("NO_PROXY"), "127.0.0.1"])
        )
        return {
            **dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_BASE"), self.base_url),
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"), self._url()),
            **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY"), self.api_key),
            **dict.fromkeys(("no_proxy", "NO_PROXY"), direct),
            BEHIND_GATEWAY: "1",
        }

    @property
    def tab(self) -> Tab:
        return self._tabs[-1]

    def models(self) -> Models:
        """The limits of the run that is playing, which may be an `evaluate()` inside a test."""
        return (self.tab.models or self._models)()

    def start(self) -> None:
        """Begin to take calls for the servers that [gateway] names."""
        with self._lock:
            if "" not in self._routes:
                from pytest_memeval.models.gateway.forwarding import Forwarding

                forwarding = Forwarding(self._settings, self.models)
                self._routes[""] = forwarding, forwarding
                self._closing.callback(forwarding.close)
        self._url()

    @contextmanager
    def on(self, tab: Tab) -> Iterator[Tab]:
        """Calls go on `tab` for a while. It inherits a problem that nobody has yet been told of."""
        if problem := self._tabs[0].take_problem():
            tab.stop(problem)
        self._tabs.append(tab)
        try:
            yield tab
        finally:
            self._tabs.remove(tab)

    def url_for(self, *, chat: Upstream, embeddings: Upstream) -> str:
        """A base URL of its own, for an engine whose models are set elsewhere."""
        with self._lock:
            self._routes[name := f"route-{len(self._routes)}"] = chat, embeddings
        return f"{self._url()}/{name}/v1"

    def answer(self, call: Call, upstream: Upstream) -> Answer:
        tab = self.tab
        # The run that is playing may be stricter than the one that opened the engine.
        replay: Replay = next((m for m in _STRICT if m in (self.replay, tab.replay)), "auto")
        with self._lock:
            if replay not in self._relays:
                from pytest_memeval.models.gateway.recordings import Recordings
                from pytest_memeval.models.gateway.relay import Relay

                recordings = Recordings(self._settings.recordings(), self._run_id)
                self._relays[replay] = Relay(self._settings, replay, recordings, self.models)
        return self._relays[replay].answer(call, upstream, tab)

    def close(self) -> None:
        _open.discard(self)
        self._closing.close()

    @contextmanager
    def in_hand(self) -> Iterator[Gateway]:
        """The gateway of each engine that is opened meanwhile. It is closed afterwards."""
        _in_hand.append(self)
        try:
            yield self
        finally:
            _in_hand.remove(self)
            self.close()

    def _url(self) -> str:
        with self._lock:
            if self._server is None:
                from pytest_memeval.models.access import bypassing
                from pytest_memeval.models.gateway.server import Server

                remember_secret(self.api_key)
                self._server = Server(self.api_key, self._routed, self._turned_away)
                self._closing.callback(self._server.close)
                self._closing.enter_context(bypassing(f"{self._server.url}/v1", self.api_key))
        return self._server.url

    def _turned_away(self, why: str) -> None:
        self.tab.failed("", why)

    def _routed(self, route: str, call: Call) -> Answer:
        from pytest_memeval.models.gateway.exchange import EMBEDDINGS, refusal

        if route not in self._routes:
            return refusal(404, "This gateway has no such route.")
        return self.answer(call, self._routes[route][call.path == EMBEDDINGS])


def replay_of(settings: Settings) -> Replay:
    uncached = not settings.models.cache or os.getenv(BEHIND_GATEWAY)
    return "off" if settings.replay == "auto" and uncached else settings.replay


def current_gateway() -> Gateway | None:
    return _in_hand[-1] if _in_hand else None


@contextmanager
def running_up(tab: Tab) -> Iterator[None]:
    """Every gateway's calls go on `tab`. An engine may have been opened before the run began."""
    with ExitStack() as stack:
        for gateway in list(_open):
            stack.enter_context(gateway.on(tab))
        yield
