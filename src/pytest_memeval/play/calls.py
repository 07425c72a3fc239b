"""Calling an adapter's methods, sync or async, against the clock."""

import inspect
import re
import sysconfig
import traceback
from collections.abc import AsyncIterable, Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pytest_memeval.cases.recording import Recording
from pytest_memeval.clock import ticks
from pytest_memeval.contract import Refused, Unsupported
from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.play.evidence import listed
from pytest_memeval.play.stuck import abandon_threads
from pytest_memeval.play.watchdog import TimeLimitReached, Watchdog
from pytest_memeval.redact import redact
from pytest_memeval.text import encodable, one_line, printable, shorten

_OUR_FOLDER = str(Path(__file__).parent.parent)
_MOST_FRAMES = 6
_MOST_MESSAGE_CHARACTERS = 4000

# As `describe_error` words it, here or behind the wire; or a failure that a remote engine reports.
_RAISED = re.compile(
    r"(?:The engine failed at `\w+`: )?\w+\(\) raised (?!Refused|Unsupported)\w+"
    r"|The engine failed at `\w+`"
)

# (engine, method) pairs that this process has called before.
_warm: set[tuple[str, str]] = set()


class Caller:
    """Makes each call, times it, and turns whatever goes wrong into an EngineError."""

    def __init__(
        self, adapter: object, engine: str, recording: Recording, time_limit: float | None
    ) -> None:
        self._adapter = adapter
        self._engine = engine
        self._recording = recording
        self._time_limit = time_limit
        self.watchdog = Watchdog(time_limit)

    def call(self, method: str, *arguments: object) -> object:
        started = ticks()
        reply = self._guarded(method, partial(self._finish, method, *arguments))
        self._note_time(method, ticks() - started)
        return reply

    def call_together(self, calls: Sequence[tuple[str, object]]) -> list[BaseException | None]:
        """Overlap the calls. Gives the Refused or Unsupported that each raised, or None."""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        from pytest_memeval.play.loop import run_async

        threads = ThreadPoolExecutor(len(calls), thread_name_prefix="memeval-call")

        async def one(method: str, argument: object) -> BaseException | None:
            function = getattr(self._adapter, method)
            try:
                if inspect.iscoroutinefunction(function):
                    reply = function(argument)
                else:
                    reply = await asyncio.wrap_future(threads.submit(function, argument))
                if inspect.isawaitable(reply):
                    await reply
            except (Refused, Unsupported) as declined:
                return declined
            return None

        async def all_at_once() -> list[BaseException | None]:
            outcomes = await asyncio.gather(*(one(*call) for call in calls), return_exceptions=True)
            for outcome in outcomes:
                if outcome is not None and not isinstance(outcome, Refused | Unsupported):
                    raise outcome
            return outcomes

        try:
            outcomes: list[BaseException | None] = self._guarded(
                calls[0][0], lambda: run_async(all_at_once(), self._adapter)
            )
        finally:
            threads.shutdown(wait=False)
        return outcomes

    def _finish(self, method: str, *arguments: object) -> object:
        reply = getattr(self._adapter, method)(*arguments)
        if reply is None or isinstance(reply, list):
            return reply
        if inspect.isawaitable(reply) or isinstance(reply, AsyncIterable):
            from pytest_memeval.play.loop import run_async

            awaitable = reply if inspect.isawaitable(reply) else _gathered(reply)
            reply = run_async(awaitable, self._adapter)
        # A generator does its work while it is read, so that belongs to the call.
        return listed(method, reply) if isinstance(reply, Iterator) else reply

    def _guarded(self, method: str, call: Callable[[], Any]) -> Any:
        try:
            return self._in_time(call)
        except (Refused, Unsupported, InputError, StopRun):
            raise
        except KeyboardInterrupt:
            abandon_threads()
            raise
        except EngineError as error:
            raise EngineError(_clean(str(error))) from None
        except TimeLimitReached as error:
            abandon_threads()
            raise EngineError(
                f"{method}() took longer than {self._time_limit:g} s. "
                f"If it needs more, raise --memeval-timeout.\n{_own_frames(error)}".rstrip()
            ) from None
        except BaseException as error:
            raise EngineError(describe_error(f"{method}()", error)) from None

    def _in_time(self, call: Callable[[], Any]) -> Any:
        """An adapter that catches our interruption was late, whatever it then returns or raises."""
        self.watchdog.start()
        try:
            try:
                reply = call()
            finally:
                self.watchdog.stop()
        except EngineError:
            # A transport's own account of the delay says more.
            raise
        except Exception as error:
            if self.watchdog.expired and not isinstance(error, StopRun):
                raise TimeLimitReached().with_traceback(error.__traceback__) from None
            raise
        if self.watchdog.expired:
            raise TimeLimitReached
        return reply

    def _note_time(self, method: str, seconds: float) -> None:
        if (self._engine, method) in _warm:
            self._recording.timings.setdefault(method, []).append(round(seconds, 6))
        else:
            _warm.add((self._engine, method))
            self._recording.cold[method] = round(seconds, 6)


def describe_error(what: str, error: BaseException) -> str:
    """One line that says what happened, then the frames that are not ours."""
    message = _clean(f"{type(error).__name__}: {error}".removesuffix(": "))
    summary = one_line(message, 200)
    rest = "" if summary == message else message
    return "\n".join(filter(None, [f"{what} raised {summary}", _own_frames(error), rest]))


def kind_raised(error: str | None) -> str | None:
    """The call and the exception, if the engine raised. None if it hung or broke the contract."""
    return found[0] if (found := _RAISED.match(error or "")) else None


async def _gathered(items: AsyncIterable[object]) -> list[object]:
    return [item async for item in items]


def _clean(message: str) -> str:
    return printable(encodable(shorten(redact(message), _MOST_MESSAGE_CHARACTERS)))


def _own_frames(error: BaseException) -> str:
    library = Path(sysconfig.get_path("stdlib"))
    plumbing = (_OUR_FOLDER, str(library / "asyncio"), str(library / "concurrent"))
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith(plumbing)
        and not {"_pytest", "pluggy"} & set(Path(frame.filename).parts)
    ]
    if len(frames) > _MOST_FRAMES:
        frames = frames[:2] + frames[2 - _MOST_FRAMES :]
    lines = (
        f"  {frame.filename}:{frame.lineno} in {frame.name}\n    {frame.line}" for frame in frames
    )
    return _clean("\n".join(lines))
