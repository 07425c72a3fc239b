"""A published data set: where it is, what it must hash to, and who is to be credited."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pytest_memeval.files import cache_folder

GITHUB = "https://raw.githubusercontent.com"
HUB = "https://huggingface.co/datasets"


@dataclass(frozen=True, kw_only=True)
class Published:
    """One file at a pinned revision."""

    url: str
    # None for an archive made on request, whose bytes may change while its content does not.
    sha256: str | None
    size: int | None
    # For such an archive, which unpacks to its `data` folder: file or folder in there -> sha256.
    members: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What it is called in the cache."""
        return "data" if self.members else self.url.rpartition("/")[2]


@dataclass(frozen=True, kw_only=True)
class DataSet:
    # As `memeval fetch` and `--memeval-suite` spell it.
    name: str
    licence: str
    credit: str
    files: tuple[Published, ...]
    # Whether it is the size that its benchmark's bare name means.
    usual: bool = False
    # The sizes, smallest first, where they all come in one download.
    parts: tuple[str, ...] = ()
    # What to do once it is fetched, unless that is to run it as a suite.
    use: str | None = None

    @property
    def folder(self) -> Path:
        return cache_folder() / "data" / self.name.replace(":", "-")

    def fetched(self) -> Path | None:
        """Its folder, if `memeval fetch` has finished."""
        return self.folder if all((self.folder / f.name).exists() for f in self.files) else None


def by_name(*data_sets: DataSet) -> dict[str, DataSet]:
    """Where a benchmark comes in several sizes, the largest goes last."""
    return {data_set.name: data_set for data_set in data_sets}


def find(name: str, data_sets: Mapping[str, DataSet]) -> DataSet | None:
    usual = (one for one in data_sets.values() if one.usual and one.name.startswith(f"{name}:"))
    return data_sets.get(name) or next(usual, None)


def identify(checksums: Iterable[str], data_sets: Mapping[str, DataSet]) -> str | None:
    """The names of the data sets that consist of exactly these files."""
    found = set(checksums)
    whole = [one for one in data_sets.values() if all(file.sha256 in found for file in one.files)]
    if found != {file.sha256 for known in whole for file in known.files}:
        return None
    return ", ".join(known.name for known in whole)
