"""Rewrites the table of faults in docs/axes.md: `make faults`."""

import re
from collections import Counter
from functools import cache

from pytest_memeval.cases.axes import AXES
from tests.paths import ROOT
from tests.suites.lifecycle.matrix import Matrix
from tests.suites.lifecycle.mutants import REPORTED
from tests.suites.lifecycle.support import cases, without_diagnosis

HEAD = "| Fault | What goes wrong | Caught on | Also fails |\n|---|---|---|---|"


@cache
def matrix(split="dev", diagnosed=True):
    """Of `mini`."""
    return Matrix(case if diagnosed else without_diagnosis(case) for case in cases(split=split))


def on_axis(axis):
    return lambda case: case.probes[0].ref.axis == axis


def failures_of(mutant):
    """Only its own axis pays for diagnosis. `sharing` rests on most others, and is left out."""
    own, shares = on_axis(mutant.axis), on_axis("sharing")
    outcomes = matrix().outcomes(mutant.engine(), own)
    outcomes += matrix(diagnosed=False).outcomes(
        mutant.engine(), lambda case: not (own(case) or shares(case))
    )
    return [one for one in outcomes if one.score.outcome == "failed"]


def row(mutant, failures):
    counts = Counter(one.axis for one in failures)
    others = [f"`{axis}` {counts[axis]}" for axis in AXES if counts[axis] and axis != mutant.axis]
    also = "every other axis" if len(others) == len(AXES) - 2 else ", ".join(others)
    return f"| {mutant.name} | {mutant.about} | `{mutant.axis}` {counts[mutant.axis]} | {also} |"


if __name__ == "__main__":
    page = ROOT / "docs/axes.md"
    rows = "\n".join(row(mutant, failures_of(mutant)) for mutant in REPORTED.values())
    table = f"<!-- faults -->\n{HEAD}\n{rows}\n<!-- end -->"
    text = re.sub(r"(?s)<!-- faults -->.*?<!-- end -->", lambda _: table, page.read_text("utf-8"))
    page.write_text(text, "utf-8")
