"""The model calls of an engine that runs in this process."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.models.client import Meter, Model, ModelError, Models
from pytest_memeval.models.current import current_models
from pytest_memeval.models.endpoint import Endpoint
from pytest_memeval.models.replies import vectors_of
from pytest_memeval.settings.models import ModelSettings

# For the client that an engine builds before the gateway takes its place. It is never called.
NO_KEY = "unused"

_SECONDS_FOR_FIRST_CALL = 60


class Gateway:
    """Takes the place of an engine's OpenAI client, so that its calls go the way of all others:
    cached, counted, and within the run's cost limit. Making one proves that the models answer.
    """

    def __init__(
        self,
        request: EngineRequest,
        *,
        embedder: ModelSettings | None = None,
        llm: ModelSettings | None = None,
    ) -> None:
        self._request = request
        self._settings = {"embedder": embedder, "llm": llm}
        self._meter = Meter()
        self._failure: Exception | None = None
        self.client = SimpleNamespace(
            chat=SimpleNamespace(completions=SimpleNamespace(create=self._completion)),
            embeddings=SimpleNamespace(create=self._embeddings),
        )
        if embedder:
            with self._first_call("embedder", embedder) as endpoint:
                reply = endpoint.post("/embeddings", _body(embedder, input=["ready"]))
                self.dimensions = len(vectors_of(reply, 1)[0])
        if llm:
            with self._first_call("llm", llm) as endpoint:
                endpoint.chat(_body(llm, messages=[{"role": "user", "content": "Say OK."}]))

    def reset(self) -> None:
        """Join the job in hand at the next call."""
        self.__dict__.pop("_job", None)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        vectors: list[list[float]] = self._call("embedder", {}, lambda model: model.embed(texts))
        return vectors

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Raise if a model call fails inside, whatever the engine makes of that.

        Several engines swallow the failure, which would then be scored as a poor memory.
        """
        self._failure = None
        try:
            yield
        finally:
            if self._failure is not None:
                raise self._failure from None

    def names(self) -> dict[str, str]:
        return {role: model.model for role, model in self._settings.items() if model}

    def usage(self) -> dict[str, float]:
        rows = self._meter.rows()
        names = ["calls", "input_tokens", "output_tokens"]
        if all(row["cost"] is not None for row in rows):
            names.append("cost")
        return {name: sum(row[name] for row in rows) for name in names}

    @cached_property
    def _job(self) -> tuple[Models, int]:
        return current_models(self._request.scratch)

    def _embeddings(self, *, input: Sequence[str], **_: object) -> object:
        vectors = enumerate(self.embed(input))
        return SimpleNamespace(data=[SimpleNamespace(index=n, embedding=v) for n, v in vectors])

    def _completion(self, *, messages: Any, **asked: Any) -> object:
        from openai.types.chat import ChatCompletion

        text = self._call("llm", asked, lambda model: model.chat(messages))
        message = {"role": "assistant", "content": text}
        return ChatCompletion.construct(choices=[{"index": 0, "message": message}])

    def _call(self, role: str, asked: dict[str, Any], use: Callable[[Model], Any]) -> Any:
        settings = self._settings[role]
        try:
            if settings is None:
                raise ModelError(f"The engine called a model, but has no {role}.")
            models, run = self._job
            return use(
                models.open(_as_asked(settings, asked), role=role, meter=self._meter, run=run)
            )
        except (ModelError, StopRun) as error:
            self._failure = error if isinstance(error, StopRun) else EngineError(str(error))
            raise self._failure from None

    @contextmanager
    def _first_call(self, role: str, model: ModelSettings) -> Iterator[Endpoint]:
        # Past the cache, which would hide a server that is down.
        limits = {
            "retries": min(model.retries, 1),
            "timeout": min(model.timeout, _SECONDS_FOR_FIRST_CALL),
        }
        try:
            with closing(Endpoint(model.model_copy(update=limits))) as endpoint:
                yield endpoint
        except ModelError as error:
            table = f"[engines.{self._request.name}.{role}]"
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


def _as_asked(settings: ModelSettings, asked: dict[str, Any]) -> ModelSettings:
    """The engine's own choice of sampling, length and format, where the user has made none."""
    if not asked:
        return settings
    own = {
        "temperature": asked.get("temperature", "default"),
        "max_output_tokens": asked.get("max_tokens") or asked.get("max_completion_tokens"),
    }
    update = {k: v for k, v in own.items() if v is not None and k not in settings.model_fields_set}
    extra = {name: asked[name] for name in ("response_format", "top_p") if asked.get(name)}
    return settings.model_copy(update={**update, "extra_body": {**extra, **settings.extra_body}})
