"""Any LangGraph `BaseStore`. Each event is one item, under its own id."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from datetime import UTC, datetime
from itertools import count
from pkgutil import resolve_name
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.engines.mapping import escaped, not_blank
from pytest_memeval.adapters.engines.models import EngineModels
from pytest_memeval.adapters.engines.packages import import_for, version_of
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.contract import Event, Evidence, Fact, Query, Request, Scope
from pytest_memeval.errors import InputError
from pytest_memeval.redact import redact
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table
from pytest_memeval.text import one_line

_WHERE = "settings table [engines.langgraph]"
_PAGE = 1000


class Options(Table):
    embedder: ModelSettings
    # "MODULE:NAME". It is called with `index=`, and gives a store or a context manager of one.
    store: str = "langgraph.store.memory:InMemoryStore"


class LangGraph:
    features = frozenset({"as_of", "scopes", "source_ids"})

    def __init__(
        self, options: Options, models: EngineModels, open_store: Callable[[ExitStack], Any]
    ) -> None:
        self._options = options
        self._models = models
        self._open_store = open_store
        self._stack = ExitStack()
        self._store = open_store(self._stack)
        self._stored: dict[Scope, set[str]] = defaultdict(set)
        # The default store keeps nothing on disk, and does not claim to.
        if "store" in options.model_fields_set:
            self.restart = self._reopen

    def reset(self) -> None:
        for scope, keys in self._stored.items():
            self._delete(scope, sorted(keys))
        self._stored.clear()

    def ingest(self, events: Sequence[Event | Fact]) -> None:
        for event in not_blank(events):
            self._stored[event.scope].add(event.id)
            value = {"text": verbatim(event).text, "time": event.time.timestamp()}
            self._store.put(_namespace(event.scope), event.id, value)

    def write(self, fact: Fact) -> None:
        if fact.supersedes:
            self._delete(fact.scope, [fact.supersedes])
        self.ingest([fact])

    def query(self, query: Query) -> list[Evidence]:
        if not query.text.strip():
            return []
        found = self._store.search(
            _namespace(query.scope),
            query=query.text,
            filter={"time": {"$lte": query.as_of.timestamp()}} if query.as_of else None,
            limit=query.top_k,
        )
        return [_evidence(item) for item in found]

    def forget(self, request: Request) -> None:
        keys = request.source_ids
        if keys is None:
            keys = [item.key for item in self._items(request.scope)]
        self._delete(request.scope, keys)

    def export(self, request: Request) -> list[Evidence]:
        return [_evidence(item) for item in self._items(request.scope)]

    def usage(self) -> dict[str, float]:
        return self._models.usage()

    def metadata(self) -> dict[str, object]:
        return {
            "name": "langgraph",
            "version": version_of("langgraph", "langgraph-checkpoint"),
            "mode": f"{type(self._store).__name__}; each event is one item",
            "settings": {**self._models.names(), "store": self._options.store},
            "emulated": [
                "As-of queries: a filter on the event's time, which the adapter keeps in the item.",
                "Superseding a fact: the adapter deletes its item and puts the new one.",
            ],
            "left_out": [
                "Expiry: a store's `ttl` runs on the wall clock.",
                "Extraction: a store keeps what it is given.",
            ],
        }

    def close(self) -> None:
        self._stack.close()

    def _reopen(self) -> None:
        self.close()
        self._store = self._open_store(self._stack)

    def _delete(self, scope: Scope, keys: Sequence[str]) -> None:
        for key in keys:
            self._store.delete(_namespace(scope), key)

    def _items(self, scope: Scope) -> Iterator[Any]:
        for offset in count(0, _PAGE):
            page = self._store.search(_namespace(scope), limit=_PAGE, offset=offset)
            yield from page
            if len(page) < _PAGE:
                return


def _namespace(scope: Scope) -> tuple[str, ...]:
    return "memeval", escaped(scope.user, r"\."), escaped(scope.workspace, r"\.")


def _evidence(item: Any) -> Evidence:
    time = datetime.fromtimestamp(item.value["time"], UTC)
    return Evidence(item.value["text"], source_ids=(item.key,), score=item.score, time=time)


@contextmanager
def open_langgraph(request: EngineRequest) -> Iterator[object]:
    base = import_for("langgraph", "langgraph.store.base")
    options = read_table(Options, request.options, _WHERE)
    models = EngineModels(request, embedder=options.embedder)
    where = f"{_WHERE}: store: {options.store}"

    def open_store(stack: ExitStack) -> Any:
        index = {"dims": models.dimensions, "embed": models.embed, "fields": ["text"]}
        try:
            store = resolve_name(options.store)(index=index)
            if isinstance(store, AbstractContextManager):
                store = stack.enter_context(store)
        except Exception as error:
            reason = one_line(redact(f"{type(error).__name__}: {error}"), 300)
            raise InputError(
                f"{where} could not be called with `index=` ({reason}). "
                "Give MODULE:NAME, in a module that Python can import."
            ) from None
        if not isinstance(store, base.BaseStore):
            raise InputError(f"{where} gave a {type(store).__name__}, which is no BaseStore.")
        if not getattr(store, "index_config", True):
            raise InputError(
                f"{where} gave a store with no index, which would ignore every query. "
                "Pass `index` on to the store."
            )
        return store

    with closing(LangGraph(options, models, open_store)) as adapter:
        yield adapter
