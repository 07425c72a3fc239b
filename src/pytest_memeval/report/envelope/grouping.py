"""The ways in which results are grouped and ordered."""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import Protocol, TypeVar

from pytest_memeval.cases.axes import AXES
from pytest_memeval.cases.own import RESERVED_SUITES
from pytest_memeval.cases.result import SUT_ARM, ProbeIdentity

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

# The user's own scenarios and tests count toward their axis on the scorecard and in gates.
POOLED_SUITES = ("lifecycle", *RESERVED_SUITES)

# (dimension, value), such as ("axis", "decay"). None is the whole suite.
Slice = tuple[str, str] | None

_AXIS_ORDER = {axis: place for place, axis in enumerate(AXES)}
_DIGITS = re.compile(r"([0-9]{1,18})")


class OnArm(Protocol):
    suite: str
    engine: str
    arm: str


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """In the order in which each key first appears."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def arm_key(item: OnArm) -> tuple[str, str, str]:
    return item.suite, item.engine, item.arm


def arm_order(item: OnArm) -> tuple[bool, str, bool, str, str]:
    """Built-in suites before the user's own, and the engines under test before the controls."""
    return item.suite in RESERVED_SUITES, item.suite, item.arm != SUT_ARM, item.arm, item.engine


def pool_of(suite: str) -> str:
    return POOLED_SUITES[0] if suite in POOLED_SUITES else suite


def cluster_of(probe: ProbeIdentity) -> tuple[str, str]:
    return probe.suite, probe.cluster or probe.case


def axis_order(axis: str | None) -> tuple[int, bool, str]:
    return _AXIS_ORDER.get(axis or "", len(AXES)), axis is None, axis or ""


def natural_order(name: str) -> list[str]:
    """Sorts recall@5 before recall@10."""
    return [part.zfill(18) if part.isdigit() else part for part in _DIGITS.split(name)]


P = TypeVar("P", bound=ProbeIdentity)


def sliced(probes: Iterable[P]) -> dict[Slice, list[P]]:
    """The whole, then each axis, each track and each value of each tag."""
    whole = list(probes)
    parts: dict[tuple[str, str], list[P]] = {}
    for probe in whole:
        for dimension, value in (probe.tags | {"axis": probe.axis, "track": probe.track}).items():
            if value is not None:
                parts.setdefault((dimension, value), []).append(probe)
    ordered: dict[Slice, list[P]] = {None: whole}
    return ordered | {part: parts[part] for part in sorted(parts, key=_slice_order)}


def slice_fields(part: Slice) -> dict[str, str]:
    return dict([part]) if part else {}


def _slice_order(part: tuple[str, str]) -> tuple[object, ...]:
    dimension, value = part
    place = axis_order(value)[0] if dimension == "axis" else 0
    return dimension != "axis", dimension != "track", dimension, place, natural_order(value), value
