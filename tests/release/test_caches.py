"""Replies that were paid for under the release are not paid for again."""

import pytest

from tests.models.project import import_beforehand
from tests.release.runs import CACHED, models, setting

# The upgrade step: a model on another host needs a price.
FREE = setting(models={f"prices.{name}.input": 0 for name in ("reader", "judge", "e")})


@pytest.fixture(scope="module", autouse=True)
def _imported():
    import_beforehand()


@pytest.mark.parametrize("name", CACHED)
def test_every_call_is_a_hit(project, name, monkeypatch):
    project.copy(f"caches/{name}", "cache")
    monkeypatch.setenv("MEMEVAL_CACHE_DIR", str(project.path / "cache"))
    with models() as server:
        result, report = project.run(*CACHED[name], *FREE)
    assert [request.body for request in server.requests] == []
    assert (result.ret, report["errors"]) == (0, [])
    assert "passed" in {probe["outcome"] for probe in report["probes"]}


def test_without_the_cache_the_server_is_called(project):
    with models() as server:
        project.run(*CACHED["stream"], *FREE)
    assert {request.model for request in server.requests} == {"reader", "judge"}
