"""`memeval serve`. Unless it serves a built-in engine, it needs only the standard library."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_memeval.adapters.bridges import bridged
from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.adapters.wire.clients import Clients, OpenAdapter
from pytest_memeval.adapters.wire.protocol import is_loopback
from pytest_memeval.adapters.wire.serve_http import Server
from pytest_memeval.adapters.wire.serve_stdio import serve_stdio, take_over_stdio
from pytest_memeval.adapters.wire.service import Metered
from pytest_memeval.adapters.wire.target import built, find_target, is_factory
from pytest_memeval.errors import InputError
from pytest_memeval.play.capabilities import check_adapter

KEY_VARIABLE = "MEMEVAL_SERVE_KEY"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target",
        metavar="TARGET",
        help="MODULE:NAME or FILE.py:NAME, where NAME is an adapter, its class, or a function or "
        "fixture that gives one; or the name of a built-in engine",
    )
    parser.add_argument(
        "--http",
        metavar="[HOST:]PORT",
        help="serve HTTP instead of stdio. HOST is 127.0.0.1 unless given, and port 0 is any free "
        f"one. If ${KEY_VARIABLE} is set, clients must send it",
    )
    parser.add_argument(
        "--parallel",
        action="store_true",
        help="take several HTTP clients at once, as `pytest -n` needs. Each gets an adapter of its "
        "own, in this one process, so one's reset() must spare the others' data",
    )


def run(arguments: argparse.Namespace) -> int:
    # So that the adapter's own teardown runs.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if arguments.http is not None:
        _serve_http(arguments.target, *_address(arguments.http), parallel=arguments.parallel)
    elif arguments.parallel:
        raise InputError("--parallel needs --http. On stdio, each worker starts its own process.")
    else:
        # First, since an engine may print while it is imported.
        requests, replies = take_over_stdio()
        serve_stdio(_opener(arguments.target, parallel=False), requests, replies)
    return 0


def _serve_http(target: str, host: str, port: int, *, parallel: bool) -> None:
    key = os.environ.get(KEY_VARIABLE, "").strip() or None
    if key is None and not is_loopback(host):
        raise InputError(
            f"Other machines can reach {host}, and could read or erase the memory. "
            f"Set {KEY_VARIABLE} to a key that clients must send."
        )
    open_adapter = _opener(target, parallel=parallel)
    # A target that does not work is an error now, not at the first client.
    with open_adapter():
        pass
    clients = Clients(open_adapter, parallel=parallel)
    try:
        server = Server(host, port, clients, key)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --http."
        ) from None
    with suppress(KeyboardInterrupt), closing(clients), server:
        print(f"Serving {target}. Run: pytest memeval --memeval-sut={server.url}", flush=True)
        server.serve_forever()


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and len(port) <= 5 and int(port) < 2**16) or "/" in host:
        raise InputError(f"--http {text}: give a port, or HOST:PORT, such as 8765.")
    return host.strip("[]") or "127.0.0.1", int(port)


def _opener(target: str, *, parallel: bool) -> OpenAdapter:
    if target in BUILTIN_ENGINES:
        return partial(_builtin, target)
    found = find_target(target)
    if parallel and not is_factory(found):
        raise InputError(
            f"--parallel: {target} is one object, which clients would erase for each other. "
            "Name its class, or a function that makes one."
        )
    return partial(_users_own, found, target)


@contextmanager
def _users_own(found: Any, target: str) -> Iterator[object]:
    with built(found, target, {}) as made:
        adapter = bridged(made)
        check_adapter(adapter, target)
        yield adapter


@contextmanager
def _builtin(name: str) -> Iterator[object]:
    with ExitStack() as stack:
        try:
            from pytest_memeval.adapters.opening import open_engine
            from pytest_memeval.adapters.wire.account import Account
            from pytest_memeval.models.gateway.gateway import Gateway
            from pytest_memeval.settings.load import load_settings

            settings = load_settings(Path.cwd(), engine_tables=[name])
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="memeval-")))
            # The limit and the prices come with the client's first request.
            gateway = Gateway.for_run(settings.model_copy(update={"max_cost": inf}), folder)
            stack.enter_context(closing(gateway))
            options, seconds = settings.engines.get(name), settings.timeout or None
            adapter = stack.enter_context(open_engine(name, options, seconds, gateway))
            if gateway.configured:
                adapter = Metered(adapter, Account(gateway, settings.max_cost))
        except ModuleNotFoundError as error:
            raise InputError(
                f"The built-in engine {name} needs {error.name}. "
                f"Run: {sys.executable} -m pip install pytest-memeval"
            ) from None
        yield adapter
