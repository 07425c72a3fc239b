"""`memeval fetch`: download a public benchmark into the user's cache."""

import argparse
import sys
import time

import httpx

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.loading import all_definitions
from pytest_memeval.suites.shared.download import download, is_intact
from pytest_memeval.suites.shared.receipts import read_receipt
from pytest_memeval.suites.shared.sources import DataSet, find


def configure(parser: argparse.ArgumentParser) -> None:
    known = _data_sets()
    usual = " ".join(f"{n.partition(':')[0]} means {n}." for n, one in known.items() if one.usual)
    parser.add_argument(
        "names", nargs="+", metavar="NAME", help=f"one of {', '.join(known)}. {usual}"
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


def _data_sets() -> dict[str, DataSet]:
    return {n: one for suite in all_definitions().values() for n, one in suite.data_sets.items()}


def _data_set(name: str) -> DataSet:
    known = _data_sets()
    if found := find(name.strip().lower(), known):
        return found
    raise InputError(f"There is no data set {name!r} to fetch. {suggest(name, known)}")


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
        lacks_receipt = file.members and not mirror and not read_receipt(file)
        if not lacks_receipt and is_intact(file, target):
            print(f"  Already here, and checked: {target}")
            continue
        meter = _Meter(name)
        try:
            url = f"{mirror.rstrip('/')}/{name}" if mirror else file.url
            download(file, url, target, meter.show)
        finally:
            meter.close()
        print(f"  Saved and checked: {target}")
    to_run = f"To run it: pytest memeval --memeval-sut=bm25 --memeval-suite={data_set.name}"
    print(f"  {data_set.use or to_run}")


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
