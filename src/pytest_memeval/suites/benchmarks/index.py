"""Keeping what collection needs to know of large data, so that it is parsed only once."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from pytest_memeval import __version__
from pytest_memeval.files import cache_folder
from pytest_memeval.suites.benchmarks.assembly import VERSION

# In bytes. Less than this is parsed faster than it matters.
SMALLEST_INDEXED = 4_000_000

_LONGEST_WAIT = 3600

# Plain JSON.
Index = dict[str, Any]


def indexed(name: str, files: Sequence[Path], build: Callable[[], Index]) -> Index:
    """What `build` gives, from the user's cache unless one of `files` has changed.

    `name` stands for all else that the result depends on. Of several processes that ask at once,
    one builds and the others wait for it.
    """
    try:
        stats = {str(file.absolute()): file.stat() for file in files}
    except OSError:
        return build()
    if sum(stat.st_size for stat in stats.values()) < SMALLEST_INDEXED:
        return build()
    changes = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats.values()]
    path = cache_folder() / "indexes" / f"{_hash([name, *stats])}.sqlite"
    index = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite is here for its lock, which works on every system and dies with its process.
        with closing(sqlite3.connect(path, _LONGEST_WAIT, isolation_level=None)) as store:
            stamp = _hash([__version__, VERSION, changes])
            store.execute("BEGIN EXCLUSIVE")
            store.execute("CREATE TABLE IF NOT EXISTS kept (stamp TEXT, content TEXT)")
            kept = store.execute("SELECT content FROM kept WHERE stamp = ?", [stamp]).fetchone()
            if kept:
                return dict(json.loads(kept[0]))
            index = build()
            store.execute("DELETE FROM kept")
            store.execute("INSERT INTO kept VALUES (?, ?)", [stamp, json.dumps(index)])
            store.execute("COMMIT")
    except (OSError, sqlite3.Error, json.JSONDecodeError):
        # A cache that is damaged or read-only costs time, and nothing else.
        with suppress(OSError):
            path.unlink()
    return build() if index is None else index


def _hash(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:24]
