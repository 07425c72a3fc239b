"""A blocking client of an MCP server. The SDK runs on a thread of its own."""

import os
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import anyio
import httpx
from anyio.from_thread import start_blocking_portal

from pytest_memeval.adapters.catalog import find_program
from pytest_memeval.adapters.engines.packages import import_for
from pytest_memeval.adapters.mcp.settings import STORE, Address
from pytest_memeval.adapters.wire.protocol import is_loopback
from pytest_memeval.adapters.wire.stdio import split_command
from pytest_memeval.errors import EngineError
from pytest_memeval.redact import redact
from pytest_memeval.text import one_line, printable

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_CLOSE = 10
_SECONDS_TO_GATHER = 0.05
_STDERR_BYTES = 1500
_MOST_PAGES_OF_TOOLS = 100


@dataclass(frozen=True)
class Reply:
    is_error: bool
    blocks: list[str]
    structured: Any

    @property
    def text(self) -> str:
        return "\n".join(self.blocks)


class Connection:
    """Calls may come from several threads at once. After a failure, `is_sound` is false."""

    def __init__(self, address: Address, store: Path, folder: Path) -> None:
        self._sdk = import_for("mcp", "mcp")
        self._address = address
        self._stack = ExitStack()
        self._log = self._stack.enter_context(TemporaryFile("a+b"))  # noqa: SIM115
        self._status: int | None = None
        self._thread = threading.current_thread()
        self._sending_at = 0.0
        self.is_sound = True
        try:
            self._open(self._pipes(store, folder) if address.command else self._http())
        except BaseException:
            self.close()
            raise

    def call(self, tool: str, arguments: dict[str, Any], *, writes: bool = False) -> Reply:
        request = partial(self._session.call_tool, tool, arguments)
        if writes and threading.current_thread() is not self._thread:
            request = partial(self._with_the_others, request)
        result = self._ask(tool, request)
        parts = (block.get("resource", block) for block in result.get("content", ()))
        blocks = [part["text"] for part in parts if "text" in part]
        return Reply(bool(result.get("isError")), blocks, result.get("structuredContent"))

    def close(self) -> None:
        self.is_sound = False
        self._stack.close()

    def _open(self, transport: Any) -> None:
        self._portal = portal = self._stack.enter_context(start_blocking_portal())
        self._stack.callback(portal.call, portal.stop, True)
        opened: Future[Any] = Future()
        closing = portal.call(anyio.Event)

        async def hold() -> None:
            # The SDK's contexts must be left by the task that entered them.
            async with transport as streams, self._sdk.ClientSession(*streams[:2]) as session:
                opened.set_result(session)
                await closing.wait()

        self._holder = portal.start_task_soon(hold)
        self._stack.callback(wait, [self._holder], _SECONDS_TO_CLOSE)
        self._stack.callback(portal.call, closing.set)
        limit = self._address.start_timeout
        self._session = self._await("Starting", opened, limit)
        self.server: dict[str, Any] = self._ask("initialize", self._session.initialize, limit)[
            "serverInfo"
        ]
        self.tools: dict[str, dict[str, Any]] = {}
        page = None
        for _ in range(_MOST_PAGES_OF_TOOLS):
            listed = self._ask("tools/list", partial(self._session.list_tools, params=page), limit)
            self.tools |= {tool["name"]: tool for tool in listed["tools"]}
            if not listed.get("nextCursor"):
                break
            page = self._sdk.types.PaginatedRequestParams(cursor=listed["nextCursor"])

    async def _with_the_others(self, request: Callable[[], Awaitable[Any]]) -> Any:
        """Threads start one by one, so writes that are meant to overlap might not."""
        self._sending_at = anyio.current_time() + _SECONDS_TO_GATHER
        while anyio.current_time() < self._sending_at:
            await anyio.sleep_until(self._sending_at)
        return await request()

    def _ask(
        self, what: str, request: Callable[[], Awaitable[Any]], limit: float | None = None
    ) -> Any:
        """The result as it was on the wire, where SDK 1 and 2 spell the fields alike."""
        result = self._await(what, self._portal.start_task_soon(request), limit)
        return result.model_dump(by_alias=True, exclude_none=True)

    def _await(self, what: str, future: Future[Any], limit: float | None) -> Any:
        try:
            wait([future, self._holder], limit, FIRST_COMPLETED)
            if future.done() and not future.cancelled() and future.exception() is None:
                return future.result()
            raise EngineError(f"{what} {self._failure(future, limit)}{self._stderr()}")
        except BaseException:
            # The player's time limit also ends up here.
            self.is_sound = False
            future.cancel()
            raise

    def _failure(self, future: Future[Any], limit: float | None) -> str:
        if future.done():
            # What broke the transport says more than the call that it cut off.
            wait([self._holder], 0.2)
        ended = (f for f in (self._holder, future) if f.done() and not f.cancelled())
        error = next(filter(None, (f.exception() for f in ended)), None)
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if self._status:
            advice = " Check `api_key` or `headers`." if self._status in (401, 403) else ""
            return f"gave HTTP {self._status}.{advice}"
        if error is not None:
            reason = one_line(redact(f"{type(error).__name__}: {error}"), 300)
            return f"failed: {reason.rstrip(': .')}."
        if future.done() or self._holder.done():
            return "was cut off."
        return f"got no reply within {limit:g} s. If the server needs more, raise `start_timeout`."

    def _stderr(self) -> str:
        # More is read than shown, so that no secret is cut in two before it is masked.
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 4 * _STDERR_BYTES))
        text = redact(self._log.read().decode(errors="replace"))[-_STDERR_BYTES:].strip()
        return f"\nThe end of the server's stderr:\n{printable(text)}" if text else ""

    def _pipes(self, store: Path, folder: Path) -> Any:
        words = split_command(self._address.command or "")
        program, *arguments = (word.replace(STORE, str(store)) for word in words)
        parameters = self._sdk.StdioServerParameters(
            command=program if os.path.dirname(program) else find_program(program) or program,
            args=arguments,
            env={name: text.replace(STORE, str(store)) for name, text in self._address.env.items()},
            cwd=folder,
        )
        return self._sdk.stdio_client(parameters, errlog=self._log)

    @asynccontextmanager
    async def _http(self) -> AsyncIterator[Any]:
        transport = import_for("mcp", "mcp.client.streamable_http")
        # SDK 2 takes a client of httpx2, and SDK 1 one of httpx.
        library = getattr(transport, "httpx2", httpx)
        url, key = self._address.url or "", self._address.api_key

        async def note(response: httpx.Response) -> None:
            if response.request.method == "POST":
                self._status = response.status_code if response.is_error else None

        client = library.AsyncClient(
            headers={
                **({"Authorization": f"Bearer {key}"} if key else {}),
                **self._address.headers,
            },
            timeout=library.Timeout(None, connect=_SECONDS_TO_CONNECT),
            # Servers close an idle connection after as little as 2 s, and a call could cross that.
            limits=library.Limits(keepalive_expiry=1),
            # A proxy that the environment names cannot reach this machine's loopback.
            trust_env=not is_loopback(httpx.URL(url).host),
            event_hooks={"response": [note]},
        )
        async with client, transport.streamable_http_client(url, http_client=client) as streams:
            yield streams
