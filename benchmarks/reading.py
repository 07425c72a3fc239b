"""The figures of docs/reading.md: `python -m benchmarks.reading [accuracy] [layouts] [speed]`."""

import argparse
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
# The last commit that judged whole items by the words in them.
BY_ITEMS = "a0fdecb"
MOST_SLOWDOWN, MOST_WRONG, MOST_UNDECIDED, MOST_CHANGED = 1.3, 0.05, 0.15, 0.02
ROUNDS = 5
# Their faults lie in each item's own score or links. A block has none, and so not the fault.
OF_SEPARATE_ITEMS = ("distances-as-scores", "one-conflict-link")

# Run in a fresh process, so that imports and compiling the patterns are paid for.
SCORING = """
import sys, time
from importlib import import_module
from pytest_memeval.adapters.bm25 import Bm25
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.scoring.score import score_case

loader, types, engine, *ids = sys.argv[1:]
request = import_module(f"pytest_memeval.{types}").SuiteRequest(name="lifecycle", tier="mini")
start = time.process_time()
refs = import_module(f"pytest_memeval.{loader}").load(request).cases
cases = [ref.load() for ref in refs if ref.id in ids or not ids]
adapter = {"reference": Reference, "bm25": Bm25}[engine]()
scoring = 0
for case in cases:
    recording = play(case, adapter, PlayOptions())
    before = time.process_time()
    score_case(case, recording, case.probes)
    scoring += time.process_time() - before
print(scoring, time.process_time() - start, *(case.id for case in cases))
"""


def accuracy() -> bool:
    from tests.scoring.reading.replies import CORPUS, marks_of, rows_of

    for name in ("development", "held_out"):
        rows = rows_of(CORPUS / f"{name}.jsonl")
        marks = marks_of(rows)
        shares = ", ".join(f"{n} {mark} ({n / len(rows):.1%})" for mark, n in marks.most_common())
        print(f"{name}: {len(rows)} replies, {shares}")
    wrong = marks["wrong pass"] + marks["wrong fail"]
    return wrong <= MOST_WRONG * len(rows) and marks["undecided"] <= MOST_UNDECIDED * len(rows)


def layouts() -> bool:
    """Every mutant, in every style. `sharing` has mutants of its own, and is left out."""
    from pytest_memeval.adapters.bm25 import Bm25
    from pytest_memeval.adapters.reference import Reference
    from tests.suites.lifecycle.layouts import STYLES, Restyling
    from tests.suites.lifecycle.mutants import MUTANTS
    from tests.suites.lifecycle.mutants.table import matrix, on_axis

    engines = {"reference": Reference, "bm25": Bm25} | {n: m.engine for n, m in MUTANTS.items()}
    restyling, changed, escaped = Restyling(matrix(diagnosed=False)), defaultdict(Counter), []
    shares = on_axis("sharing")
    for name, engine in engines.items():
        plain, styled = restyling.outcomes(engine(), lambda case: not shares(case))
        for style, outcomes in styled.items():
            pairs = list(zip(plain, outcomes, strict=True))
            changed[style][name] = sum(a.score.outcome != b.score.outcome for a, b in pairs)
            failed = {one.axis for one in outcomes if one.score.outcome == "failed"}
            is_mended = name in OF_SEPARATE_ITEMS and style != "reworded"
            if name in MUTANTS and MUTANTS[name].axis not in failed and not is_mended:
                escaped.append(f"{name} as {style}")
    for style in STYLES:
        counts, [(worst, most)] = changed[style], changed[style].most_common(1)
        print(
            f"{style}: of {len(plain)} verdicts, {counts['reference']} differ on reference, "
            f"{counts['bm25']} on bm25, and at most {most} ({most / len(plain):.1%}, {worst})"
        )
    print(f"{len(MUTANTS)} mutants; escaped: {', '.join(escaped) or 'none'}")
    return not escaped and all(
        max(c.values()) <= MOST_CHANGED * len(plain) for c in changed.values()
    )


def speed() -> bool:
    ratios = []
    with TemporaryDirectory() as old:
        archive = subprocess.check_output(["git", "archive", BY_ITEMS, "src", "suites"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=old, check=True)
        trees = {
            Path(old): ["suites.scenarios.lifecycle", "suites.suite"],
            ROOT: ["suites.lifecycle.loader", "cases.suite"],
        }
        # Both sides play the cases that the earlier one has. This also writes the byte code.
        ids, _ = (_printed(*tree, "bm25")[2:] for tree in trees.items())
        for engine in ("reference", "bm25"):
            rounds = [[_printed(*t, engine, *ids) for t in trees.items()] for _ in range(ROUNDS)]
            for part, name in enumerate(("scoring", "loading, playing and scoring")):
                before, after = (median(float(r[side][part]) for r in rounds) for side in (0, 1))
                print(f"{engine}, {name}: {after:.3f} s, {after / before:.2f} times {before:.3f} s")
                ratios.append(after / before)
    return max(ratios) <= MOST_SLOWDOWN


def _printed(tree: Path, modules: list[str], *arguments: str) -> list[str]:
    kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
    command = [sys.executable, "-c", SCORING, *modules, *arguments]
    output = subprocess.check_output(command, env=kept | {"PYTHONPATH": str(tree / "src")})
    return output.decode().split()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, layouts, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    missed = [name for name in parser.parse_args().parts or parts if not parts[name]()]
    sys.exit(f"Missed the target: {', '.join(missed)}" if missed else 0)
