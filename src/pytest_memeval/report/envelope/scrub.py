"""Keeping this machine's paths, and secrets, out of a report."""

import re
from pathlib import Path
from typing import Any

from pytest_memeval.redact import redact, redact_data
from pytest_memeval.text import encodable

# Where a word starts, so that the path of a URL is left alone.
_ABSOLUTE = re.compile(
    r"""(?:(?<![^\s"'`=(\[,])|(?<=stdio:)|(?<=://))"""
    r"""(?P<path>/[\w.@+~-]+(?:/[\w.@+~-]+)+|[A-Za-z]:(?:\\[\w.@+~-]+)+)"""
)


def scrub(text: str, root: Path) -> str:
    """Paths in the project become relative, and others keep only their last part."""
    text = redact(encodable(text))
    if "/" not in text and "\\" not in text:
        return text
    for folder, short in ((root, ""), (Path.home(), "~/")):
        if len(folder.parts) > 1:
            text = re.sub(rf"(?<![\w.-]){re.escape(str(folder))}[/\\]", short, text)
    return _ABSOLUTE.sub(_last_part, text)


def _last_part(found: re.Match[str]) -> str:
    # What does not start in a real folder is no path of this machine, such as /v1/search.
    path = Path(found["path"])
    return f".../{path.name}" if Path(*path.parts[:2]).is_dir() else found["path"]


def scrub_data(value: object, root: Path) -> Any:
    """`value` as plain JSON, with every text scrubbed."""

    def visit(item: Any) -> Any:
        if isinstance(item, dict):
            return {scrub(key, root): visit(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return [visit(inner) for inner in item]
        return scrub(item, root) if isinstance(item, str) else item

    return visit(redact_data(value))
