"""BEAM's formulas: the mean over a rubric, and the order of events."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import sqrt
from statistics import fmean


def rubric_mean(marks: Sequence[float], half_credit: bool) -> float:
    return fmean(marks if half_credit else map(int, marks))


def align(answer: str, events: Sequence[str], same: Callable[[str, str], bool]) -> list[str]:
    """The answer's lines, each replaced by the first unused event that it describes, if any."""
    unused = list(events)
    lines = []
    for line in answer.split("\n"):
        event = next((e for e in unused if line.strip() and same(e, line)), None)
        if event is not None:
            unused.remove(event)
        lines.append(line if event is None else event)
    return lines


@dataclass(frozen=True, slots=True)
class Ordering:
    precision: float
    recall: float
    f1: float
    # Kendall's tau-b, moved to between 0 and 1. It has no value if a ranking is constant.
    tau_norm: float | None
    # Whether every event is there, in order, whatever other lines stand between them.
    right: bool


def ordering(lines: Sequence[str], events: Sequence[str]) -> Ordering:
    """How aligned `lines` compare with the true order of `events`."""
    found = set(lines) & set(events)
    strays = sum(line not in events for line in lines)
    precision = len(found) / (len(found) + strays) if found else 0.0
    recall = len(found) / len(set(events)) if found else 0.0
    items = list(dict.fromkeys([*events, *lines]))
    tau = _tau_b(_ranks(items, events), _ranks(items, lines))
    return Ordering(
        precision=precision,
        recall=recall,
        f1=2 * precision * recall / (precision + recall) if found else 0.0,
        tau_norm=None if tau is None else (tau + 1) / 2,
        right=[line for line in lines if line in events] == list(events),
    )


def _ranks(items: Sequence[str], order: Sequence[str]) -> list[int]:
    places = {item: place for place, item in enumerate(order, 1)}
    return [places.get(item, len(items) + 1) for item in items]


def _tau_b(first: Sequence[int], second: Sequence[int]) -> float | None:
    agreement = untied_first = untied_second = 0
    for (a1, b1), (a2, b2) in combinations(zip(first, second, strict=True), 2):
        one, other = (a1 > a2) - (a1 < a2), (b1 > b2) - (b1 < b2)
        agreement += one * other
        untied_first += abs(one)
        untied_second += abs(other)
    pairs = untied_first * untied_second
    return agreement / sqrt(pairs) if pairs else None
