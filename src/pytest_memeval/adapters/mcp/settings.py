"""[engines.mcp]: where the server is, and which of its tools does what."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

import httpx
from pydantic import AfterValidator, Field, JsonValue

from pytest_memeval.adapters.engines.server import checked_key
from pytest_memeval.adapters.mcp.presets import PRESETS
from pytest_memeval.adapters.mcp.templates import placeholders
from pytest_memeval.adapters.wire.web import parsed_url
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.redact import is_secret_name, remember_secret
from pytest_memeval.tables import Table, read_table

WHERE = "settings table [engines.mcp]"
STORE = "{store}"

_SCOPE = {"scope", "user", "workspace"}
_TOLD = {"text", "id", "time", "session", "role", "speaker", "source", *_SCOPE}
_ASKED = {"text", "top_k", "now", "as_of", *_SCOPE}
# Each table that maps a tool, and what its arguments may hold.
PLACEHOLDERS = {
    "ingest": _TOLD,
    "query": _ASKED,
    "write": {"key", "value", "kind", "supersedes", "expires", *_TOLD},
    "export": {"page", "offset", "cursor", *_SCOPE},
    "forget": {"id", *_SCOPE},
    "forget_scope": _SCOPE,
    "consolidate": {"now", *_SCOPE},
    "answer": _ASKED,
    "settle": set(),
}


def _checked_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is no regular expression ({error})") from None
    return pattern


def _checked_url(url: str) -> str:
    parsed: httpx.URL = parsed_url(url.strip())
    if parsed.userinfo:
        remember_secret(parsed.password)
        raise ValueError("must hold no password. A key goes in `api_key` or `headers`")
    for name, value in parsed.params.multi_items():
        if is_secret_name(name):
            remember_secret(value)
    return str(parsed)


Pattern = Annotated[str, AfterValidator(_checked_pattern)]
Secret = Annotated[str, AfterValidator(checked_key)]


class Call(Table):
    tool: str
    arguments: dict[str, JsonValue] = {}
    # How a reply starts that means "there is no such thing".
    empty: Pattern | None = None

    @property
    def names(self) -> set[str]:
        return placeholders(self.arguments)

    @property
    def is_scoped(self) -> bool:
        return "scope" in self.names or {"user", "workspace"} <= self.names


class Store(Call):
    # The server's id of what was stored: a field of a JSON reply, or the group `id` of `pattern`.
    id: str | None = None
    pattern: Pattern | None = None
    refused: Pattern | None = None

    @property
    def gives_id(self) -> bool:
        return bool(self.id or self.pattern)


class Read(Call):
    # In a JSON reply: where the list is, and the fields of each item.
    items: str | None = None
    text: str = "text"
    id: str | None = None
    score: str | None = None
    time: str | None = None
    scope: str | None = None
    # In prose: what comes before the items, and an item, with groups named like the fields.
    after: str | None = None
    pattern: Pattern | None = None

    def has(self, field: str) -> bool:
        if self.pattern:
            return field in re.compile(self.pattern).groupindex
        return getattr(self, field) is not None


class Search(Read):
    by_word: bool = False


class Listing(Read):
    cursor: str | None = None


class Address(Table):
    command: str | None = None
    env: dict[str, str] = {}
    url: Annotated[str, AfterValidator(_checked_url)] | None = None
    api_key: Secret | None = None
    headers: dict[str, Secret] = {}
    start_timeout: float = Field(120, gt=0)

    @property
    def has_scratch_store(self) -> bool:
        return bool(self.command) and any(
            STORE in t for t in [self.command or "", *self.env.values()]
        )


class Options(Address):
    preset: str | None = None
    ingest: Store
    query: Search
    write: Store | None = None
    export: Listing | None = None
    forget: Call | None = None
    forget_scope: Call | None = None
    consolidate: Call | None = None
    answer: Read | None = None
    settle: Call | None = None
    # How a failure starts, where the server does not set `isError`.
    error: Pattern | None = None
    reset: Literal["restart", "forget", "scopes"] | None = None
    concurrent: bool = True

    def calls(self) -> Iterator[tuple[str, Call]]:
        return ((name, call) for name in PLACEHOLDERS if (call := getattr(self, name)))

    @property
    def way_to_reset(self) -> str | None:
        ways = {
            "restart": self.has_scratch_store,
            "forget": self.forget or self.forget_scope,
            "scopes": self.ingest.is_scoped,
        }
        return self.reset or next((way for way, is_open in ways.items() if is_open), None)


def read_address(values: Mapping[str, Any]) -> Address:
    """Where the server is, even if the table has no mapping yet."""
    own = {key: value for key, value in _with_preset(values).items() if key in Address.model_fields}
    address = read_table(Address, own, WHERE)
    if bool(address.command) == bool(address.url):
        raise InputError(f"{WHERE}: give either `command`, which starts the server, or its `url`.")
    for key in ("api_key", "headers") if address.command else ("env",):
        if key in values:
            raise InputError(
                f"{WHERE}: `{key}` goes with `{'url' if address.command else 'command'}`."
            )
    return address


def read_options(values: Mapping[str, Any]) -> Options:
    for key in values.keys() - Options.model_fields.keys():
        raise InputError(f"{WHERE}: unknown key {key!r}. {suggest(key, Options.model_fields)}")
    read_address(values)
    merged = _with_preset(values)
    if not {"ingest", "query"} <= merged.keys():
        raise InputError(
            f"{WHERE}: give a `preset` ({', '.join(PRESETS)}), or the tables `ingest` and `query`. "
            "`memeval init --mcp` lists the server's tools and drafts them."
        )
    write, ingest = merged.get("write"), merged["ingest"]
    if isinstance(write, Mapping) and isinstance(ingest, Mapping) and "tool" not in write:
        merged["write"] = _merged(ingest, write)
    options = read_table(Options, merged, WHERE)
    for name, call in options.calls():
        if problem := next(_faults_of_call(name, call, options), None):
            raise InputError(f"settings table [engines.mcp.{name}]: {problem}")
    if problem := _fault_of_reset(options):
        raise InputError(f"{WHERE}: {problem}")
    return options


def _with_preset(values: Mapping[str, Any]) -> dict[str, Any]:
    name = values.get("preset")
    if name is not None and str(name) not in PRESETS:
        raise InputError(f"{WHERE}: unknown preset {name!r}. {suggest(str(name), PRESETS)}")
    merged = _merged(PRESETS[name].settings if name else {}, values)
    # `export = false` takes a table of the preset away.
    return {k: v for k, v in merged.items() if not (k in PLACEHOLDERS and v is False)}


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        old = under.get(key)
        both = isinstance(old, Mapping) and isinstance(value, Mapping)
        same_tool = both and value.get("tool", under[key].get("tool")) == under[key].get("tool")
        merged[key] = _merged(under[key], value) if same_tool else value
    return merged


def _faults_of_call(name: str, call: Call, options: Options) -> Iterator[str]:
    known = PLACEHOLDERS[name]
    used = call.names | placeholders(getattr(call, "after", None))
    for unknown in sorted(used - known):
        yield f"{{{unknown}}} has no value here. " + (suggest(unknown, known) if known else "")
    if name in ("ingest", "query", "answer") and "text" not in call.names:
        yield "no argument holds {text}."
    if name == "write" and not call.names & {"text", "value"}:
        yield "no argument holds {text} or {value}."
    yield from _faults_of_scope(name, call, options)
    if isinstance(call, Store | Read) and call.pattern:
        group = "id" if isinstance(call, Store) else "text"
        if group not in re.compile(call.pattern).groupindex:
            yield f"`pattern` needs a group (?P<{group}>...)."
    if isinstance(call, Listing) and ("cursor" in call.names) != bool(call.cursor):
        yield "{cursor} and the key `cursor`, which names the reply's field for it, go together."
    if name == "forget" and "id" not in call.names:
        yield "no argument holds {id}, so the call could erase what this run did not store."
    if name == "forget" or (isinstance(call, Read) and call.has("id")):
        for store in filter(None, [options.ingest, options.write]):
            if not store.gives_id and "id" not in store.names:
                yield (
                    f"it needs ids, and {store.tool} is given none and gives none. Put {{id}} in "
                    "its arguments, or set its `id` to the reply's field that has the server's own."
                )


def _faults_of_scope(name: str, call: Call, options: Options) -> Iterator[str]:
    if call.names & _SCOPE and not call.is_scoped:
        yield "{user} and {workspace} go together. For a server with one name, use {scope}."
    elif not options.ingest.is_scoped:
        if call.is_scoped or name == "forget_scope":
            yield "it needs scopes, so an argument of `ingest` must hold {scope}."
    elif not call.is_scoped:
        if isinstance(call, Read) and not call.has("scope"):
            yield "`ingest` has scopes, so put {scope} in an argument, or name the field `scope`."
        harmless = name == "consolidate" and options.has_scratch_store
        if name in ("write", "forget_scope", "consolidate") and not harmless:
            yield "no argument holds {scope}, so the call could change what this run did not store."


def _fault_of_reset(options: Options) -> str | None:
    way = options.way_to_reset
    if way is None:
        return (
            "nothing would empty the memory between cases. Point the server at a scratch store, "
            f"with {STORE} in `command` or `env`; or map `forget`; or put {{scope}} in the "
            'arguments. If it keeps nothing on disk, set reset = "restart".'
        )
    needs = {
        "restart": (options.command, "`command`"),
        "forget": (options.forget or options.forget_scope, "the table `forget`"),
        "scopes": (options.ingest.is_scoped, "{scope} in the arguments of `ingest`"),
    }
    return None if needs[way][0] else f'reset = "{way}" needs {needs[way][1]}.'
