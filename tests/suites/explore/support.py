"""Exploring without the plugin, one timeline at a time."""

from functools import cache
from pathlib import Path
from tempfile import gettempdir

from pytest_memeval.run.plan import make_plan
from pytest_memeval.run.runner import Runner
from pytest_memeval.settings.load import settings_from


@cache
def _default_tier():
    root = Path(gettempdir())
    settings = settings_from({"suite": ["explore"]}, root, "a test")
    return Runner(settings=settings, folder=root), make_plan(settings, ["engine"], root).jobs()


def first_failure(engine):
    """The result of the first timeline of the default tier that does not pass, or None."""
    runner, jobs = _default_tier()
    results = (runner.run(job, engine).results[0] for job in jobs)
    return next((result for result in results if result.outcome != "passed"), None)
