"""Streaming the rows of a Parquet file, as the hub publishes data sets."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.suites.shared.fields import Fields
from pytest_memeval.suites.shared.records import open_data, refuse_impostor


def is_parquet(path: Path) -> bool:
    with open_data(path) as file:
        start = file.read(256)
    if start.startswith(b"PAR1"):
        return True
    refuse_impostor(path, start)
    if path.suffix.lower() == ".parquet":
        raise InputError(f"{path}: not a Parquet file. Download it again.")
    return False


def parquet_rows(
    path: Path, columns: Sequence[str], whose: str, start: int = 0
) -> Iterator[Fields]:
    with _opened(path) as file:
        if missing := [name for name in columns if name not in file.schema_arrow.names]:
            raise InputError(f"{path}: has no column {missing[0]!r}. Is it {whose}'s data?")
        rows = file.iter_batches(batch_size=1, columns=list(columns), use_threads=False)
        for place, row in enumerate(rows):
            if place >= start:
                yield Fields(row.to_pylist()[0], f"{path}: record {place + 1}")


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError(
            f"{path}: reading Parquet needs pyarrow. Run `pip install 'pytest-memeval[parquet]'`."
        ) from None
    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError):
        raise InputError(
            f"{path}: the Parquet file is cut off or damaged. Download or copy it again in full."
        ) from None
