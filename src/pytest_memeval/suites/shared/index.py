"""Keeping what collection needs to know of large data, so that it is parsed only once."""

import json
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from pytest_memeval.files import cache_folder, write_atomic
from pytest_memeval.suites.shared.assembly import VERSION
from pytest_memeval.version import __version__

# In bytes. Less than this is parsed faster than it matters.
SMALLEST_INDEXED = 1_000_000

# Raise it when the loaders keep more in an index.
_LAYOUT = 3

# Plain JSON.
Index = dict[str, Any]


def indexed(name: str, files: Sequence[Path], build: Callable[[], Index]) -> Index:
    """What `build` gives, from the user's cache unless one of `files` has changed.

    `name` stands for all else that the result depends on. Of several processes that ask at once,
    one builds and the others wait for it. A damaged or read-only cache costs only time.
    """
    try:
        stats = {str(file.absolute()): file.stat() for file in files}
    except OSError:
        return build()
    if sum(stat.st_size for stat in stats.values()) < SMALLEST_INDEXED:
        return build()
    changes = [(stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in stats.values()]
    stamp = _hash([__version__, VERSION, _LAYOUT, changes])
    path = cache_folder() / "indexes" / f"{_hash([name, *stats])}.json"
    if (index := _kept(path, stamp)) is not None:
        return index
    from filelock import FileLock

    with ExitStack() as locked:
        with suppress(OSError, NotImplementedError):
            path.parent.mkdir(parents=True, exist_ok=True)
            locked.enter_context(FileLock(path.with_suffix(".lock")))
        if (index := _kept(path, stamp)) is None:
            index = build()
            with suppress(OSError):
                write_atomic(path, json.dumps({"stamp": stamp, "index": index}))
    return index


def _kept(path: Path, stamp: str) -> Index | None:
    try:
        kept = json.loads(path.read_bytes())
        return dict(kept["index"]) if kept["stamp"] == stamp else None
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _hash(value: object) -> str:
    return sha256(json.dumps(value).encode()).hexdigest()[:24]
