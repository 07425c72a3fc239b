"""Calling models: through the cache, under the run's limits, and metered."""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar
from uuid import uuid4

from pytest_memeval.files import cache_folder
from pytest_memeval.models.access import access_of, address_of
from pytest_memeval.models.bill import Bill
from pytest_memeval.models.cache import Cache, cache_key
from pytest_memeval.models.endpoint import BadReply, Endpoint, ModelError, on_wasted
from pytest_memeval.models.meter import Meter, Use
from pytest_memeval.models.prices import cost_of, require_price
from pytest_memeval.models.reasoning import without_reasoning
from pytest_memeval.models.replies import text_of, vectors_of
from pytest_memeval.models.slots import Slots
from pytest_memeval.models.threads import map_threads
from pytest_memeval.models.truncation import check_whole
from pytest_memeval.models.usage import Tokens, tokens_of
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import ModelSettings, ModelsSettings
from pytest_memeval.text import BYTES_PER_TOKEN, count_tokens, encodable

__all__ = ["Meter", "Model", "ModelError", "Models"]

T = TypeVar("T")
R = TypeVar("R")
Messages = Sequence[Mapping[str, str]]
# The gateway keeps its own recordings, so it only reads the cache.
Caching = Literal["use", "read", "none"]

_TEXTS_PER_EMBEDDING_CALL = 64
# OpenAI takes 300,000 tokens a request, and no token is shorter than a byte.
_BYTES_PER_EMBEDDING_CALL = 290_000
# A call that is made only for its count. Some servers refuse a lower limit.
_SHORTEST_REPLY = 16
_OLLAMA_CONTEXT = 4096


