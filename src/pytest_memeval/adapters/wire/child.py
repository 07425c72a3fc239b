"""A child process that takes and gives lines, and that never outlives us."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, Full, Queue, SimpleQueue
from threading import Lock, Thread
from typing import IO

from pytest_memeval.adapters.wire.codec import MOST_MESSAGE_BYTES
from pytest_memeval.clock import ticks

_STDERR_BYTES = 8192
_POLL_SECONDS = 0.1

# However we end, even by SIGKILL, the pipe that this reads is closed.
_GUARD = 'read _; kill -s KILL -- "-$1"'


class Child:
    """A thread serves each pipe, so no full pipe can block either side."""

    def __init__(self, command: Sequence[str], env: Mapping[str, str], folder: Path) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env=env,
            cwd=folder,
            start_new_session=True,
        )
        self._guard = _start_guard(self._process.pid)
        self._outgoing: SimpleQueue[bytes] = SimpleQueue()
        self._incoming: Queue[bytes] = Queue(maxsize=4)
        self._stderr = b""
        self._stopping = Lock()
        self.stopped = False
        _start_thread(self._write, self._process.stdin)
        _start_thread(self._read, self._process.stdout)
        self._stderr_reader = _start_thread(self._read_stderr, self._process.stderr)

    def send(self, line: bytes) -> None:
        self._outgoing.put(line)

    def receive(self, deadline: float) -> bytes:
        """The next line. Raises EOFError if none can come, and TimeoutError at `deadline`."""
        ended_at = None
        while ticks() < deadline:
            with suppress(Empty):
                if line := self._incoming.get(timeout=_POLL_SECONDS):
                    return line
                raise EOFError
            # A process that the child started may hold the pipe open after it.
            if self._process.poll() is not None:
                ended_at = ended_at or ticks()
                if ticks() > ended_at + 1:
                    raise EOFError
        raise TimeoutError

    def wait(self, seconds: float) -> int | None:
        """The exit status, or None if it still runs."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def stop(self, grace: float = 0) -> None:
        """Close its input, wait up to `grace` seconds, then kill it and all that it started."""
        with self._stopping:
            if self.stopped:
                return
            self._outgoing.put(b"")
            try:
                self.wait(grace)
            finally:
                self._kill()
                self.stopped = True

    def stderr(self) -> str:
        """The end of what it has written there."""
        if self.stopped:
            self._stderr_reader.join(1)
        return self._stderr.decode(errors="replace")

    def _kill(self) -> None:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        if self._guard:
            self._guard.kill()
            self._guard.communicate()

    def _write(self, pipe: IO[bytes]) -> None:
        while line := self._outgoing.get():
            pipe.write(line)
            pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        while True:
            line = pipe.readline(MOST_MESSAGE_BYTES + 1)
            if not line.isspace():
                self._hand_over(line)
            if not line or len(line) > MOST_MESSAGE_BYTES or self.stopped:
                return

    def _hand_over(self, line: bytes) -> None:
        while not self.stopped:
            with suppress(Full):
                return self._incoming.put(line, timeout=_POLL_SECONDS)

    def _read_stderr(self, pipe: IO[bytes]) -> None:
        while chunk := os.read(pipe.fileno(), 65536):
            self._stderr = (self._stderr + chunk)[-_STDERR_BYTES:]


def _start_thread(serve: Callable[[IO[bytes]], None], pipe: IO[bytes] | None) -> Thread:
    def run() -> None:
        assert pipe is not None
        # A broken pipe shows as the end of the child's output.
        with suppress(OSError), pipe:
            serve(pipe)

    thread = Thread(target=run, name="memeval-child", daemon=True)
    thread.start()
    return thread


def _start_guard(group: int) -> "subprocess.Popen[bytes] | None":
    """A shell that kills the child's process group if we die first."""
    with suppress(OSError):
        return subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "memeval-guard", str(group)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    # Without a shell, as on Windows, the end of its input is all that tells the child.
    return None
