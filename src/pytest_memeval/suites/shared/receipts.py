"""The checksums of an archive's content, noted when it came from its publisher's pinned address.

An archive made on request has no checksum of its own, and only some of its parts are pinned.
"""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from pytest_memeval.files import cache_folder, write_atomic
from pytest_memeval.suites.shared.records import checksum_of
from pytest_memeval.suites.shared.sources import Published

_VERSION = 1


def checksum_of_part(path: Path) -> str | None:
    """Of a file, or of the names and contents of a folder's files. None if there is neither."""
    if not path.is_dir():
        return checksum_of(path) if path.is_file() else None
    names = sorted(file.name for file in path.iterdir() if not file.name.startswith("."))
    lines = "".join(f"{checksum_of_part(path / name)}  {name}\n" for name in names)
    return sha256(lines.encode(errors="replace")).hexdigest()


def has_parts(root: Path, parts: Mapping[str, str]) -> bool:
    return all(checksum_of_part(root / name) == checksum for name, checksum in parts.items())


def write_receipt(file: Published, root: Path) -> None:
    parts = {path.relative_to(root).as_posix(): checksum_of_part(path) for path in root.glob("*/*")}
    write_atomic(_path(file), json.dumps({"version": _VERSION, "parts": parts}, sort_keys=True))


def read_receipt(file: Published) -> dict[str, str]:
    """Path in the archive -> checksum. Empty if it has not been fetched from its publisher."""
    try:
        receipt = json.loads(_path(file).read_bytes())
        return dict(receipt["parts"]) if receipt["version"] == _VERSION else {}
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _path(file: Published) -> Path:
    return cache_folder() / "receipts" / f"{sha256(file.url.encode()).hexdigest()[:24]}.json"
