"""Failures that an engine only logs or prints. Unnoticed, they would be scored as a poor memory."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO

from pytest_memeval.errors import EngineError
from pytest_memeval.redact import redact
from pytest_memeval.text import one_line


class _Complaints(logging.Handler):
    def __init__(self, warnings: str) -> None:
        super().__init__(logging.WARNING)
        self._warnings = warnings
        self.heard: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno >= logging.ERROR or re.match(self._warnings, message):
            self.heard.append(message)


@contextmanager
def raising_logged(engine: str, logger: str, warnings: str = "(?!)") -> Iterator[None]:
    """Raise the first error that `logger` gets inside, or warning that matches `warnings`."""
    source, complaints = logging.getLogger(logger), _Complaints(warnings)
    level = source.level
    # Users often silence these loggers.
    source.setLevel(min(source.getEffectiveLevel(), logging.WARNING))
    source.addHandler(complaints)
    try:
        yield
    finally:
        source.removeHandler(complaints)
        source.setLevel(level)
    if complaints.heard:
        raise _error(engine, complaints.heard[0])


@contextmanager
def raising_printed(engine: str, start: str) -> Iterator[None]:
    """Silence what is printed inside, and raise the first line whose start matches."""
    with redirect_stdout(StringIO()) as printed:
        yield
    if line := re.search(f"^(?:{start}).*", printed.getvalue(), re.MULTILINE):
        raise _error(engine, line[0])


def _error(engine: str, message: str) -> EngineError:
    return EngineError(f"{engine} failed, and went on: {one_line(redact(message), 300)}")
