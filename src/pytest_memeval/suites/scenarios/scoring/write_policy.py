"""Figures on what an engine chose to keep, from its export or else from its replies."""

from collections.abc import Sequence

from pytest_memeval.cases.case import Export
from pytest_memeval.suites.scenarios.scoring.rules import Judged


def write_policy(judged: Sequence[Judged]) -> tuple[dict[str, float | None], str]:
    """The figures that these checks bear on, and whether they rest on an export."""
    exports = [one for one in judged if isinstance(one.reading.step, Export)]
    exports = exports or [
        Judged(one.check, export, one.doubts) for one in judged if (export := one.reading.export())
    ]
    used = exports or judged
    wanted = {value for one in used for value in one.check.present}
    kept = {value for one in used for value in one.found}
    faulty = {
        problem.value
        for one in used
        for problem in one.problems
        if problem in one.unwanted or (problem.place is not None and problem.value not in wanted)
    }
    absent = {(value, _was_erased(value, one)) for one in used for value in one.check.absent}
    erased = {value for value, was_erased in absent if was_erased}
    junk = {value for value, was_erased in absent if not was_erased}
    junk |= {value for one in used for value in one.check.hearsay}
    stale = {value for one in used for value in one.check.stale}
    repeats = [
        one.copies(value) > one.usual_copies()
        for one in used
        for value in one.check.once
        if value in one.found
    ]
    # Keeping nothing is no way to be up to date, or to forget well.
    credit = 1 if kept else 0
    shares = {
        "write.recall": (len(kept), len(wanted)),
        "write.precision": (len(kept), len(kept) + len(junk & faulty) if junk else 0),
        "write.duplicates": (sum(repeats), len(repeats)),
        "write.updates": (credit * len(stale - faulty), len(stale)),
        "write.forgetting": (credit * len(erased - faulty), len(erased)),
    }
    figures: dict[str, float | None] = {
        name: part / whole for name, (part, whole) in shares.items() if whole
    }
    return figures, "export" if exports else "black_box"


def _was_erased(value: str, judged: Judged) -> bool:
    sources = judged.reading.own_sources(value)
    return bool(sources) and all(map(judged.reading.was_erased, sources))
