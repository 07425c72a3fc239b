"""Opening `stdio:COMMAND`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Literal

from pydantic import Field, JsonValue

from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.adapters.wire.b2 import B2Adapter
from pytest_memeval.adapters.wire.pipe import Launch, Pipe
from pytest_memeval.adapters.wire.protocol import START_SECONDS, offer_of
from pytest_memeval.adapters.wire.remote import RemoteAdapter
from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.models.gateway.gateway import Gateway
from pytest_memeval.redact import redact, redact_data
from pytest_memeval.tables import Table, read_table
from pytest_memeval.text import one_line, printable


class StdioSettings(Table):
    env: dict[str, str] = {}
    # Whether OPENAI_BASE_URL and the like send the engine's model calls through the gateway.
    gateway: bool = False
    # The `config_overrides` of each hello.
    config: dict[str, JsonValue] = {}
    without: list[Literal["scopes", "source_ids", "conflicts", "restart"]] = []
    start_timeout: float = Field(START_SECONDS, gt=0)


def open_stdio(request: EngineRequest) -> AbstractContextManager[object]:
    settings = read_table(StdioSettings, request.options, "settings table [engines.stdio]")
    return open_command(split_command(request.name.removeprefix("stdio:")), settings, request)


def split_command(command: str) -> list[str]:
    try:
        # On Windows a backslash is part of a path.
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"The command `{redact(command)}` cannot be read: {error}.") from None
    if not words:
        raise InputError('The command is empty. Give one, as in "stdio:node engine.js".')
    return [os.path.expanduser(word) for word in words]


@contextmanager
def open_command(
    command: Sequence[str], settings: StdioSettings, request: EngineRequest
) -> Iterator[object]:
    launch = Launch(
        command=command,
        env={**settings.env, **(request.gateway.env if settings.gateway else {})},
        config=settings.config,
        scratch=request.scratch,
        start_limit=settings.start_timeout,
        time_limit=request.time_limit,
    )
    with closing(Pipe(launch)) as pipe:
        try:
            adapter = _shake_hands(pipe, settings, request.gateway)
        except EngineError as error:
            raise InputError(printable(redact(f"{request.name} did not start. {error}"))) from None
        yield adapter


def _shake_hands(pipe: Pipe, settings: StdioSettings, gateway: Gateway) -> object:
    pipe.revive()
    with pipe.guarded("hello"):
        # The engine would go on with its defaults, and the figures would have the wrong label.
        if rejected := pipe.hello_ack.get("config_overrides_rejected"):
            raise pipe.error(f"The engine rejected its `config`: {one_line(str(rejected), 300)}")
        if not (offer := offer_of(pipe.hello_ack)):
            return B2Adapter(pipe, settings.without, redact_data(settings.config))
    return RemoteAdapter(pipe, offer, gateway, settings.without)
