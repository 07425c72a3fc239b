"""Measuring text, and showing text that we did not write."""

import re

BYTES_PER_TOKEN = 4

# Control characters, lone surrogates, and the marks that reorder what a terminal shows.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LAST_WORD = re.compile(r"[^\W\u2e80-\ud7ff]+\Z")


def count_tokens(text: str) -> int:
    """One token per four bytes of UTF-8: the same for every engine, with no download."""
    size = len(text) if text.isascii() else len(text.encode("utf-8", "replace"))
    return -(-size // BYTES_PER_TOKEN)


def cut_to_tokens(text: str, tokens: int) -> str:
    """The longest start of `text` that fits, never ending in half a word."""
    if count_tokens(text) <= tokens:
        return text
    start = text.encode("utf-8", "replace")[: tokens * BYTES_PER_TOKEN].decode("utf-8", "ignore")
    if text[len(start) : len(start) + 1].isalnum():
        half_word = _LAST_WORD.search(start, max(0, len(start) - 80))
        start = start[: half_word.start()] if half_word else start
    return start.rstrip()


def encodable(text: str) -> str:
    """`text` without lone surrogates, which no UTF-8 file can hold."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode("utf-8")


def printable(text: str) -> str:
    """`text` with everything that could steer a terminal spelled out. Keeps newlines."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def shorten(text: str, width: int) -> str:
    """At most `width` characters of `text`."""
    return text if len(text) <= width else text[: max(0, width - 3)] + "..."


def one_line(text: str, width: int) -> str:
    """`text` as one printable line of at most `width` characters."""
    return shorten(printable(" ".join(text.split())[: width + 1]), width)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
