"""A run that was interrupted under the release goes on, and asks nothing twice."""

import pytest

from tests.release.runs import INTERRUPTED, outcomes

# How many queries were answered before the last line was stored.
KEPT = {"lifecycle": 5, "benchmarks": 18, "stream": 14}


def hashes(report):
    return [suite["hash"] for suite in report["suites"]]


@pytest.mark.parametrize("name", INTERRUPTED)
def test_it_resumes_to_the_results_of_an_unbroken_run(project, name):
    arguments, _ = INTERRUPTED[name]
    _, unbroken = project.run(*arguments)
    asked = project.queries()
    (project.path / ".memeval").rename(project.path / ".unbroken")
    _, then = project.restore(f"interrupted/{name}")
    result, resumed = project.run(*arguments, "--memeval-resume")
    if name == "lifecycle" and hashes(then) != hashes(unbroken):
        # With scenarios added, it is another run.
        result.stderr.fnmatch_lines(["*Cannot resume*lifecycle*"])
        return
    assert outcomes(resumed) == outcomes(unbroken)
    assert project.queries() == asked[KEPT[name] :]
