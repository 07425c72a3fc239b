"""What the page shows side by side: each engine and arm of each report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_memeval.report.envelope.grouping import grouped, pool_of
from pytest_memeval.report.envelope.report import Report
from pytest_memeval.report.render.arms import Arm, arms_of
from pytest_memeval.report.render.page.markup import Markup, minor, tag

# page.css has this many colours.
_COLOURS = 8


@dataclass(frozen=True)
class Series:
    arm: Arm
    # The same engine and arm of a report have the same number in every suite.
    number: int
    name: str
    # The report's label, when there are several.
    run: str

    @property
    def label(self) -> str:
        return f"{self.name}, {self.run}" if self.run else self.name

    @property
    def pool(self) -> str:
        return pool_of(self.arm.suites[0].name)

    @property
    def colour(self) -> str:
        return f"c{self.number % _COLOURS}"

    def heading(self) -> Markup:
        notes = [self.run, "" if self.arm.tested else "control"]
        key = tag("span", class_=f"key {self.colour}", aria_hidden="true")
        return tag("span", key, self.name, " ", minor(", ".join(filter(None, notes))))


def series_of(reports: Mapping[str, Report]) -> list[Series]:
    """The engines under test first, so that they stand next to each other."""
    arms = [(label, arm) for label, report in reports.items() for arm in arms_of(report)]
    arms.sort(key=lambda pair: not pair[1].tested)
    same = grouped(arms, lambda pair: (pair[0], pair[1].engine, pair[1].name))
    return [
        Series(arm, number, _name(arm), label if len(reports) > 1 else "")
        for number, group in enumerate(same.values())
        for label, arm in group
    ]


def in_focus(series: Sequence[Series]) -> Series:
    """The first engine under test in the last run that has one."""
    tested = [one for one in series if one.arm.tested] or series
    last = max(tested, key=lambda one: one.number)
    return next(one for one in tested if one.run == last.run)


def _name(arm: Arm) -> str:
    return arm.engine if arm.tested or arm.engine == arm.name else f"{arm.engine}/{arm.name}"
