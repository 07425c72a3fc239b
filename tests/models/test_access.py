"""Which host gets which secret. Nothing is sent anywhere but to loopback."""

import json
from contextlib import closing

import pytest

from pytest_memeval.errors import InputError
from pytest_memeval.models.access import access_of, access_to
from pytest_memeval.models.endpoint import Endpoint
from pytest_memeval.settings.models import ModelSettings
from tests.models.server import ModelServer

KEY = "plum-9f27c1d04b6e"
PROXY = "https://proxy.example/v1"


@pytest.fixture(autouse=True)
def _secrets(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "plum-admin")
    monkeypatch.setenv("OPENAI_ORG_ID", "plum-organisation")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "plum-project")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "x-proxy-token: plum-custom")


@pytest.mark.parametrize(
    ("environment", "base_url", "key", "account"),
    [
        (None, None, True, True),
        ("", None, True, True),
        (None, "https://eu.api.openai.com/v1", True, True),
        ("https://us.api.openai.com/v1", "https://API.openai.com/v1", True, True),
        (None, "http://api.openai.com/v1", False, False),
        (None, "https://api.openai.com.example/v1", False, False),
        (None, "https://notapi.openai.com/v1", False, False),
        (None, "https://api.openai.com@other.example/v1", False, False),
        (None, PROXY, False, False),
        (PROXY, None, True, False),
        (PROXY, "https://proxy.example:443/v2", True, False),
        (PROXY, "https://proxy.example:8443/v1", False, False),
        (PROXY, "https://api.openai.com/v1", False, True),
    ],
)
def test_the_rule(monkeypatch, environment, base_url, key, account):
    if environment is not None:
        monkeypatch.setenv("OPENAI_BASE_URL", environment)
    sent = json.dumps(access_to(base_url).headers)
    assert (KEY in sent, "plum-custom" in sent) == (key, key)
    assert ("plum-organisation" in sent, "plum-project" in sent) == (account, account)


def test_another_hosts_key_is_not_offered_to_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", PROXY)
    with pytest.raises(InputError, match="belongs to OPENAI_BASE_URL"):
        access_of(ModelSettings(model="gpt-4o", base_url="https://api.openai.com/v1"))


def headers_sent(server, **table):
    with closing(Endpoint(ModelSettings(model="scripted", **table))) as endpoint:
        endpoint.chat({"model": "scripted", "messages": []})
    return {name: value for name, value in server.requests[-1].headers.items() if "plum" in value}


def test_the_client_sends_nothing_but_what_the_rule_allows(monkeypatch):
    with ModelServer() as paired, ModelServer() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", paired.url)
        expected = {"authorization": f"Bearer {KEY}", "x-proxy-token": "plum-custom"}
        assert headers_sent(paired) == expected
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "x-token: plum-1\nauthorization: plum-2")
        assert headers_sent(other, base_url=other.url) == {}
        own = headers_sent(other, base_url=other.url, api_key="plum-own")
        assert own == {"authorization": "Bearer plum-own"}
