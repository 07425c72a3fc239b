"""Each mistake in [engines.mcp] is one message, before any case runs."""

import sys

import pytest

from tests.adapters.mcp.support import FORGET, PLAIN, SCOPED, SERVER, changed, refusal

INGEST, QUERY = PLAIN["ingest"], PLAIN["query"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"command": None}, "give either `command`"),
        ({"url": "http://127.0.0.1/mcp"}, "give either `command`"),
        ({"comand": "x"}, "Did you mean 'command'?"),
        ({"api_key": "x"}, "`api_key` goes with `url`"),
        ({"command": None, "url": "localhost:80"}, "is not a URL"),
        ({"query": None}, "`memeval init --mcp`"),
        ({"preset": "server_memory"}, "Did you mean 'server-memory'?"),
        ({"query": "find"}, "query: Input should be"),
        ({"query": QUERY | {"item": "x"}}, "Did you mean 'items'?"),
        ({"query": changed(QUERY, limit="{topk}")}, "{topk} has no value here. Did you mean"),
        ({"query": changed(QUERY, query="text")}, "no argument holds {text}"),
        ({"query": QUERY | {"pattern": "("}}, "is no regular expression"),
        ({"query": QUERY | {"pattern": "(.*)"}}, "needs a group (?P<text>"),
        ({"ingest": changed(INGEST, user="{user}")}, "use {scope}"),
        ({"ingest": SCOPED["ingest"]}, "[engines.mcp.query]: `ingest` has scopes"),
        ({"query": SCOPED["query"]}, "`ingest` must hold {scope}"),
        ({"ingest": {"tool": "save", "arguments": {"text": "{text}"}}}, "it needs ids"),
        ({"forget": {"tool": "delete_user"}}, "could erase what this run did not store"),
        (SCOPED | {"forget_scope": {"tool": "delete_user"}}, "what this run did not store"),
        ({"command": f"{SERVER} notes.json"}, "nothing would empty the memory"),
        ({"reset": "forget"}, "needs the table `forget`"),
        # These need the server.
        ({"query": QUERY | {"tool": "fnd"}}, "no tool 'fnd'. Did you mean 'find'?"),
        ({"query": changed(QUERY, limt=3)}, "no argument 'limt'. Did you mean 'limit'?"),
        ({"forget": FORGET | {"arguments": {"user": "{id}"}}}, "needs the argument 'id'"),
        ({"query": QUERY | {"items": "hits"}}, "no field 'hits', which `items` names (its fields"),
        ({"query": {"tool": "find", "arguments": {"query": "{text}"}}}, "set `items`"),
        ({"query": {"tool": "find_prose", "arguments": {"query": "{text}"}}}, "set `empty`"),
        ({"command": "no-such-program {store}"}, "cannot be reached. Check `command`"),
        ({"command": "sh -c 'echo Bad flag >&2' {store}"}, "stderr:\nBad flag"),
        ({"command": "sh -c 'cat >/dev/null' {store}", "start_timeout": 0.2}, "`start_timeout`"),
    ],
)
def test_names_the_place_and_the_remedy(more, message):
    assert message in refusal(PLAIN, **more)


def test_without_the_sdk(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert "pytest-memeval[mcp]" in refusal(PLAIN)
