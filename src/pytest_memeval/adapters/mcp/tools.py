"""A server's tools, called through the mapping."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from pytest_memeval.adapters.mcp.connection import Connection, Reply
from pytest_memeval.adapters.mcp.replies import (
    Id,
    Item,
    Misfit,
    excerpt,
    items_of,
    next_cursor,
    stored_ids,
)
from pytest_memeval.adapters.mcp.settings import Call, Listing, Options, Read, Store
from pytest_memeval.adapters.mcp.templates import filled
from pytest_memeval.contract import Refused
from pytest_memeval.errors import EngineError

Values = Mapping[str, object]


class Tools:
    def __init__(self, options: Options, scratch: Path) -> None:
        self._options = options
        self._scratch = scratch
        # A command's paths start from here, wherever a fixture goes later.
        self._folder = Path.cwd()
        self.store = Path(mkdtemp(dir=scratch))
        self.connection = Connection(options, self.store, self._folder)

    def reconnect(self, *, new_store: bool) -> None:
        self.connection.close()
        if new_store:
            shutil.rmtree(self.store, ignore_errors=True)
            self.store = Path(mkdtemp(dir=self._scratch))
        self.connection = Connection(self._options, self.store, self._folder)

    def close(self) -> None:
        self.connection.close()

    def send(self, call: Call, values: Values) -> Reply | None:
        """None if the server says that there is no such thing."""
        arguments = filled(call.arguments, values)
        reply = self.connection.call(call.tool, arguments, writes=isinstance(call, Store))
        if _starts(reply, call.empty):
            return None
        if isinstance(call, Store) and _starts(reply, call.refused):
            raise Refused(excerpt(reply))
        if reply.is_error or _starts(reply, self._options.error):
            raise EngineError(f"The tool {call.tool} failed: {excerpt(reply)}")
        return reply

    def put(self, call: Store, values: Values) -> list[Id]:
        """The ids by which the server knows what it stored."""
        reply = self.send(call, values)
        if reply is None or not call.gives_id:
            return [] if reply is None else [str(values["id"])]
        with self._reading(call, reply):
            return stored_ids(call, reply)

    def read(self, call: Read, values: Values) -> list[Item]:
        return self._items(call, self.send(call, values), values)

    def read_pages(self, call: Listing, values: Values) -> list[Item]:
        items: list[Item] = []
        pages: list[list[Item]] = []
        cursor = None
        while True:
            place = {"page": len(pages) + 1, "offset": len(items), "cursor": cursor}
            reply = self.send(call, {**values, **place})
            page = self._items(call, reply, values)
            if page and pages[-1:] == [page]:
                raise EngineError(f"The tool {call.tool} gave the same page twice.")
            pages.append(page)
            items += page
            cursor = next_cursor(call.cursor, reply) if call.cursor and reply else None
            if not (cursor if call.cursor else page and call.names & place.keys()):
                return items

    def _items(self, call: Read, reply: Reply | None, values: Values) -> list[Item]:
        if reply is None:
            return []
        with self._reading(call, reply):
            return items_of(call, reply, values)

    @contextmanager
    def _reading(self, call: Call, reply: Reply) -> Iterator[None]:
        try:
            yield
        except Misfit as misfit:
            table = next(name for name, mapped in self._options.calls() if mapped is call)
            raise Misfit(
                f"The reply of {call.tool} does not fit [engines.mcp.{table}]: {misfit}.\n"
                f"It was: {excerpt(reply)}"
            ) from None


def _starts(reply: Reply, pattern: str | None) -> bool:
    return pattern is not None and re.match(pattern, reply.text) is not None
