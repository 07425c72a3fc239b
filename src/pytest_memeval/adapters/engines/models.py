"""The models of a built-in engine, which it calls through the gateway."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any

from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.errors import InputError
from pytest_memeval.models.endpoint import Endpoint, ModelError
from pytest_memeval.models.gateway.configured import Configured
from pytest_memeval.models.meter import Meter
from pytest_memeval.models.replies import vectors_of
from pytest_memeval.settings.models import ModelSettings

# For the client that an engine builds before it is given the gateway's. It is never called.
NO_KEY = "unused"

_SECONDS_FOR_FIRST_CALL = 60


class EngineModels:
    """Making one proves that the models answer, unless only recordings are to be used."""

    def __init__(
        self,
        request: EngineRequest,
        *,
        embedder: ModelSettings | None = None,
        llm: ModelSettings | None = None,
    ) -> None:
        self._name = request.name
        self._gateway = request.gateway
        self._meter = Meter()
        self._embedder = Configured(self._gateway, "embedder", embedder, self._meter)
        self._llm = Configured(self._gateway, "llm", llm, self._meter)
        live = self._gateway.replay != "only"
        if embedder and live:
            with self._first_call("embedder", embedder) as endpoint:
                reply = endpoint.post("/embeddings", _body(embedder, input=["ready"]))
                vectors_of(reply, 1)
        if llm and live:
            with self._first_call("llm", llm) as endpoint:
                endpoint.chat(_body(llm, messages=[{"role": "user", "content": "Say OK."}]))
        if embedder:
            with self.watched():
                self.dimensions = len(self.embed(["ready"])[0])

    @cached_property
    def client(self) -> Any:
        """OpenAI's own client. Engines build theirs from the environment, and may go elsewhere."""
        import openai

        client = openai.OpenAI(
            base_url=self._gateway.url_for(chat=self._llm, embeddings=self._embedder),
            api_key=self._gateway.api_key,
            # The gateway has the model's own retries and time limit.
            max_retries=0,
            timeout=None,
            default_headers={"x-api-key": self._gateway.api_key},
            http_client=openai.DefaultHttpxClient(trust_env=False),
        )
        weakref.finalize(self, client.close)
        return client

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return self._embedder.embed(texts)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Raise if a model call fails inside, whatever the engine makes of that.

        Several engines swallow the failure, which would then be scored as a poor memory.
        """
        if not self._gateway.tab.is_case:
            self._gateway.tab.take_problem()
        try:
            yield
        finally:
            self._gateway.tab.check()

    def names(self) -> dict[str, str]:
        return {one.role: one.settings.model for one in (self._embedder, self._llm) if one.settings}

    def usage(self) -> dict[str, float]:
        rows = self._meter.rows()
        names = ["calls", "input_tokens", "output_tokens"]
        if all(row["cost"] is not None for row in rows):
            names.append("cost")
        return {name: sum(row[name] for row in rows) for name in names}

    @contextmanager
    def _first_call(self, role: str, model: ModelSettings) -> Iterator[Endpoint]:
        # Past the recordings, which would hide a server that is down.
        limits = {
            "retries": min(model.retries, 1),
            "timeout": min(model.timeout, _SECONDS_FOR_FIRST_CALL),
        }
        try:
            with closing(Endpoint(model.model_copy(update=limits))) as endpoint:
                yield endpoint
        except ModelError as error:
            table = f"[engines.{self._name}.{role}]"
            raise InputError(f"settings table {table}: the model {model.model!r} {error}") from None


def llm_if(infer: bool, llm: ModelSettings | None, engine: str) -> ModelSettings | None:
    """The chat model of an engine that can also run without one."""
    if infer and llm is None:
        raise InputError(
            f"The engine {engine} extracts memories with a chat model. Set `model` under "
            f"[engines.{engine}.llm], or `infer = false` under [engines.{engine}] to store "
            "events as they are."
        )
    return llm if infer else None


def _body(model: ModelSettings, **fields: object) -> dict[str, Any]:
    return {"model": model.model, **fields, **model.extra_body}
