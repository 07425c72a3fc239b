"""A session with an engine on stdio: starting it, exchanging messages, and giving up on it."""

import os
import shlex
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import Any

from pytest_memeval.adapters.wire.child import Child
from pytest_memeval.adapters.wire.codec import Malformed, Message, dump_message, take
from pytest_memeval.adapters.wire.protocol import B2, Noise, failure_of, load_reply
from pytest_memeval.clock import ticks
from pytest_memeval.contract import Refused, Scope, Unsupported
from pytest_memeval.errors import EngineError
from pytest_memeval.play.watchdog import TimeLimitReached
from pytest_memeval.redact import redact
from pytest_memeval.text import printable, shorten

# ShisaD fails the handshake if it is asked for any other.
_CAPABILITIES = (
    "reset",
    "time_control",
    "consolidation",
    "query_as_of",
    "structured_memory_write",
    "answer_generation",
)
_FIRST_OWNER = Scope(user="memeval")
_STDERR_LINES = 12
_SHUTDOWN_SECONDS = 5


@dataclass(frozen=True, kw_only=True)
class Launch:
    command: Sequence[str]
    env: Mapping[str, str]
    config: Mapping[str, Any]
    scratch: Path
    start_limit: float
    time_limit: float | None


class Pipe:
    """Any fault ends the child, since later replies could not be trusted. `revive` starts anew."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        # A test may change the working folder before the child is started again.
        self._folder = Path.cwd()
        self._child: Child | None = None
        self._state = ""
        self._awaited: set[int] = set()
        self._arrived: dict[int, Message] = {}
        self._receiving = Lock()
        self._fault = "The engine is not running."
        self.owner = _FIRST_OWNER
        self.hello_ack: Message = {}

    def revive(self) -> None:
        """Start the engine, with empty folders, unless it is running."""
        if self._child and self._child.wait(0) is not None:
            self._child.stop()
        if self._child is None or self._child.stopped:
            self._state = mkdtemp(dir=self._launch.scratch)
            self._start(_FIRST_OWNER)

    def restart(self) -> None:
        """Start the engine again on the folders that it had."""
        self.close()
        self._start(self.owner)

    def hello(self, owner: Scope, limit: float | None = None) -> None:
        message: Message = {
            "op": "hello",
            "contract_version": B2,
            "owner": {"user_id": owner.user, "workspace_id": owner.workspace},
            "paths": {
                f"{name}_dir": os.path.join(self._state, name)
                for name in ("state", "config", "artifact")
            },
            "capabilities_requested": _CAPABILITIES,
            "config_overrides": self._launch.config,
        }
        with self.guarded("hello"):
            for folder in message["paths"].values():
                os.makedirs(folder, exist_ok=True)
            reply = self.exchange(message, limit)
            if failure := failure_of(reply):
                raise self._give_up(f"The engine refused `hello` ({failure}).")
            if reply.get("op") != "hello_ack":
                raise Malformed('a reply whose `op` is not "hello_ack"')
        self.owner, self.hello_ack = owner, reply

    def exchange(self, message: Message, limit: float | None = None) -> Message:
        """The reply to `message`. Messages that have an `id` may overlap. Call it `guarded`."""
        child, op = self._child, message["op"]
        if child is None or child.stopped:
            raise EngineError(self._fault)
        limit = limit or self._launch.time_limit or inf
        deadline = ticks() + limit
        try:
            if "id" not in message:
                child.send(dump_message(message))
                return load_reply(child.receive(deadline))
            self._awaited.add(message["id"])
            child.send(dump_message(message))
            return self._reply_to(message["id"], child, deadline)
        except EOFError:
            raise self._give_up(
                f"The engine {_ending(child)} before it replied to `{op}`."
            ) from None
        except TimeoutError:
            raise self._hung(op, limit) from None

    @contextmanager
    def guarded(self, op: str) -> Iterator[None]:
        """Ends the child if the block meets a malformed reply, or is interrupted."""
        try:
            yield
        except (EngineError, Refused, Unsupported):
            raise
        except Malformed as problem:
            advice = " stdout is for replies, one per line: log to stderr." * isinstance(
                problem, Noise
            )
            raise self._give_up(f"In reply to `{op}`, the engine sent {problem}.{advice}") from None
        except TimeLimitReached:
            raise self._hung(op, self._launch.time_limit or inf) from None
        except BaseException:
            self._give_up(f"The engine was stopped when `{op}` was interrupted.")
            raise

    def error(self, problem: str) -> EngineError:
        """`problem`, and the end of the engine's stderr."""
        lines = redact(self._child.stderr() if self._child else "").strip().splitlines()
        tail = [f"  {shorten(printable(line), 200)}" for line in lines[-_STDERR_LINES:]]
        return EngineError("\n".join([problem, *(["Its stderr ends:", *tail] if tail else [])]))

    def close(self) -> None:
        if self._child and not self._child.stopped:
            self._child.send(dump_message({"op": "shutdown"}))
            self._child.stop(_SHUTDOWN_SECONDS)

    def _start(self, owner: Scope) -> None:
        launch = self._launch
        self._awaited, self._arrived = set(), {}
        try:
            self._child = Child(launch.command, {**os.environ, **launch.env}, self._folder)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise EngineError(
                f"The program {shlex.quote(launch.command[0])} cannot be run ({reason}). "
                f"Check its name and path, from {self._folder}. No shell reads the command."
            ) from None
        self.hello(owner, min(launch.start_limit, launch.time_limit or inf))

    def _reply_to(self, number: int, child: Child, deadline: float) -> Message:
        with self._receiving:
            while number not in self._arrived:
                reply = load_reply(child.receive(deadline))
                if reply.get("id") is None and (failure := failure_of(reply)):
                    raise self._give_up(f"The engine failed, and gave no `id` ({failure}).")
                if (answered := take(reply, "id", int)) not in self._awaited:
                    raise Malformed("a message whose `id` is that of no open request")
                self._awaited.remove(answered)
                self._arrived[answered] = reply
            return self._arrived.pop(number)

    def _hung(self, op: str, limit: float) -> EngineError:
        at_start = op == "hello" and limit == self._launch.start_limit
        return self._give_up(
            f"The engine did not reply to `{op}` within {limit:g} s. Each reply must end in a "
            "newline and be flushed. If it needs more time, raise "
            f"{'its setting `start_timeout`' if at_start else '--memeval-timeout'}."
        )

    def _give_up(self, problem: str) -> EngineError:
        # Of calls that overlap, the first to fail knows the cause.
        if self._child and not self._child.stopped:
            self._fault = problem
            self._child.stop()
        return self.error(self._fault)


def _ending(child: Child) -> str:
    status = child.wait(2)
    if status is None:
        return "closed its stdout"
    with suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name}"
    return f"exited with status {status}"
