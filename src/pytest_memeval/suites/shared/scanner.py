"""Walking through JSON a value at a time, however large the file is."""

import codecs
import json
import re
from collections.abc import Iterator
from hashlib import sha256
from io import BufferedReader
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError

# Not strict: a raw tab or newline in a string has only one meaning. NaN is how a table's
# empty cell is written.
DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)

_CHUNK = 1 << 20
_SPACE = re.compile(r"[ \t\r\n]*")


def mark_size(encoding: str) -> int:
    return len("".encode(encoding))


class Scanner:
    """`largest` limits, in characters, any value that is taken whole."""

    def __init__(self, path: Path, file: BufferedReader, encoding: str, largest: int) -> None:
        self._path, self._file, self._largest = path, file, largest
        self._encoding, self._mark = encoding, mark_size(encoding)
        self.checksum = sha256()
        self._decoder = codecs.getincrementaldecoder(encoding)()
        # The text that has been read but not used starts at `_at`, which is byte `offset`.
        self._text, self._at, self.offset = "", 0, self._mark
        # How many records the caller has taken, for errors to name the next.
        self.count = 0
        self._line, self._longest = 1, 0
        self._ended = False

    def elements(self) -> Iterator[None]:
        """Stops before each value of the array that comes next. The caller takes it."""
        return self._inside("]")

    def members(self) -> Iterator[str]:
        """The same for an object, giving each key."""
        for _ in self._inside("}"):
            if self.peek() != '"':
                raise self.invalid("expecting a name in double quotes")
            key, _bytes = self.value()
            if self.peek() != ":":
                raise self.invalid("a colon is missing")
            self._advance(self._at + 1)
            yield key

    def _inside(self, closing: str) -> Iterator[None]:
        self._advance(self._at + 1)
        while self.peek() != closing:
            yield
            if (mark := self.peek()) == ",":
                self._advance(self._at + 1)
            elif not mark:
                raise self._truncated(f"after record {self.count}")
            elif mark != closing:
                raise self.invalid("a comma is missing before it")
        self._advance(self._at + 1)

    def value(self) -> tuple[Any, bytes]:
        """The value that comes next, and its bytes in the file."""
        self.peek()
        # Reading ahead saves parsing half a record in vain.
        if len(self._text) - self._at < self._longest:
            self._read(2 * self._longest)
        while (parsed := self._parse()) is None:
            held = len(self._text) - self._at
            if held > self._largest:
                raise InputError(
                    f"{self._path}: record {self.count + 1} is longer than the limit of "
                    f"{self._largest:,} characters. Is it the right file?"
                )
            self._read(min(held, self._largest - held + 1))
        value, end = parsed
        self._longest = max(self._longest, end - self._at)
        return value, self._advance(end)

    def _parse(self) -> tuple[Any, int] | None:
        """The next value and its end, or None if more must be read first."""
        try:
            value, end = DECODER.raw_decode(self._text, self._at)
        except json.JSONDecodeError as error:
            in_string = error.msg.startswith("Unterminated")
            # The longest token that a chunk can cut is an escaped surrogate pair.
            cut = in_string or error.pos > len(self._text) - 13
            if cut and not self._ended:
                return None
            if in_string or (cut and not self._text[error.pos :].strip().endswith(("]", "}"))):
                raise self._truncated(f"in record {self.count + 1}") from None
            raise self.invalid(error.msg.removesuffix(" at").lower(), error.pos) from None
        except RecursionError:
            raise self.invalid("it is nested too deeply") from None
        except ValueError:
            raise self.invalid("a number in it is too long") from None
        # A number may go on in the next chunk, as "1e-" does.
        return (value, end) if self._ended or end + 2 < len(self._text) else None

    def peek(self) -> str:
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
        self._at, self.offset = end, self.offset + len(data)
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

    def invalid(self, problem: str, position: int = 0) -> InputError:
        if not self.peek():
            return self._truncated(f"in record {self.count + 1}")
        if self._text.startswith(("//", "/*", "#"), max(position, self._at)):
            problem = "it has a comment"
        line = self._line + self._text.count("\n", self._at, position)
        return InputError(
            f"{self._path}:{line}: record {self.count + 1} is not valid JSON: {problem}. "
            "Correct it, or download the file again."
        )

    def _truncated(self, where: str) -> InputError:
        return InputError(
            f"{self._path}: the file is cut off {where}. Download or copy it again in full."
        )
