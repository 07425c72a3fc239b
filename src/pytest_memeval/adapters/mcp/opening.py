"""Opening `mcp`. Whatever is wrong with the server or the mapping is one error, before any case."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Any

from pytest_memeval.adapters.engines.mapping import new_prefix
from pytest_memeval.adapters.engines.packages import import_for
from pytest_memeval.adapters.mcp.adapter import McpAdapter
from pytest_memeval.adapters.mcp.description import filters_scopes
from pytest_memeval.adapters.mcp.settings import (
    PLACEHOLDERS,
    STORE,
    Address,
    Call,
    Options,
    read_options,
)
from pytest_memeval.adapters.mcp.tools import Tools
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.adapters.wire.web import refuse_workers
from pytest_memeval.errors import EngineError, InputError, suggest
from pytest_memeval.redact import redact
from pytest_memeval.text import one_line, printable


@contextmanager
def open_mcp(request: EngineRequest) -> Iterator[object]:
    import_for("mcp", "mcp")
    options = read_options(request.options)
    own_store = options.has_scratch_store or options.way_to_reset == "restart"
    if not own_store and (not options.ingest.is_scoped or filters_scopes(options)):
        refuse_workers("The MCP server has one store and no scopes of its own")
    with reaching(options):
        tools = Tools(options, request.scratch)
    with closing(tools):
        for name, call in options.calls():
            if problem := _misfit(call, tools.connection.tools):
                raise InputError(printable(f"settings table [engines.mcp.{name}]: {problem}"))
        with reaching(options, "does not answer as [engines.mcp] says"):
            _check_first_reply(options, tools)
        yield McpAdapter(options, tools, [name for name in PLACEHOLDERS if name in request.options])


@contextmanager
def reaching(address: Address, problem: str | None = None) -> Iterator[None]:
    try:
        yield
    except EngineError as error:
        key = "command" if address.command else "url"
        server = f"`{address.command}`" if address.command else f"at {address.url}"
        problem = problem or f"cannot be reached. Check `{key}` under [engines.mcp]"
        raise InputError(printable(redact(f"The MCP server {server} {problem}. {error}"))) from None


def _misfit(call: Call, tools: Mapping[str, Any]) -> str | None:
    if call.tool not in tools:
        return f"the server has no tool {call.tool!r}. {suggest(call.tool, tools)}"
    schema = tools[call.tool].get("inputSchema", {})
    takes = schema.get("properties")
    # Most servers ignore an unknown argument, so a misspelt scope would be scored as a leak.
    if isinstance(takes, Mapping) and schema.get("additionalProperties", False) is False:
        for name in sorted(call.arguments.keys() - takes.keys()):
            advice = suggest(name, takes) if takes else "It takes none."
            return f"the tool {call.tool} has no argument {name!r}. {advice}"
    for name in schema.get("required") or ():
        if name not in call.arguments:
            return f"the tool {call.tool} needs the argument {name!r}. Add it to `arguments`."
    return None


def _check_first_reply(options: Options, tools: Tools) -> None:
    """Nothing has been stored, so a read shows what an empty reply looks like, or other data."""
    name = new_prefix() + "nobody"
    values = {"text": "memory", "top_k": 1, "page": 1, "offset": 0, "workspace": "default"}
    values |= {"scope": name, "user": name, "now": datetime.now(UTC).isoformat()}
    for table, call in (("query", options.query), ("export", options.export)):
        found = tools.read(call, values) if call else []
        if call is None or not found:
            continue
        shown = one_line(redact(found[0].text), 80)
        is_prose = not (call.items or call.pattern) and len(found) == 1
        advice = (
            f" If its reply, {shown!r}, means that nothing was found, set `empty` under "
            f"[engines.mcp.{table}] to how that starts."
        )
        # A server may put a note of its own in a new store.
        is_new = options.has_scratch_store and any(tools.store.iterdir())
        if is_prose or not (options.ingest.is_scoped or is_new):
            raise InputError(
                f"The MCP server returns memories before any was stored.{advice * is_prose} "
                "If they are real, they would get into scores and reports: give the server an "
                f"empty store, such as the folder {STORE} in `command` or `env`."
            )
