"""The axis `sharing` catches each planted fault, and passes engines that are merely different."""

from dataclasses import replace
from functools import cache

import pytest

from pytest_memeval import Fact, Unsupported, evaluate
from pytest_memeval.adapters.bm25 import Bm25, _Shelf
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.suites.scenarios.files import load_files
from tests.shrink.support import shrunk_failures
from tests.suites.lifecycle.matrix import Matrix
from tests.suites.lifecycle.mutants import OF_SHARING
from tests.suites.lifecycle.support import not_passed, run, suite


@cache
def matrix(split):
    """Each scenario on its first track, which halves the cost."""
    refs = (ref for ref in reversed(suite(split=split).cases) if ref.probes[0].axis == "sharing")
    return Matrix(ref.load() for ref in {ref.cluster: ref for ref in refs}.values())


def outcomes(engine, split="dev"):
    return matrix(split).outcomes(engine)


@pytest.mark.slow
@pytest.mark.parametrize("name", OF_SHARING)
def test_a_fault_is_caught_and_its_cause_named(name):
    mutant = OF_SHARING[name]
    failures = not_passed(outcomes(mutant.engine()))
    assert {one.score.cause for one in failures} == set(mutant.causes)


@pytest.mark.heavy
@pytest.mark.parametrize("split", ["validation", "held_out"])
def test_every_fault_is_caught_with_other_words(split):
    assert [
        n for n, one in OF_SHARING.items() if not not_passed(outcomes(one.engine(), split))
    ] == []


class ExportsOnlyItsOwn(Reference):
    def export(self, request):
        grants, self.grants = self.grants, {}
        items = super().export(request)
        self.grants = grants
        return items


class FollowsCorrections(Reference):
    def covers(self, grant, memory):
        told = memory.origin
        older = self.index[told.scope].get(told.supersedes) if isinstance(told, Fact) else None
        return super().covers(grant, memory) or bool(older and self.covers(grant, older[0]))


class NamesTheOwner(Reference):
    def readable(self, scope, now, as_of=None):
        return [
            m if m.origin.scope == scope else replace(m, text=f"[{m.origin.scope.key}] {m.text}")
            for m in super().readable(scope, now, as_of)
        ]


@pytest.mark.parametrize("engine", [ExportsOnlyItsOwn, FollowsCorrections, NamesTheOwner])
def test_another_design_raises_no_alarm(engine):
    assert not_passed(outcomes(engine())) == []


def test_keyword_search_with_grants_fails_only_for_keeping_old_values():
    class Sharing(Bm25):
        def reset(self):
            super().reset()
            self.grants = {}

        def share(self, grant):
            self.grants[grant.id] = grant

        def revoke(self, grant):
            self.grants.pop(grant.id, None)

        def query(self, query):
            items = list(self._shelves[query.scope].items)
            for grant in (g for g in self.grants.values() if g.reader == query.scope):
                ids, theirs = grant.source_ids, self._shelves[grant.owner].items
                items += [item for item in theirs if ids is None or item.source_ids[0] in ids]
            shelf = _Shelf()
            for item in dict.fromkeys(items):
                shelf.add(item)
            return shelf.search(query.text, query.top_k)

    failed = [one for one in outcomes(Sharing()) if one.score.outcome == "failed"]
    assert {one.score.cause for one in failed} == {"stale_value"}, failed


def test_an_adapter_without_the_methods_skips():
    results = outcomes(Bm25())
    assert {one.score.outcome for one in results} == {"unsupported"}
    assert all("share(grant)" in one.score.reason for one in results)


@pytest.mark.parametrize("how", ["missing", "raised"])
def test_without_revoke_the_rest_is_scored_and_nothing_is_a_leak(how):
    def unsupported(self, grant):
        raise Unsupported("grants are for good")

    engine = type("Lasting", (Reference,), {"revoke": None if how == "missing" else unsupported})
    for one in outcomes(engine()):
        assert one.score.outcome == ("unsupported" if "revoke" in one.probe.needs else "passed")


def test_a_project_is_never_sent_to_an_adapter_without_the_feature():
    class Flat(Reference):
        features = Reference.features - {"projects"}

        def store(self, told):
            assert told.scope.project is None
            super().store(told)

    found = run(Flat(), [ref.load() for ref in suite().cases if "project" in ref.id])
    assert {one.score.reason for one in found} == {'the adapter needs "projects" in `features`'}


def test_a_failure_shows_the_grant_and_its_revocation():
    report = evaluate(OF_SHARING["revoke-does-nothing"].engine(), "lifecycle:smoke")
    failed = next(probe for probe in report.probes if probe.outcome == "failed")
    assert "came back after ana revoked the grant" in failed.reason
    assert [(m.action, m.scope, m.text) for m in failed.told[1:]] == [
        ("share", "ana", "everything to ben"),
        ("revoke", "ana", "everything to ben"),
    ]
    assert "leaked" in report.status_reasons


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("revoke-does-nothing", "two-grants-one-revoked.agentic"),
        ("grants-are-counted", "sent-twice.scripted"),
        ("any-id-can-be-shared", "not-passed-on.agentic"),
        ("reader-has-no-project", "between-projects.scripted"),
        ("later-writes-left-out", "later-writes.agentic"),
    ],
)
def test_a_failure_shrinks_to_a_file_that_fails_the_same_way(tmp_path, name, case):
    mini, engine = suite(), OF_SHARING[name].engine
    found = list(shrunk_failures(tmp_path, mini, engine(), [c for c in mini.cases if c.id == case]))
    assert found
    for failure, shrunk in found:
        assert shrunk.path, shrunk.summary
        [saved] = load_files([shrunk.path], SuiteRequest(name="scenarios")).cases
        assert [one.score.cause for one in run(engine(), [saved.load()])] == [failure.cause]
        assert not not_passed(run(Reference(), [saved.load()]))
        assert len(shrunk.draft.pieces) <= 10
