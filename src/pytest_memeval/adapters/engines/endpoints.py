"""The embedding and chat models that an engine in this process calls."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock
from types import SimpleNamespace
from typing import Any

from pydantic import Field

from pytest_memeval.adapters.engines.server import ApiKey, Url
from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.redact import redact
from pytest_memeval.tables import Table
from pytest_memeval.text import one_line

_OPENAI_URL = "https://api.openai.com/v1"
_TEXTS_PER_CALL = 64


class Endpoint(Table):
    """A model behind an OpenAI-compatible API."""

    model: str = Field(min_length=1)
    base_url: Url | None = None
    api_key: ApiKey | None = None

    @property
    def url(self) -> str:
        return self.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL

    @property
    def key(self) -> str:
        # OpenAI's key is not sent to a server that the settings name.
        inherited = None if self.base_url else os.environ.get("OPENAI_API_KEY")
        return self.api_key or inherited or "unused"


class Embedder:
    """Turns texts into vectors. Making one proves that the model answers."""

    def __init__(self, endpoint: Endpoint, engine: str) -> None:
        self._model = endpoint.model
        with _first_call(endpoint, f"[engines.{engine}.embedder]") as self.client:
            self.dimensions = len(self(["ready"])[0])

    def __call__(self, texts: Sequence[str]) -> list[list[float]]:
        vectors: list[list[float]] = []
        for start in range(0, len(texts), _TEXTS_PER_CALL):
            batch = list(texts[start : start + _TEXTS_PER_CALL])
            reply = self.client.embeddings.create(model=self._model, input=batch)
            vectors += [item.embedding for item in sorted(reply.data, key=lambda i: i.index)]
        return vectors


class Chat:
    """Takes the place of an engine's own OpenAI client, to count tokens and notice failures.

    Several engines swallow a failed call. That would be scored as a poor memory.
    """

    def __init__(self, endpoint: Endpoint, engine: str) -> None:
        self.client = SimpleNamespace(chat=SimpleNamespace(completions=self))
        self._usage: Counter[str] = Counter(calls=0, input_tokens=0, output_tokens=0)
        self._failure: Exception | None = None
        self._lock = Lock()
        with _first_call(endpoint, f"[engines.{engine}.llm]") as self._real:
            self._real.chat.completions.create(
                model=endpoint.model, messages=[{"role": "user", "content": "Say OK."}]
            )

    def create(self, **arguments: Any) -> Any:
        try:
            reply = self._real.chat.completions.create(**arguments)
        except Exception as error:
            self._failure = error
            raise
        with self._lock:
            self._usage.update(
                calls=1,
                input_tokens=getattr(reply.usage, "prompt_tokens", None) or 0,
                output_tokens=getattr(reply.usage, "completion_tokens", None) or 0,
            )
        return reply

    def usage(self) -> dict[str, int]:
        return dict(self._usage)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Raise if a model call fails inside, whatever the engine makes of that."""
        self._failure = None
        yield
        if self._failure is not None:
            raise EngineError(f"The engine's model call failed: {_describe(self._failure)}")


def chat_if(infer: bool, endpoint: Endpoint | None, engine: str) -> Chat | None:
    """The chat model of an engine that can also run without one."""
    if not infer:
        return None
    if endpoint is None:
        raise InputError(
            f"The engine {engine} extracts memories with a chat model. Set `model` under "
            f"[engines.{engine}.llm], or `infer = false` under [engines.{engine}] to store "
            "events as they are."
        )
    return Chat(endpoint, engine)


@contextmanager
def _first_call(endpoint: Endpoint, table: str) -> Iterator[Any]:
    """Gives a client, and turns a failure of its first use into advice."""
    import openai

    where = f"The model {endpoint.model!r} at {redact(endpoint.url)}"
    if endpoint.url == _OPENAI_URL and endpoint.key == "unused":
        raise InputError(f"{where} needs a key. Set OPENAI_API_KEY, or `api_key` under {table}.")
    try:
        yield openai.OpenAI(base_url=endpoint.url, api_key=endpoint.key)
    except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
        raise InputError(
            f"{where} refused the key (HTTP {error.status_code}). Check `api_key` under {table}."
        ) from None
    except openai.APIConnectionError:
        raise InputError(
            f"{where} cannot be reached. Start its server, or check `base_url` under {table}."
        ) from None
    # The client passes on whatever a server that is no model's sends.
    except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{where} gave no usable reply ({_describe(error)}). "
            f"Check `model` and `base_url` under {table}; the URL usually ends in /v1."
        ) from None


def _describe(error: Exception) -> str:
    return one_line(redact(f"{type(error).__name__}: {error}"), 300)
