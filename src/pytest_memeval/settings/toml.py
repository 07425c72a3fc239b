"""Parsing TOML within limits."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.files import read_text

MOST_BYTES = 1_000_000
MOST_DEPTH = 20

# An open string runs to the end, so that no text is read twice.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#[^\n]*+",
    re.DOTALL,
)
# [tool.memeval] adds two levels.
_DEEP_KEY = re.compile(rf"(?:\.[\w \t-]++){{{MOST_DEPTH + 2}}}")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return parse_toml(read_text(path, limit=MOST_BYTES) + "\n", str(path))
    except ValueError as error:
        raise InputError(f"{path}: not valid TOML: {error}. Correct it there.") from None


def parse_toml(text: str, where: str) -> dict[str, Any]:
    """Raises ValueError for what is not TOML, and InputError for what is too deep."""
    # tomllib needs time and memory by the square of a dotted key's length.
    bare = _STRING_OR_COMMENT.sub(lambda found: "x" + "\n" * found[0].count("\n"), text)
    if deep := _DEEP_KEY.search(bare):
        line = bare.count("\n", 0, deep.start()) + 1
        raise too_deep(f"{where}:{line}")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep(where) from None


def tool_table(values: Mapping[str, Any]) -> dict[str, Any] | None:
    tool = values.get("tool")
    table = tool.get("memeval") if isinstance(tool, dict) else None
    return table if isinstance(table, dict) else None


def too_deep(where: str) -> InputError:
    return InputError(f"{where}: nested more than {MOST_DEPTH} levels deep. Use fewer levels.")
