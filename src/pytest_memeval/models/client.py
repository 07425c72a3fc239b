"""Calling models: through the cache, under the run's limits, and metered."""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pytest_memeval.files import cache_folder
from pytest_memeval.models.bill import Bill
from pytest_memeval.models.cache import Cache, cache_key
from pytest_memeval.models.endpoint import Endpoint, ModelError, address_of, key_of
from pytest_memeval.models.meter import Meter, Use
from pytest_memeval.models.prices import cost_of
from pytest_memeval.models.replies import text_of, tokens_of, vectors_of
from pytest_memeval.models.settings import ModelSettings, ModelsSettings
from pytest_memeval.models.slots import Slots
from pytest_memeval.models.threads import map_threads
from pytest_memeval.text import count_tokens, encodable

__all__ = ["Meter", "Model", "ModelError", "Models"]

T = TypeVar("T")
R = TypeVar("R")
Messages = Sequence[Mapping[str, str]]

_TEXTS_PER_EMBEDDING_CALL = 64


class Models:
    """What a process's calls share. All that have the same `folder` share the limits too."""

    def __init__(self, settings: ModelsSettings, folder: Path, max_cost: float) -> None:
        self.settings = settings
        self.max_cost = max_cost
        self.bill = Bill(folder)
        self.slots = Slots(folder / "models", settings.concurrency)
        self.cache = Cache(cache_folder() / "replies") if settings.cache else None
        self._endpoints: dict[str, Endpoint] = {}
        self._asking: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()
        self._lock = threading.Lock()

    def open(
        self, model: ModelSettings, *, role: str, meter: Meter, arm: str = "sut", run: int = 1
    ) -> "Model":
        """Cheap. Each `run` has cached replies of its own, so that repeats stay repeats."""
        key = cache_key(model.model_dump(), key_of(model))
        with self._lock:
            if key not in self._endpoints:
                self._endpoints[key] = Endpoint(model)
                weakref.finalize(self, self._endpoints[key].close)
        return Model(self, self._endpoints[key], model, meter, role, arm, run)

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
    _endpoint: Endpoint
    settings: ModelSettings
    _meter: Meter
    _role: str
    _arm: str
    _run: int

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
        with self._naming_errors(), self._models.alone(key):
            if isinstance(text := self._cached(key), str):
                with suppress(ValueError):
                    value = parse(text)
                    self._count(cache_hits=1)
                    return value
            size = sum(count_tokens(message["content"]) for message in messages)
            text = text_of(self._call(lambda: self._endpoint.chat(body), size))
            try:
                value = parse(text)
            except ValueError as error:
                raise ModelError(f"gave a reply that cannot be read: {error}") from None
            self._keep(key, text)
            return value

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One vector per text. Each is cached alone, for all runs."""
        body = {"model": self.settings.model, **self.settings.extra_body}
        keys = {text: cache_key(address_of(self.settings), body, text) for text in texts}
        vectors = {text: self._cached(key) for text, key in keys.items()}
        missing = [text for text, vector in vectors.items() if not isinstance(vector, list)]
        self._count(cache_hits=len(keys) - len(missing))

        def fetch(start: int) -> None:
            batch = missing[start : start + _TEXTS_PER_EMBEDDING_CALL]
            request = {**body, "input": [encodable(text) for text in batch]}
            size = sum(map(count_tokens, batch))
            reply = self._call(lambda: self._endpoint.post("/embeddings", request), size)
            for text, vector in zip(batch, vectors_of(reply, len(batch)), strict=True):
                vectors[text] = vector
                self._keep(keys[text], vector)

        with self._naming_errors():
            self._models.map(fetch, range(0, len(missing), _TEXTS_PER_EMBEDDING_CALL))
        return [vectors[text] for text in texts]

    def _call(self, send: Callable[[], dict[str, Any]], size: int) -> dict[str, Any]:
        prices, bill = self._models.settings.prices, self._models.bill
        least = cost_of(self.settings, prices, size, 1)
        with self._models.slots.hold():
            if least:
                bill.check(least, self._models.max_cost)
            reply = send()
            # Before the reply is read: a truncated or refused one is billed like any other.
            used_in, used_out = tokens_of(reply, size)
            cost = None if least is None else cost_of(self.settings, prices, used_in, used_out)
            bill.add(self._count(calls=1, input_tokens=used_in, output_tokens=used_out, cost=cost))
        return reply

    def _cached(self, key: str) -> Any:
        return self._models.cache.get(key) if self._models.cache else None

    def _keep(self, key: str, value: object) -> None:
        if self._models.cache:
            self._models.cache.put(key, value)

    def _count(self, **amounts: Any) -> Use:
        use = Use(arm=self._arm, role=self._role, model=self.settings.model, **amounts)
        self._meter.add(use)
        return use

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except ModelError as error:
            raise ModelError(f"The {self._role} model {self.settings.model!r} {error}") from None
