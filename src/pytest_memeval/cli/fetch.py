"""`memeval fetch`: download a public benchmark into the user's cache."""

import argparse
import sys
import time

import httpx

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.shared.download import download, is_intact
from pytest_memeval.suites.shared.sources import DATA_SETS, USUAL_SIZES, DataSet


def configure(parser: argparse.ArgumentParser) -> None:
    usual = " ".join(f"{name} means {size}." for name, size in USUAL_SIZES.items())
    parser.add_argument(
        "names", nargs="+", metavar="NAME", help=f"one of {', '.join(DATA_SETS)}. {usual}"
    )
    parser.add_argument(
        "--mirror",
        metavar="URL",
        help="get each file from URL/FILE, not from its publisher; the checksums still apply",
    )


def run(arguments: argparse.Namespace) -> int:
    data_sets = [_data_set(name) for name in arguments.names]
    if arguments.mirror is not None:
        _check_mirror(arguments.mirror)
    for data_set in data_sets:
        _fetch(data_set, arguments.mirror)
    return 0


def _data_set(name: str) -> DataSet:
    key = name.strip().lower()
    if found := DATA_SETS.get(USUAL_SIZES.get(key, key)):
        return found
    raise InputError(f"There is no data set {name!r} to fetch. {suggest(name, DATA_SETS)}")


def _check_mirror(mirror: str) -> None:
    try:
        url = httpx.URL(mirror)
        if url.scheme in ("http", "https") and url.host:
            return
    except httpx.InvalidURL:
        pass
    raise InputError("--mirror must be a URL that starts with http:// or https://.")


def _fetch(data_set: DataSet, mirror: str | None) -> None:
    print(
        f"{data_set.name}\n  Licence: {data_set.licence}\n  Credit: {data_set.credit}", flush=True
    )
    for file in data_set.files:
        target, name = data_set.folder / file.name, file.url.rpartition("/")[2]
        if is_intact(file, target):
            print(f"  Already here, and checked: {target}")
            continue
        meter = _Meter(name)
        try:
            url = f"{mirror.rstrip('/')}/{name}" if mirror else file.url
            download(file, url, target, meter.show)
        finally:
            meter.close()
        print(f"  Saved and checked: {target}")
    if data_set.name == "locomo-audit":
        print("  To apply it: --memeval-set suites.locomo.errata=true")
    else:
        print(f"  To run it: pytest memeval --memeval-sut=bm25 --memeval-suite={data_set.name}")


class _Meter:
    """One line that is rewritten on a terminal. In a log, a line every ten seconds."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._terminal = sys.stderr.isatty()
        self._line = self._shown = ""
        self._due = 0.0

    def show(self, held: int, size: int | None) -> None:
        of_all = f" of {size / 1e6:,.1f} MB ({held / size:.0%})" if size else " MB"
        self._line = f"  {self._name}: {held / 1e6:,.1f}{of_all}"
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + (0.1 if self._terminal else 10)
            self._print()

    def close(self) -> None:
        self._print()
        if self._terminal and self._line:
            print(file=sys.stderr)

    def _print(self) -> None:
        if self._line != self._shown:
            text = f"\r{self._line}" if self._terminal else f"{self._line}\n"
            print(text, end="", file=sys.stderr, flush=True)
            self._shown = self._line
