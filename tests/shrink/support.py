"""The `memeval` fixture and the shrinker, without a pytest run around them."""

from pytest_memeval.cases.job import Job
from pytest_memeval.contract import Unsupported
from pytest_memeval.run.runner import Runner
from pytest_memeval.settings.model import Settings
from pytest_memeval.shrink.shrinker import shrink


class Host:
    def skip(self, reason):
        raise Unsupported(reason)

    def explain(self, score):
        return f"{score.reason} [{score.cause}]"


def job_of(suite, case):
    return Job(suite=suite, case=case, probes=case.probes, engine="mine")


def shrunk_failures(folder, suite, engine, cases=None, runner=Runner, **settings):
    """For each probe that `engine` fails: its result, and what shrinking made of it."""
    runner = runner(settings=Settings(**settings), folder=folder)
    for case in suite.cases if cases is None else cases:
        job = job_of(suite, case)
        for probe, result in zip(job.probes, runner.run(job, engine).results, strict=True):
            if result.outcome == "failed":
                yield result, shrink(runner, job, probe, result, engine)
