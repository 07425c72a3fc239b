"""What `--memeval-padding=facts` saves on `mini`, and which planted faults it lets through.

Usage, from the project's root: python -m benchmarks.padding_faults
"""

from pytest_memeval.adapters.reference import Reference
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.scoring.score import score_case
from tests.suites.lifecycle.matrix import reading_once
from tests.suites.lifecycle.mutants import MUTANTS
from tests.suites.lifecycle.support import cases, without_diagnosis

AS_FACTS = PlayOptions(writes_padding=True)


def fails(engine, case):
    scores = score_case(case, play(case, engine, AS_FACTS), case.probes)
    return any(score.outcome == "failed" for score in scores.values())


def caught_on(mutant, played):
    """Its own axis if that catches it, or else the first other that does."""
    ordered = sorted(played, key=lambda case: case.probes[0].ref.axis != mutant.axis)
    engine = mutant.engine()
    return next((case.probes[0].ref.axis for case in ordered if fails(engine, case)), None)


def main():
    played = [without_diagnosis(case) for case in cases()]
    with reading_once():
        for name, options in (("events", PlayOptions()), ("facts", AS_FACTS)):
            ingested = sum(play(case, Reference(), options).bill.events for case in played)
            print(f"padding as {name}: {ingested:,} events ingested")
        assert not any(fails(Reference(), case) for case in played)
        found = {name: caught_on(mutant, played) for name, mutant in MUTANTS.items()}
    print(f"{sum(map(bool, found.values()))} of {len(found)} faults are caught")
    for name, axis in found.items():
        if axis != MUTANTS[name].axis:
            print(f"  {name} ({MUTANTS[name].about}): {f'only on {axis}' if axis else 'MISSED'}")


if __name__ == "__main__":
    main()
