"""Streaming a file's records: an array, JSON Lines, or either kept under a key or by id."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from hashlib import file_digest, sha256
from io import BufferedReader
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.suites.shared.scanner import DECODER, Scanner, mark_size
from pytest_memeval.text import encodable, one_line

# In characters. A record of LongMemEval-M has about 5.5 million.
LARGEST_RECORD = 64_000_000
# How many objects may lie around a record.
DEEPEST_WRAPPING = 3

_IMPOSTORS = (
    (b"version https://git-lfs", "a Git LFS pointer, not the data. Run `git lfs pull`"),
    (b"<", "an HTML or XML page, such as a failed download leaves. Download the raw file"),
    (b"```", "in a Markdown code fence. Remove its first and last lines"),
    (b"PK\x03\x04", "a zip archive. Unpack it first"),
    (b"\x1f\x8b", "compressed with gzip. Unpack it first"),
    (b"PAR1", "a Parquet file, where JSON is needed. Check the path and the suite's name"),
)

# The keys that lead to a record. None steps into an array.
_Route = tuple[str | None, ...]


@dataclass(frozen=True, slots=True)
class Span:
    """Where a record lies in its file, in bytes."""

    start: int
    length: int
    encoding: str
    digest: str
    # The key that it is kept under, if it is. From the second array of a file on, its number.
    key: str = ""


def open_data(path: Path) -> BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None


def checksum_of(path: Path) -> str:
    with open_data(path) as file:
        return file_digest(file, "sha256").hexdigest()


def refuse_impostor(path: Path, start: bytes) -> None:
    """Name what a file is, if its first bytes show that it is not the data."""
    for mark, what in _IMPOSTORS:
        if start.lstrip().startswith(mark):
            raise InputError(f"{path}: this is {what}.")


class RecordFile:
    """Iterates over (value, span). After that, `sha256` is the checksum of the whole file.

    An object is a record if one of `marks` holds a list or an object in it. That finds the
    records of a file that keeps them beside notes. With `arrays`, one array may follow another.
    """

    def __init__(
        self,
        path: Path,
        marks: Collection[str] = (),
        *,
        arrays: bool = False,
        largest: int = LARGEST_RECORD,
    ) -> None:
        self.path = path
        self.sha256 = ""
        self._marks, self._arrays, self._largest = marks, arrays, largest

    def __iter__(self) -> Iterator[tuple[Any, Span]]:
        with open_data(self.path) as file:
            start = file.read(256)
            self._encoding = json.detect_encoding(start)
            refuse_impostor(self.path, start[mark_size(self._encoding) :])
            route = self._find(self._scanner(file), DEEPEST_WRAPPING) if self._marks else None
            scanner = self._scanner(file)
            yield from self._records(scanner, route or ())
            if not scanner.count:
                raise InputError(f"{self.path}: holds no records. Is it the right file?")
            self.sha256 = scanner.checksum.hexdigest()

    def _scanner(self, file: BufferedReader) -> Scanner:
        file.seek(0)
        return Scanner(self.path, file, self._encoding, self._largest)

    def _records(self, scanner: Scanner, route: _Route) -> Iterator[tuple[Any, Span]]:
        if not route and scanner.peek() != "[":
            while scanner.peek():
                yield self._record(scanner)
            return
        yield from self._along(scanner, route or (None,))
        number = 1
        while self._arrays and scanner.peek() == "[":
            number += 1
            yield from (self._record(scanner, str(number)) for _ in scanner.elements())
        if scanner.peek():
            raise scanner.invalid("more text follows the closing bracket")

    def _find(self, scanner: Scanner, depth: int) -> _Route | None:
        """The route to the first record in the next object. If None, all of that has been read."""
        if scanner.peek() != "{":
            return None
        for key in scanner.members():
            if key in self._marks and scanner.peek() in ("[", "{"):
                return ()
            # What a record keeps there is its owner's, and may look like anything.
            if (route := self._search(scanner, 0 if key == "metadata" else depth)) is not None:
                return (key, *route)
        return None

    def _search(self, scanner: Scanner, depth: int) -> _Route | None:
        """The same for any value."""
        if scanner.peek() == "[":
            for _ in scanner.elements():
                if self._is_record(scanner.value()[0]) and depth:
                    return (None,)
        elif scanner.peek() == "{" and depth:
            return self._find(scanner, depth - 1)
        else:
            scanner.value()
        return None

    def _along(self, scanner: Scanner, route: _Route) -> Iterator[tuple[Any, Span]]:
        scanner.peek()
        if route == (None,):
            yield from (self._record(scanner) for _ in scanner.elements())
            return
        first: dict[str, Any] = {}
        for key in scanner.members():
            if len(route) == 1 and scanner.peek() == "{":
                value, span = self._record(scanner, encodable(key))
                # One that is only damaged must not be passed over as a note.
                if self._is_record(value) or 2 * len(first.keys() & value) > len(first):
                    first = first or value
                    yield value, span
                else:
                    scanner.count -= 1
            elif key == route[0] and not scanner.count:
                yield from self._along(scanner, route[1:])
            elif self._search(scanner, 0 if key == "metadata" else DEEPEST_WRAPPING) is not None:
                names = " and ".join(repr(one_line(str(name), 40)) for name in (route[0], key))
                raise InputError(
                    f"{self.path}: holds records under both {names}. Save those that you want "
                    "in a file of their own, as one list."
                )

    def _is_record(self, value: object) -> bool:
        held = map(value.get, self._marks) if isinstance(value, dict) else ()
        return any(isinstance(part, list | dict) for part in held)

    def _record(self, scanner: Scanner, key: str = "") -> tuple[Any, Span]:
        value, data = scanner.value()
        scanner.count += 1
        start = scanner.offset - len(data)
        return value, Span(start, len(data), self._encoding, _digest(data), key)


def read_record(path: Path, span: Span) -> Any:
    with open_data(path) as file:
        mark = file.read(mark_size(span.encoding))
        file.seek(span.start)
        text = (mark + file.read(span.length)).decode(span.encoding, "replace")
    if _digest(text.encode(span.encoding)[len(mark) :]) != span.digest:
        raise InputError(f"{path}: changed while the tests were running. Run them again.")
    return DECODER.decode(text)


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]
