"""Where a model's calls go, and which secrets go with them.

A key goes only to the endpoint that it was given with. `api_key` belongs to the endpoint of its own
table. OPENAI_API_KEY belongs, as in the openai package, to OPENAI_BASE_URL, or else to OpenAI.
"""

import os
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit

from pytest_memeval.errors import InputError
from pytest_memeval.redact import redact, remember_secret
from pytest_memeval.settings.models import ModelSettings

OPENAI_URL = "https://api.openai.com/v1"
# The openai client does not start without a key, and local servers take any.
NO_KEY = "none"

_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_LOCAL_DOMAINS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
# A gateway's URL or key -> what its variable held before.
_displaced: dict[str, str] = {}


@dataclass(frozen=True)
class Access:
    # Without any login. It may end in a query.
    url: str
    key: str = field(repr=False)
    # All that is secret in a request, Authorization included.
    headers: dict[str, str] = field(repr=False)


def access_to(base_url: str | None, api_key: str | None = None) -> Access:
    """For a table with these two keys. With no key that belongs there, `key` is empty."""
    url = base_url or _environment_url() or OPENAI_URL
    paired = _owner(url) == _owner(_environment_url() or OPENAI_URL)
    key = api_key or (_variable("OPENAI_API_KEY") if paired else "")
    remember_secret(key)
    headers = {"Authorization": f"Bearer {key or NO_KEY}"}
    if is_openai(url):
        headers |= {h: os.environ[v] for h, v in _ACCOUNT_HEADERS.items() if os.environ.get(v)}
    if paired:
        custom = custom_headers()
        headers |= {h: v for h, v in custom.items() if not (api_key and h == "Authorization")}
    parts = urlsplit(url)
    if parts.username is not None:
        # Left in the URL, a password would be in the client's log of every request.
        login = b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
        remember_secret(login)
        headers["Authorization"] = f"Basic {login}"
    return Access(_without_login(url), key, headers)


def access_of(model: ModelSettings) -> Access:
    """Raises InputError if the model needs a key and has none."""
    access = access_to(model.base_url, model.api_key.get_secret_value() if model.api_key else None)
    if access.key or (model.base_url and not is_openai(model.base_url)):
        return access
    remedy = "Set OPENAI_API_KEY, or api_key in its table. For a local server, set base_url."
    if _variable("OPENAI_API_KEY"):
        remedy = (
            f"OPENAI_API_KEY belongs to OPENAI_BASE_URL, which is {redact(_environment_url())}. "
            "Set api_key in the model's table."
        )
    raise InputError(f"The model {model.model!r} has no key. {remedy}")


def address_of(model: ModelSettings) -> str:
    """Where calls go, without any login. Empty for OpenAI's default, as in the cache's keys."""
    return _without_login(model.base_url or _environment_url())


def custom_headers() -> dict[str, str]:
    """What the openai package would add to every request, whatever its host."""
    lines = (
        line.partition(":") for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    )
    found = {name.strip(): value.strip() for name, colon, value in lines if colon}
    return {"Authorization" if n.lower() == "authorization" else n: v for n, v in found.items()}


def is_openai(url: str) -> bool:
    """Its regional hosts too, such as eu.api.openai.com."""
    parts = urlsplit(url)
    return parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")


def is_local(url: str) -> bool:
    """Whether it names this machine or its private network."""
    host = urlsplit(url).hostname or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return bool(host) and ("." not in host or host.endswith(_LOCAL_DOMAINS))


@contextmanager
def bypassing(url: str, key: str) -> Iterator[None]:
    """A fixture may point the environment at a gateway, which is for the engine alone."""
    _displaced.update({url: _variable("OPENAI_BASE_URL"), key: _variable("OPENAI_API_KEY")})
    try:
        yield
    finally:
        del _displaced[url], _displaced[key]


def _variable(name: str) -> str:
    value = os.environ.get(name, "").strip()
    return _displaced.get(value.rstrip("/"), value)


def _environment_url() -> str:
    url = _variable("OPENAI_BASE_URL")
    try:
        _owner(url)
    except ValueError:
        raise InputError(
            "OPENAI_BASE_URL must be a URL such as http://localhost:8080/v1."
        ) from None
    return url


def _owner(url: str) -> object:
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return "openai" if is_openai(url) else (parts.scheme, parts.hostname, port)


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
