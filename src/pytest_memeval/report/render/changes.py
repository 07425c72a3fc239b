"""A comparison at a glance: what `memeval compare` says."""

from collections.abc import Iterator, Sequence

from pytest_memeval.report.render.blocks import (
    MISSING,
    Block,
    Grid,
    Heading,
    Note,
    count,
    share,
    signed,
)
from pytest_memeval.report.render.gate_notes import probe_notes
from pytest_memeval.report.render.overview import direction_note, is_main, suite_title
from pytest_memeval.report.statistics.comparison import Change, Comparison, Test, change_in
from pytest_memeval.report.statistics.metrics import metric_names
from pytest_memeval.report.statistics.pairing import Pairing

_SHOWN_PROBES = 20
_COLUMNS = ("n", "before", "after", "change", "95% CI")
_RESULTS = {"passed": "ok", "failed": "DROP", "underpowered": "underpowered"}


def changes(comparisons: Sequence[Comparison], *, everything: bool) -> Iterator[Block]:
    for comparison in comparisons:
        pairing = comparison.pairing
        engines = " -> ".join(dict.fromkeys([pairing.earlier_engine or "?", pairing.engine]))
        title = f"{engines} on {suite_title(pairing.suite)}"
        if not comparison.tests:
            yield Heading(title, "no probe was scored in both reports")
            continue
        yield Heading(title, pairing.suite.deciding_metric)
        yield Grid(["axis", *_COLUMNS, "test"], [_test_row(test) for test in comparison.tests])
        if others := list(other_changes(pairing, everything=everything)):
            yield Grid(["other metrics", *_COLUMNS], [[c.metric, *_figures(c)] for c in others])
            yield from direction_note([change.metric for change in others])
        flips = comparison.flips()
        yield from probe_notes(flips, None if everything else _SHOWN_PROBES)
        if dropped := {result.id for result in pairing.dropped}:
            yield Note("left out", f"{len(dropped):,} of the earlier probes did not run")
        if not flips:
            yield Note("probes", "none changed its outcome")


def other_changes(pairing: Pairing, *, everything: bool) -> Iterator[Change]:
    for name in metric_names([after for _, after in pairing.pairs]):
        wanted = name != pairing.suite.deciding_metric and (
            everything or is_main(name, pairing.suite)
        )
        if wanted and (change := change_in(pairing.pairs, name)):
            yield change


def _test_row(test: Test) -> list[str]:
    return [test.axis or "all", *_figures(test.change), _RESULTS[test.finding.status]]


def _figures(change: Change) -> list[str]:
    interval = ",".join(map(signed, change.interval)) if change.interval else MISSING
    difference = signed(change.after - change.before)
    return [count(change.pairs), share(change.before), share(change.after), difference, interval]
