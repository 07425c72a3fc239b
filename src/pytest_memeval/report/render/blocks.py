"""What to show, apart from how: the terminal and Markdown render the same blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_memeval.report.envelope.report import Interval

MISSING = "-"
NO_AXIS = "(no axis)"


@dataclass(frozen=True)
class Heading:
    title: str
    detail: str = ""


@dataclass(frozen=True)
class Grid:
    """A table. The first column names each row, and the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # A terminal cuts the cells of figures to this many characters.
    widest: int = 16


@dataclass(frozen=True)
class Note:
    label: str
    text: str
    # Shown below it, one to a line and never wrapped: probe ids, or a command.
    items: Sequence[str] = ()


@dataclass(frozen=True)
class Listing:
    """A phrase for each of several names."""

    label: str
    entries: Sequence[tuple[str, str]]


Block = Heading | Grid | Note | Listing


def share(value: float | None) -> str:
    """Three places, but never 1.000 or 0.000 for a figure that is not quite that."""
    if value is None:
        return MISSING
    return f"{min(max(value, 0.001), 0.999) if 0 < value < 1 else value:.3f}"


def span(interval: Interval | None) -> str:
    if interval is None:
        return MISSING
    low, high = interval
    return f"{low:.2f}-{high:.2f}" if low >= 0 else f"{low:.2f} to {high:.2f}"


def count(number: int) -> str:
    return f"{number:,}"


def milliseconds(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    return f"{seconds * 1000:,.{2 if seconds < 0.001 else 1 if seconds < 0.01 else 0}f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return MISSING
    if seconds < 1:
        return f"{milliseconds(seconds)} ms"
    return f"{seconds:.3g} s" if seconds < 120 else f"{seconds / 60:,.0f} min"


def dollars(cost: float | None) -> str:
    if cost is None:
        return "price unknown"
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"


def causes(counts: Mapping[str, int]) -> list[str]:
    return [f"{number:,} {cause.replace('_', ' ')}" for cause, number in counts.items()]


def first_few(items: Sequence[str], most: int) -> list[str]:
    if len(items) <= most + 1:
        return list(items)
    return [*items[:most], f"and {len(items) - most:,} more"]


def signed(change: float) -> str:
    return f"{change:+.3f}" if abs(change) > 1e-12 else "0.000"
