"""Streaming the records of a JSON array or a JSON Lines file, however large the file is."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import file_digest, sha256
from io import BufferedReader
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError

# In characters. A record of LongMemEval-M has about 5.5 million.
LARGEST_RECORD = 64_000_000

_CHUNK = 1 << 20
_IMPOSTORS = (
    (b"version https://git-lfs", "a Git LFS pointer, not the data. Run `git lfs pull`"),
    (b"<", "an HTML or XML page, such as a failed download leaves. Download the raw file"),
    (b"PK\x03\x04", "a zip archive. Unpack it first"),
    (b"\x1f\x8b", "compressed with gzip. Unpack it first"),
    (b"PAR1", "a Parquet file, where JSON is needed. Check the path and the suite's name"),
)
_SPACE = re.compile(r"[ \t\r\n]*")
# Not strict: a raw tab or newline in a string has only one meaning.
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True, slots=True)
class Span:
    """Where a record lies in its file, in bytes."""

    start: int
    length: int
    encoding: str
    digest: str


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
    """Iterates over (value, span). After that, `sha256` is the checksum of the whole file."""

    def __init__(self, path: Path, largest: int = LARGEST_RECORD) -> None:
        self.path = path
        self.sha256 = ""
        self._largest = largest

    def __iter__(self) -> Iterator[tuple[Any, Span]]:
        with open_data(self.path) as file:
            scanner = _Scanner(self.path, file, self._largest)
            yield from scanner.records()
            self.sha256 = scanner.checksum.hexdigest()


def read_record(path: Path, span: Span) -> Any:
    with open_data(path) as file:
        mark = file.read(_mark_size(span.encoding))
        file.seek(span.start)
        text = (mark + file.read(span.length)).decode(span.encoding, "replace")
    if _digest(text.encode(span.encoding)[len(mark) :]) != span.digest:
        raise InputError(f"{path}: changed while the tests were running. Run them again.")
    return _DECODER.decode(text)


def _mark_size(encoding: str) -> int:
    return len("".encode(encoding))


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:16]


class _Scanner:
    def __init__(self, path: Path, file: BufferedReader, largest: int) -> None:
        self._path, self._file, self._largest = path, file, largest
        start = file.read(256)
        self._encoding = json.detect_encoding(start)
        self._mark = _mark_size(self._encoding)
        refuse_impostor(path, start[self._mark :])
        file.seek(0)
        self.checksum = sha256()
        self._decoder = codecs.getincrementaldecoder(self._encoding)()
        # The text that has been read but not used starts at `_at`, which is byte `_offset`.
        self._text, self._at, self._offset = "", 0, self._mark
        self._line, self._count, self._longest = 1, 0, 0
        self._ended = False

    def records(self) -> Iterator[tuple[Any, Span]]:
        if self._peek() == "[":
            yield from self._array()
            if self._peek():
                raise self._invalid("more text follows the closing bracket", self._at)
        while self._peek():
            yield self._record()
        if not self._count:
            raise InputError(f"{self._path}: holds no records. Is it the right file?")

    def _array(self) -> Iterator[tuple[Any, Span]]:
        self._advance(self._at + 1)
        while self._peek() != "]":
            yield self._record()
            if (mark := self._peek()) == ",":
                self._advance(self._at + 1)
            elif not mark:
                raise self._truncated(f"after record {self._count}")
            elif mark != "]":
                raise self._invalid("a comma is missing before it", self._at)
        self._advance(self._at + 1)

    def _record(self) -> tuple[Any, Span]:
        # Reading ahead saves parsing half a record in vain.
        if len(self._text) - self._at < self._longest:
            self._read(2 * self._longest)
        while (parsed := self._parse()) is None:
            held = len(self._text) - self._at
            if held > self._largest:
                raise InputError(
                    f"{self._path}: record {self._count + 1} is longer than the limit of "
                    f"{self._largest:,} characters. Is it the right file?"
                )
            self._read(min(held, self._largest - held + 1))
        value, end = parsed
        self._count += 1
        self._longest = max(self._longest, end - self._at)
        start = self._offset
        data = self._advance(end)
        return value, Span(start, len(data), self._encoding, _digest(data))

    def _parse(self) -> tuple[Any, int] | None:
        """The next value and its end, or None if more must be read first."""
        try:
            return _DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            in_string = error.msg.startswith("Unterminated")
            # The longest token that a chunk can cut is an escaped surrogate pair.
            cut = in_string or error.pos > len(self._text) - 13
            if cut and not self._ended:
                return None
            if in_string or (cut and not self._text[error.pos :].strip().endswith(("]", "}"))):
                raise self._truncated(f"in record {self._count + 1}") from None
            raise self._invalid(error.msg.removesuffix(" at").lower(), error.pos) from None
        except RecursionError:
            raise self._invalid("it is nested too deeply", self._at) from None
        except ValueError:
            raise self._invalid("a number in it is too long", self._at) from None

    def _peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            if space := _SPACE.match(self._text, self._at):
                self._advance(space.end())
            if self._at < len(self._text) or self._ended:
                return self._text[self._at : self._at + 1]
            self._read(_CHUNK)

    def _advance(self, end: int) -> bytes:
        passed = self._text[self._at : end]
        data = passed.encode(self._encoding)[self._mark :]
        self._at, self._offset = end, self._offset + len(data)
        self._line += passed.count("\n")
        return data

    def _read(self, size: int) -> None:
        if self._ended:
            return
        data = self._file.read(max(size, _CHUNK))
        self.checksum.update(data)
        self._ended = not data
        try:
            # Never final: half a character at the very end is a truncated file.
            more = self._decoder.decode(data)
        except UnicodeDecodeError as error:
            line = self._line + self._text.count("\n", self._at) + data.count(b"\n", 0, error.start)
            raise InputError(
                f"{self._path}:{line}: not UTF-8 text. Save the file as UTF-8."
            ) from None
        self._text, self._at = self._text[self._at :] + more, 0

    def _invalid(self, problem: str, position: int) -> InputError:
        line = self._line + self._text.count("\n", self._at, position)
        return InputError(
            f"{self._path}:{line}: record {self._count + 1} is not valid JSON: {problem}. "
            "Correct it, or download the file again."
        )

    def _truncated(self, where: str) -> InputError:
        return InputError(
            f"{self._path}: the file is cut off {where}. Download or copy it again in full."
        )
