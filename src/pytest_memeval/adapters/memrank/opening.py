"""Opening the engine that [engines.memrank] names."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from importlib import import_module
from typing import Any, Literal

from pydantic import Field

from pytest_memeval.adapters.memrank import VERBS
from pytest_memeval.adapters.memrank.bridge import Bridge
from pytest_memeval.adapters.memrank.translator import TranslatorBridge
from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.adapters.wire.protocol import START_SECONDS
from pytest_memeval.adapters.wire.target import built, find_target, is_factory
from pytest_memeval.adapters.wire.web import Web
from pytest_memeval.errors import EngineError, InputError
from pytest_memeval.redact import redact
from pytest_memeval.tables import Table, read_table
from pytest_memeval.text import printable

_TABLE = "settings table [engines.memrank]"


class MemrankSettings(Table):
    # MODULE:CLASS, FILE.py:CLASS, a name in memrank's catalog, or a translator's URL.
    engine: str | None = None
    arguments: dict[str, Any] = {}
    without: list[Literal["source_ids"]] = []
    start_timeout: float = Field(START_SECONDS, gt=0)


@contextmanager
def open_configured(request: EngineRequest) -> Iterator[object]:
    settings = read_table(MemrankSettings, request.options, _TABLE)
    if not settings.engine:
        raise InputError(
            f'{_TABLE}: set `engine` to a class ("my_module:MyMemory"), to a name in memrank\'s '
            'catalog ("tfidf") or to the URL of a translator.'
        )
    with ExitStack() as stack:
        if settings.engine.startswith(("http://", "https://")):
            if settings.arguments:
                raise InputError(f"{_TABLE}: a translator takes no `arguments`. Remove them.")
            web = stack.enter_context(closing(Web(settings.engine, None, request.time_limit)))
            bridge = _translator(web, settings.start_timeout)
        else:
            bridge = Bridge(_python_engine(settings.engine, settings.arguments, stack))
        bridge.features -= set(settings.without)
        yield bridge


def _translator(web: Web, start_limit: float) -> Bridge:
    try:
        return TranslatorBridge(web, start_limit)
    except EngineError as error:
        raise InputError(printable(redact(str(error)))) from None


def _python_engine(name: str, arguments: dict[str, Any], stack: ExitStack) -> object:
    found = find_target(name) if ":" in name else partial(_memrank().system, name)
    engine = stack.enter_context(built(found, name, arguments))
    if missing := [verb for verb in VERBS if not callable(getattr(engine, verb, None))]:
        raise InputError(f"{_TABLE}: {name} is no memrank engine: it lacks {', '.join(missing)}.")
    if is_factory(found) and callable(close := getattr(engine, "close", None)):
        stack.callback(close)
    return engine


def _memrank() -> Any:
    try:
        return import_module("memrank")
    except ImportError as error:
        raise InputError(
            f"memrank cannot be imported ({error}). Run: pip install memrank"
        ) from None
