"""A played case on its way to the controller. One may have tens of thousands of results.

It is the case's JSON, compressed, with a line for each result: nobody holds all of the text.
"""

import base64
import gzip
from collections.abc import Iterator
from io import BytesIO
from itertools import chain, islice, takewhile
from typing import Any

from pydantic_core import to_json

from pytest_memeval.cases.result import CaseResult, Result

_BEFORE_RESULTS = b',"results":['
_BEFORE_RECORDING = b'],"recording":'
_SHARED_FIELDS = ("scores", "tags", "candidates", "warnings")


def pack_case(case: CaseResult) -> str:
    head = case.model_dump_json(exclude={"results", "recording"}).encode()
    packed = BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as file:
        file.write(head[:-1] + _BEFORE_RESULTS + b"\n")
        for place, result in enumerate(case.results):
            file.write((b"," if place else b"") + result.model_dump_json().encode() + b"\n")
        file.write(_BEFORE_RECORDING + b"\n")
        file.writelines(_recording_pieces(case.recording))
        file.write(b"}")
    return base64.b64encode(packed.getvalue()).decode()


def _recording_pieces(recording: dict[str, Any] | None) -> Iterator[bytes]:
    if recording is None:
        yield b"null"
        return
    rest = {name: value for name, value in recording.items() if name != "items"}
    yield to_json(rest)[:-1] + b',"items":['
    items, gap = iter(recording["items"]), b""
    while batch := list(islice(items, 1000)):
        yield gap + to_json(batch, inf_nan_mode="null")[1:-1]
        gap = b","
    yield b"]}"


def json_pieces(packed: str) -> Iterator[bytes]:
    """Joined, they are the case's JSON on one line."""
    with _opened(packed) as file:
        while piece := file.read(1 << 16):
            yield piece.replace(b"\n", b"")


def unpack_case(packed: str) -> CaseResult:
    """Without its recording."""
    with _opened(packed) as file:
        case = CaseResult.model_validate_json(file.readline() + b"]}")
        rows = takewhile(lambda line: not line.startswith(_BEFORE_RECORDING), file)
        shared: dict[object, Any] = {}
        case.results = [
            slimmed(Result.model_validate_json(row.removeprefix(b",")), shared) for row in rows
        ]
    return case


def slimmed(result: Result, shared: dict[object, Any]) -> Result:
    """Every result is held to the end of the run, so those that are alike share their parts."""
    values = vars(result)
    values["evidence"] = [shared.setdefault(item, item) for item in result.evidence]
    values["background"] = tuple([shared.setdefault(one, one) for one in result.background])
    for name in _SHARED_FIELDS:
        values[name] = shared.setdefault((name, *chain(*values[name].items())), values[name])
    result.model_fields_set.clear()
    return result


def _opened(packed: str) -> gzip.GzipFile:
    return gzip.GzipFile(fileobj=BytesIO(base64.b64decode(packed)))
