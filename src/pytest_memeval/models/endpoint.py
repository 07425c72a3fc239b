"""One model's endpoint, through the `openai` client: retries and outages."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any
from urllib.parse import parse_qsl

from pytest_memeval.clock import ticks
from pytest_memeval.models.access import NO_KEY, access_of, custom_headers, is_openai
from pytest_memeval.models.failures import error_in, status_of
from pytest_memeval.redact import redact
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.text import one_line

# After this many calls in a row have used up their retries, calls fail at once for a while.
# Otherwise a dead server would be waited on for each of thousands of questions.
OUTAGE_AFTER = 8
OUTAGE_SECONDS = 30
_CONNECT_SECONDS = 10

# These say something about one request, such as its length, and nothing about the server.
_BAD_REQUEST = (400, 413, 422)
_ADVICE = {
    401: "Check api_key.",
    403: "Check api_key.",
    404: "Check model and base_url, which usually ends in /v1.",
    429: "Lower concurrency under [models].",
}

# Is given each reply that failed after the server had counted tokens for it.
on_wasted: ContextVar[Callable[[dict[str, Any]], object] | None] = ContextVar(
    "wasted", default=None
)


class ModelError(Exception):
    """A call failed, or its reply cannot be used. That is an error, and never a score."""


class BadReply(ModelError):
    """The server works, but this request or its reply is of no use. Others may still succeed."""


class Endpoint:
    def __init__(self, model: ModelSettings) -> None:
        self._model = model
        self._access = access_of(model)
        self._lock = threading.Lock()
        self._client: Any = None
        self._failures = 0
        self._last_failure = (0.0, "")
        # Not every server knows the newer name, and OpenAI's reasoning models refuse the older.
        self._limit_field = "max_completion_tokens" if is_openai(self._access.url) else "max_tokens"

    def chat(self, body: dict[str, Any], limit: int | None = None) -> dict[str, Any]:
        field, limit = self._limit_field, limit or self._model.max_output_tokens
        try:
            return self.post("/chat/completions", {field: limit, **body})
        except ModelError as error:
            if field != "max_tokens" or "max_completion_tokens" not in str(error):
                raise
        self._limit_field = "max_completion_tokens"
        return self.chat(body, limit)

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        """The reply's JSON. The client retries, and waits as long as Retry-After says."""
        # Importing it takes over a second, which a run from the cache need not spend.
        import openai

        when, why = self._last_failure
        if self._failures >= OUTAGE_AFTER and ticks() - when < OUTAGE_SECONDS:
            raise ModelError(f"was not called, after {OUTAGE_AFTER} failures in a row: it {why}")
        try:
            text = self._connect().post(path, body=body, cast_to=str)
        except openai.APIStatusError as error:
            status = error.status_code
            said = quoted(_message(error_in(error.body) or error.body))
            why = f"answered HTTP {status}: {said} {_advice(status, said)}".rstrip()
            raise (BadReply(why) if status in _BAD_REQUEST else self._failed(why)) from None
        except openai.APITimeoutError:
            why = f"gave no reply within {self._model.timeout:g} s. Check base_url and timeout."
            raise self._failed(why) from None
        except openai.OpenAIError as error:
            why = f"could not be reached: {quoted(error.__cause__ or error)} Check base_url."
            raise self._failed(why) from None
        except Exception as error:
            # The client wraps only what goes wrong in transit, and not a bad proxy or certificate.
            why = f"could not be called: {quoted(f'{type(error).__name__}: {error}')}"
            raise self._failed(why) from None
        self._failures = 0
        return _json_object(text)

    def close(self) -> None:
        if self._client is not None:
            self._client.close()

    def _connect(self) -> Any:
        import openai

        with self._lock:
            if self._client is None:
                timeout = self._model.timeout
                address, _, query = self._access.url.partition("?")
                # The client would take these from the environment, whatever the host.
                ambient = ["OpenAI-Organization", "OpenAI-Project", *custom_headers()]
                headers: dict[str, Any] = dict.fromkeys(ambient, openai.Omit())
                self._client = openai.OpenAI(
                    api_key=self._access.key or NO_KEY,
                    base_url=address,
                    default_query=dict(parse_qsl(query)),
                    timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
                    max_retries=self._model.retries,
                    default_headers=headers | self._access.headers,
                    http_client=openai.DefaultHttpxClient(event_hooks={"response": [_true_status]}),
                )
        return self._client

    def _failed(self, why: str) -> ModelError:
        with self._lock:
            self._failures += 1
            self._last_failure = ticks(), why
        return ModelError(why)


def quoted(text: object) -> str:
    """A server's words, fit for an error."""
    return f'"{one_line(redact(str(text)), 240)}".'


def _true_status(response: Any) -> None:
    """Give an error inside an HTTP 200 its own status, so that it is retried like any other."""
    if response.status_code != 200:
        return
    body = response.read()
    # OpenRouter sends white space while it waits, and at times nothing more.
    if body.isspace():
        response.status_code = 502
    with suppress(ValueError, RecursionError):
        # Most replies need not be parsed twice.
        reply = json.loads(body) if b"error" in body or b"insufficient" in body else None
        if error := error_in(reply):
            response.status_code = status_of(error) or 200
            if isinstance(reply, dict) and reply.get("usage") and (bill := on_wasted.get()):
                bill(reply)


def _advice(status: int, said: str) -> str:
    if status in _BAD_REQUEST and "temperature" in said:
        return 'Set temperature = "default" in its table.'
    # OpenAI also answers 429 when the credit has run out, and no wait helps with that.
    return "" if "quota" in said else _ADVICE.get(status, "")


def _message(body: object) -> object:
    return body.get("message", body) if isinstance(body, dict) else body or ""


def _json_object(text: str) -> dict[str, Any]:
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        reply = None
    if error := error_in(reply):
        raise ModelError(f"sent an error: {quoted(_message(error))}")
    if not isinstance(reply, dict):
        raise ModelError(f"sent something that is not a JSON object: {quoted(text)}")
    return reply
