"""An adapter that runs in the engine's own environment, and is called from the test's.

Run as a script, this is that other end. Calls and exceptions cross as pickles.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.play.capabilities import capabilities_of


class Remote:
    def __init__(self, process):
        self._process = process
        self.features, self._capabilities = self._receive()

    def __getattr__(self, method):
        if method not in {"reset", "ingest", "query", *self._capabilities}:
            raise AttributeError(method)

        def call(*arguments):
            _send(self._process.stdin, (method, arguments))
            return self._receive()

        return call

    def _receive(self):
        reply = pickle.load(self._process.stdout)
        if isinstance(reply, Exception):
            raise reply
        return reply


@contextmanager
def open_remote(environment, engine, options, folder, variables):
    with subprocess.Popen(
        # -P keeps this folder off the child's path.
        [environment / "bin/python", "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=folder,
        env={"PATH": os.defpath, "HOME": str(folder), **variables},
    ) as process:
        _send(process.stdin, (engine, options))
        yield Remote(process)


def _send(pipe, value):
    pipe.write(pickle.dumps(value))
    pipe.flush()


def _serve(calls, replies):
    with open_engine(*pickle.load(calls)) as adapter, suppress(EOFError):
        _send(replies, (adapter.features, capabilities_of(adapter)))
        while True:
            method, arguments = pickle.load(calls)
            try:
                reply = getattr(adapter, method)(*arguments)
                _send(replies, list(reply) if isinstance(reply, Iterator) else reply)
            except Exception as error:
                _send(replies, _portable(error))


def _portable(error):
    ours = type(error).__module__.startswith("pytest_memeval")
    return error if ours else RuntimeError(repr(error))


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)
        try:
            _serve(sys.stdin.buffer, pipe)
        except Exception as error:
            _send(pipe, _portable(error))
