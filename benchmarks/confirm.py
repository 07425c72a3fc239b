"""How `--memeval-confirm=4` treats an engine that fails by chance, and one with a real fault.

Usage, from the project's root: python -m benchmarks.confirm [RUNS]
The baseline, the confirming and the gate are the plugin's own, on the cases of `mini`. A play is
`reference`'s real result, or with a chance of 7% that of an engine that stored nothing.
"""

import random
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from pytest_memeval.adapters.reference import Reference
from pytest_memeval.report.gates.baselines import Baselines
from pytest_memeval.run.confirm import confirmed
from pytest_memeval.run.plan import make_plan
from pytest_memeval.run.runner import Runner
from pytest_memeval.settings.load import settings_from

CHANCE = 0.07


class Forgetful(Reference):
    def query(self, query):
        return []

    def export(self, request):
        return []


class Trial:
    def __init__(self, root):
        settings = settings_from({"confirm": 4}, root, "")
        self.plan = make_plan(settings, ["noisy"], root)
        self.jobs = self.plan.jobs()
        runner = Runner(settings=settings, folder=root)
        self.good, self.bad = (
            {job.key: runner.run(job, engine) for job in self.jobs}
            for engine in (Reference(), Forgetful())
        )

    def run(self, chance, *, recording=False, broken=None):
        """Whether it is green, and its plays for each case."""
        plays = 0

        def play(job, take=0):
            nonlocal plays
            plays += 1
            good, bad = self.good[job.key], self.bad[job.key]
            unlucky = chance.random() < CHANCE
            pairs = zip(good.results, bad.results, strict=True)
            results = [worse if unlucky or one.id == broken else one for one, worse in pairs]
            return good.model_copy(update={"results": results})

        baselines = Baselines(plan=self.plan, recording=recording)
        baselines.load(partial=False)
        cases = (confirmed(play(job), job, baselines, play) for job in self.jobs)
        results = [result for case in cases for result in case.results]
        gates = list(
            baselines.record(results, lambda *_: (), finished=True)
            if recording
            else baselines.gates(results, lambda *_: (), lambda _: None)
        )
        return [gate.status for gate in gates] == ["passed"], plays / len(self.jobs)


def main(runs=300):
    chance, rows = random.Random(0), {"update": [], "no fault": [], "one probe broken": []}
    with TemporaryDirectory() as scratch:
        trial = Trial(Path(scratch))
        probes = [
            r.id for case in trial.bad.values() for r in case.results if r.outcome == "failed"
        ]
        for _ in range(runs):
            (trial.plan.settings.baselines / "noisy.ambr").unlink(missing_ok=True)
            rows["update"].append(trial.run(chance, recording=True))
            rows["no fault"].append(trial.run(chance))
            rows["one probe broken"].append(trial.run(chance, broken=chance.choice(probes)))
    print(f"{len(trial.jobs)} cases, {len(probes)} probes, a new baseline for each of {runs} runs")
    for name, outcomes in rows.items():
        green, plays = zip(*outcomes, strict=True)
        cost = f"plays x{mean(plays):.2f}, at most x{max(plays):.2f}"
        print(f"{name:17} green in {sum(green):4}; {cost}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
