"""An engine that implements the whole contract and passes every lifecycle probe.

It reads English through word lists made for the suite's sentences. Its score proves that the
scenarios can be met, and nothing else.
"""

from contextlib import AbstractContextManager, nullcontext

from pytest_memeval.adapters.opening import EngineRequest
from pytest_memeval.adapters.reference.engine import Reference
from pytest_memeval.tables import Table, read_table

__all__ = ["Reference", "open_reference"]


def open_reference(request: EngineRequest) -> AbstractContextManager[object]:
    read_table(Table, request.options, "settings table [engines.reference]")
    return nullcontext(Reference())
