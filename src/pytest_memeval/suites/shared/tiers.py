"""Which data a tier means, and how much of it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.files import builtin_suites_folder
from pytest_memeval.suites.shared.history import Entry
from pytest_memeval.suites.shared.sources import DataSet, find

T = TypeVar("T")

# Tier -> how many questions of each type it takes from real data.
_QUESTIONS_PER_TYPE = {"smoke": 1, "mini": 10}


@dataclass(frozen=True, kw_only=True)
class Data:
    path: Path
    tier: str
    # The published data that the tier stands for. Users' own formats have none.
    data_set: DataSet | None
    # The size that was asked for by name, such as "s" or "100k".
    size: str | None = None
    bundled: bool = False

    @property
    def complete(self) -> bool:
        return self.tier not in _QUESTIONS_PER_TYPE


def locate(
    request: SuiteRequest, suite: str, sample: str | Path, data_sets: Mapping[str, DataSet]
) -> Data:
    """The path given, else the fetched data, or for `smoke` the bundled `sample`.

    A relative `sample` is in the top-level folder `suites/smoke`.
    """
    sizes = [name.partition(":")[2] for name in data_sets if name.startswith(f"{suite}:")]
    parts = data_sets[suite].parts if suite in data_sets else ()
    sizes += parts
    tiers = ["smoke", "mini", "full", *sizes, *(["stress"] if sizes else [])]
    tier = (request.tier or "full").lower()
    if tier not in tiers:
        raise InputError(f"The suite {suite} has no tier {request.tier!r}. {suggest(tier, tiers)}")
    size = sizes[-1] if tier == "stress" else tier if tier in sizes else None
    data_set = find(f"{suite}:{size}" if size and not parts else suite, data_sets)
    if request.data is not None:
        if not request.data.exists():
            raise InputError(f"{request.data}: no such file or folder. Check --memeval-data.")
        return Data(path=request.data, tier=tier, data_set=data_set, size=size)
    if tier == "smoke":
        path = builtin_suites_folder() / "smoke" / sample
        return Data(path=path, tier=tier, data_set=None, bundled=True)
    if data_set and (folder := data_set.fetched()):
        return Data(path=folder, tier=tier, data_set=data_set, size=size or next(iter(parts), None))
    fetch = f"Download it with `memeval fetch {data_set.name}`, or give" if data_set else "Give"
    raise InputError(
        f"The suite {suite} has no data. {fetch} its path with --memeval-data=PATH. "
        f"To try a small bundled sample, use --memeval-suite={suite}:smoke."
    )


def of_size(items: Sequence[T], size_of: Callable[[T], str], data: Data) -> list[T]:
    """Where data holds several sizes, the one that was asked for."""
    if chosen := [item for item in items if data.size in (None, size_of(item))]:
        return chosen
    held = ", ".join(dict.fromkeys(filter(None, map(size_of, items)))) or "none that is named"
    raise InputError(
        f"{data.path}: lacks the size {data.size}. It has {held}. Leave out the tier to run all."
    )


def one_file(path: Path, *names: str) -> Path:
    """`path`, or if that is a folder, the first of `names` that it holds."""
    if not path.is_dir():
        return path
    for name in names:
        for found in (path / name, path / "data" / name):
            if found.is_file():
                return found
    raise InputError(f"{path}: this folder holds no {' or '.join(names)}. Give the file's path.")


def cut_to_tier(entries: Sequence[Entry], data: Data, stratum: str) -> list[Entry]:
    """A small tier's questions: the same ones whatever the seed or the order of the file."""
    if data.complete or data.bundled:
        return [entry for entry in entries if entry.probes]
    by_type: dict[str | None, list[tuple[str, str]]] = defaultdict(list)
    for entry in entries:
        for probe in entry.probes:
            by_type[probe.tags.get(stratum)].append((entry.id, probe.id))
    chosen = {
        key
        for keys in by_type.values()
        for key in sorted(keys, key=_shuffled)[: _QUESTIONS_PER_TYPE[data.tier]]
    }
    cut = (
        replace(entry, probes=tuple(p for p in entry.probes if (entry.id, p.id) in chosen))
        for entry in entries
    )
    return [entry for entry in cut if entry.probes]


def _shuffled(key: tuple[str, str]) -> bytes:
    return sha256("::".join(key).encode()).digest()
