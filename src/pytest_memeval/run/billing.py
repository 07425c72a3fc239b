"""Making a report's model use hold all that its run paid for."""

from collections.abc import Sequence
from pathlib import Path

from pytest_memeval.cases.result import ModelUse
from pytest_memeval.models.bill import Bill

# A built-in engine's own calls are in its `usage`.
_ROLES = ("reader", "judge")


def with_lost_calls(reported: Sequence[ModelUse], folder: Path) -> list[ModelUse]:
    """A case that was stopped, killed or played again on resuming has no result to carry its calls.

    The bill in the run's folder has them. It lacks those of remote workers, so the larger counts.
    """
    uses = {(use.arm, use.role, use.model): use for use in reported}
    for row in Bill(folder).meter().rows():
        billed = ModelUse(**row)
        key = billed.arm, billed.role, billed.model
        known = uses.get(key, ModelUse(arm=billed.arm, role=billed.role, model=billed.model))
        if billed.role in _ROLES and billed.calls > known.calls:
            uses[key] = billed.model_copy(update={"cache_hits": known.cache_hits})
    return [uses[key] for key in sorted(uses)]
