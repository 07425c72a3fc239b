"""Replies on disk, one file each, so that workers and runs can share them with no lock."""

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from pytest_memeval.files import write_atomic

_VERSION = "v1"


def cache_key(*request: object) -> str:
    return sha256(json.dumps(request, sort_keys=True, default=str).encode()).hexdigest()


class Cache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder / _VERSION

    def get(self, key: str) -> Any:
        """What was stored, or None. A damaged entry is a miss."""
        try:
            return json.loads(self._path(key).read_bytes())
        except (OSError, ValueError):
            return None

    def put(self, key: str, value: object) -> None:
        # A full or read-only disk must not cost a reply that has been paid for.
        with suppress(OSError):
            write_atomic(self._path(key), json.dumps(value))

    def _path(self, key: str) -> Path:
        return self._folder / key[:2] / f"{key[2:]}.json"
