"""ShisaD, whose `shisad memory sut` speaks `b2`."""

from contextlib import AbstractContextManager

from pytest_memeval.adapters.catalog import find_program
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.adapters.wire.stdio import StdioSettings, open_command
from pytest_memeval.errors import InputError
from pytest_memeval.tables import read_table


class ShisadSettings(StdioSettings):
    program: str = "shisad"


def open_shisad(request: EngineRequest) -> AbstractContextManager[object]:
    settings = read_table(ShisadSettings, request.options, "settings table [engines.shisad]")
    program = find_program(settings.program)
    if program is None:
        raise InputError(
            f"shisad: the program {settings.program!r} was not found. Install it with "
            "`uv tool install --python 3.12 shisad` or `pipx install shisad`, or give its path "
            "as `program` under [engines.shisad]."
        )
    return open_command([program, "memory", "sut"], settings, request)
