"""One model's endpoint, through the `openai` client: keys, retries and outages."""

import json
import os
import threading
import time
from base64 import b64encode
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pytest_memeval.errors import InputError
from pytest_memeval.models.settings import ModelSettings
from pytest_memeval.redact import redact, remember_secret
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


class ModelError(Exception):
    """A call failed, or its reply cannot be used. That is an error, and never a score."""


def address_of(model: ModelSettings) -> str:
    """Where calls go, without any login. Empty for the client's own default."""
    url = urlsplit(_url_of(model))
    return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()


def _url_of(model: ModelSettings) -> str:
    return model.base_url or os.environ.get("OPENAI_BASE_URL", "")


def _login_header(model: ModelSettings) -> dict[str, str]:
    """Left in the URL, a password would be in the client's log of every request."""
    url = urlsplit(_url_of(model))
    if url.username is None:
        return {}
    login = b64encode(unquote(f"{url.username}:{url.password or ''}").encode()).decode()
    remember_secret(login)
    return {"Authorization": f"Basic {login}"}


def key_of(model: ModelSettings) -> str:
    """The key to send. OPENAI_API_KEY never goes to another provider's base_url."""
    if model.api_key:
        return model.api_key.get_secret_value()
    if _is_foreign(model):
        return "none"
    if not (key := os.environ.get("OPENAI_API_KEY", "").strip()):
        raise InputError(
            f"The model {model.model!r} has no key. Set OPENAI_API_KEY, or api_key in its table. "
            "For a local server, set base_url."
        )
    remember_secret(key)
    return key


def _is_foreign(model: ModelSettings) -> bool:
    return bool(model.base_url and urlsplit(model.base_url).hostname != "api.openai.com")


class Endpoint:
    def __init__(self, model: ModelSettings) -> None:
        self._model = model
        self._lock = threading.Lock()
        self._client: Any = None
        self._failures = 0
        self._last_failure = (0.0, "")
        # Not every server knows the newer name, and OpenAI's reasoning models refuse the older.
        self._limit_field = "max_tokens" if address_of(model) else "max_completion_tokens"

    def chat(self, body: dict[str, Any]) -> dict[str, Any]:
        field, limit = self._limit_field, self._model.max_output_tokens
        try:
            return self.post("/chat/completions", {field: limit, **body})
        except ModelError as error:
            if field != "max_tokens" or "max_completion_tokens" not in str(error):
                raise
        self._limit_field = "max_completion_tokens"
        return self.chat(body)

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        """The reply's JSON. The client retries, and waits as long as Retry-After says."""
        # Importing it takes over a second, which a run from the cache need not spend.
        import openai

        when, why = self._last_failure
        if self._failures >= OUTAGE_AFTER and time.monotonic() - when < OUTAGE_SECONDS:
            raise ModelError(f"was not called, after {OUTAGE_AFTER} failures in a row: it {why}")
        try:
            text = self._connect().post(path, body=body, cast_to=str)
        except openai.APIStatusError as error:
            status = error.status_code
            said = quoted(_message(error.body))
            why = f"answered HTTP {status}: {said} {_advice(status, said)}".rstrip()
            raise (ModelError(why) if status in _BAD_REQUEST else self._failed(why)) from None
        except openai.APITimeoutError:
            why = f"gave no reply within {self._model.timeout:g} s. Check base_url and timeout."
            raise self._failed(why) from None
        except openai.OpenAIError as error:
            why = f"could not be reached: {quoted(error.__cause__ or error)} Check base_url."
            raise self._failed(why) from None
        except InputError:
            raise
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
                address, _, query = address_of(self._model).partition("?")
                self._client = openai.OpenAI(
                    api_key=key_of(self._model),
                    base_url=address or None,
                    default_query=dict(parse_qsl(query)),
                    timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
                    max_retries=self._model.retries,
                    default_headers=_login_header(self._model),
                )
                if _is_foreign(self._model):
                    # The client takes these from the environment, where they are meant for OpenAI.
                    self._client.organization = self._client.project = None
        return self._client

    def _failed(self, why: str) -> ModelError:
        with self._lock:
            self._failures += 1
            self._last_failure = time.monotonic(), why
        return ModelError(why)


def quoted(text: object) -> str:
    """A server's words, fit for an error."""
    return f'"{one_line(redact(str(text)), 240)}".'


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
    if not isinstance(reply, dict):
        raise ModelError(f"sent something that is not a JSON object: {quoted(text)}")
    if reply.get("error"):
        raise ModelError(f"sent an error: {quoted(_message(reply['error']))}")
    return reply
