"""A run that was interrupted under the release goes on, and asks nothing twice."""

import pytest

from tests.release.runs import INTERRUPTED, outcomes

# How many queries were answered before the last line was stored.
KEPT = {"lifecycle": 5, "benchmarks": 18, "stream": 14}


@pytest.mark.parametrize("name", INTERRUPTED)
def test_it_resumes_to_the_results_of_an_unbroken_run(project, name):
    arguments, _ = INTERRUPTED[name]
    _, unbroken = project.run(*arguments)
    asked = project.queries()
    (project.path / ".memeval").rename(project.path / ".unbroken")
    project.restore(f"interrupted/{name}")
    _, resumed = project.run(*arguments, "--memeval-resume")
    assert outcomes(resumed) == outcomes(unbroken)
    assert project.queries() == asked[KEPT[name] :]