class Models:
    """What a process's calls share. All that have the same `folder` share the limits too."""

    def __init__(
        self,
        settings: ModelsSettings,
        folder: Path,
        max_cost: float,
        *,
        replies: Path | None = None,
        offline: bool = False,
        take: int = 0,
    ) -> None:
        self.settings = settings
        self.max_cost = max_cost
        self.bill = Bill(folder)
        self.slots = Slots(folder / "models", settings.concurrency)
        self.offline = offline
        # A confirming play calls anew, and keeps its replies apart.
        self.take = take
        caches = settings.cache or offline
        self.cache = Cache((replies or cache_folder()) / "replies") if caches else None
        self._endpoints: dict[str, Endpoint] = {}
        self._asking: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
        self._lock = threading.Lock()

    @classmethod
    def for_run(cls, settings: Settings, folder: Path, take: int = 0) -> "Models":
        """A reader's and a judge's replies go with the engine's recordings, to be replayed too."""
        return cls(
            settings.models,
            folder,
            settings.max_cost,
            replies=settings.gateway.folder,
            offline=settings.replay == "only",
            take=take,
        )

    def open(
        self,
        model: ModelSettings,
        *,
        role: str,
        meter: Meter,
        arm: str = "sut",
        run: int = 1,
        cache: Caching = "use",
    ) -> "Model":
        """Cheap. Each `run` has cached replies of its own, so that repeats stay repeats."""
        return Model(self, model, meter, role, arm, run, cache, self._endpoint(model))

    def _endpoint(self, model: ModelSettings) -> Endpoint | None:
        if self.offline:
            return None
        access = access_of(model)
        key = cache_key(model.model_dump(), access.url, access.headers)
        with self._lock:
            if key not in self._endpoints:
                self._endpoints[key] = Endpoint(model)
                weakref.finalize(self, self._endpoints[key].close)
        return self._endpoints[key]

    def check(self, model: ModelSettings, input_tokens: int) -> None:
        """Raise CostLimit unless a call fits the limit, or InputError if its price is needed."""
        least = cost_of(model, self.settings.prices, input_tokens, 1)
        if least is None:
            require_price(model, self.settings.prices, self.max_cost)
        elif least:
            self.bill.check(least, self.max_cost)

    def charge(self, model: ModelSettings, tokens: Tokens, *, role: str, arm: str = "sut") -> Use:
        """Put one answered call on the run's bill."""
        use = Use(
            arm=arm,
            role=role,
            model=model.model,
            calls=1,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cost=cost_of(model, self.settings.prices, *astuple(tokens)),
        )
        self.bill.add(use)
        return use

    def map(self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """`work` on each item, concurrently. The first exception stops the rest."""
        return map_threads(work, items, self.settings.concurrency)

    @contextmanager
    def alone(self, key: str) -> Iterator[None]:
        """Equal requests take turns, so that the second finds the first's reply in the cache."""
        with self._lock:
            turn = self._asking.setdefault(key, threading.Semaphore()) if self.cache else None
        with turn or nullcontext():
            yield


@dataclass(frozen=True)
class Model:
    """One model in one role. Its calls raise ModelError, and StopRun at the cost limit."""

    _models: Models
    settings: ModelSettings
    _meter: Meter
    _role: str
    _arm: str
    _run: int
    _caching: Caching
    _online: Endpoint | None

    @property
    def _endpoint(self) -> Endpoint:
        if self._online is None:
            raise ModelError(
                "has no recorded reply to this prompt. To record one, run once without "
                "--memeval-replay=only."
            )
        return self._online

    def chat(self, prompt: str | Messages) -> str:
        return self.ask(prompt, str)

    def ask(self, prompt: str | Messages, parse: Callable[[str], T], vote: int = 0) -> T:
        """The reply as `parse` reads it. Its ValueError is a ModelError, and is not cached.

        Each `vote` on the same prompt is a call of its own.
        """
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        body = {
            "model": self.settings.model,
            "messages": [{**m, "content": encodable(m["content"])} for m in messages],
            **self.settings.extra_body,
        }
        if self.settings.temperature != "default":
            body["temperature"] = self.settings.temperature
        limit = self.settings.max_output_tokens
        key = cache_key(address_of(self.settings), body, limit, self._run, vote)
        if take := self._models.take:
            key = cache_key(key, take)
        sent = "\n".join(message["content"] for message in messages)
        with self._naming_errors(), self._models.alone(key):
            if text := self._cached_text(key, sent):
                with suppress(ValueError):
                    value = parse(text)
                    self._count_hits(1)
                    return value
            size = count_tokens(sent)
            reply, read = self._call(lambda: self._endpoint.chat(body), size)
            if reply.get("usage"):
                check_whole(sent, read, lambda: self._recount(body, size))
            text = text_of(reply, sent)
            try:
                value = parse(text)
            except ValueError as error:
                raise BadReply(f"gave a reply that cannot be read: {error}") from None
            self._keep(key, {"version": 2, "text": text})
            return value

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One vector per text. Each is cached alone, for all runs."""
        body = {"model": self.settings.model, **self.settings.extra_body}
        keys = {text: cache_key(address_of(self.settings), body, text) for text in texts}
        vectors = {text: self._cached(key) for text, key in keys.items()}
        missing = [text for text, vector in vectors.items() if not isinstance(vector, list)]
        self._count_hits(len(keys) - len(missing))

        def fetch(batch: list[str]) -> None:
            request = {**body, "input": [encodable(text) for text in batch]}
            size = sum(map(count_tokens, batch))
            reply, _ = self._call(lambda: self._endpoint.post("/embeddings", request), size)
            for text, vector in zip(batch, vectors_of(reply, len(batch)), strict=True):
                vectors[text] = vector
                self._keep(keys[text], vector)

        with self._naming_errors():
            self._models.map(fetch, _batches(missing))
        return [vectors[text] for text in texts]

    def _call(self, send: Callable[[], dict[str, Any]], size: int) -> tuple[dict[str, Any], Tokens]:
        def charge(reply: dict[str, Any]) -> Tokens:
            tokens = tokens_of(reply, size)
            self._meter.add(
                self._models.charge(self.settings, tokens, role=self._role, arm=self._arm)
            )
            return tokens

        wasted: list[dict[str, Any]] = []
        with self._models.slots.hold():
            if self._online:
                self._models.check(self.settings, size)
            listening = on_wasted.set(wasted.append)
            try:
                reply = send()
            finally:
                on_wasted.reset(listening)
                for failed in wasted:
                    charge(failed)
            # Before the reply is read: a truncated or refused one is billed like any other.
            return reply, charge(reply)

    def _recount(self, body: dict[str, Any], size: int) -> Tokens:
        first, *rest = body["messages"]
        fresh = {**first, "content": f"{uuid4()}\n{first['content']}"}
        again = {**body, "messages": [fresh, *rest]}
        return self._call(lambda: self._endpoint.chat(again, _SHORTEST_REPLY), size)[1]

    def _cached_text(self, key: str, prompt: str) -> str:
        entry = self._cached(key)
        if isinstance(entry, dict):
            text = entry.get("text")
            return without_reasoning(text, prompt) if isinstance(text, str) else ""
        # Version 1 is the bare text. It may hold reasoning, or answer a prompt that was cut.
        plain_http = address_of(self.settings).startswith("http://")
        if not isinstance(entry, str) or (plain_http and count_tokens(prompt) > _OLLAMA_CONTEXT):
            return ""
        return without_reasoning(entry, prompt)

    def _cached(self, key: str) -> Any:
        cache = self._models.cache
        fresh = self._caching == "none" or (self._models.take and self._online)
        return cache.get(key) if cache and not fresh else None

    def _keep(self, key: str, value: object) -> None:
        if self._models.cache and self._caching == "use":
            self._models.cache.put(key, value)

    def _count_hits(self, hits: int) -> None:
        name = self.settings.model
        self._meter.add(Use(arm=self._arm, role=self._role, model=name, cache_hits=hits))

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            kind = BadReply if isinstance(error, BadReply) else ModelError
            raise kind(f"The {self._role} model {self.settings.model!r} {error}") from None


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    held = 0
    for text in texts:
        size = count_tokens(text) * BYTES_PER_TOKEN
        full = len(batch) == _TEXTS_PER_EMBEDDING_CALL or held + size > _BYTES_PER_EMBEDDING_CALL
        if batch and full:
            yield batch
            batch, held = [], 0
        batch.append(text)
        held += size
    if batch:
        yield batch
