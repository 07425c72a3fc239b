"""Each mistake that the suite explains is made on purpose, and must be the one that it names."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from rank_bm25 import BM25Okapi

from pytest_memeval import Evidence, Fact, InputError, Refused, evaluate
from pytest_memeval.suites.conformance import mistakes
from tests.adapters.wire.adapters import Notebook
from tests.adapters.wire.support import conformance, with_outcome

TODAY = datetime.now(UTC)
sound = Notebook


def notebook_with(**methods):
    return type("Faulty", (Notebook,), {"rows": [], **methods})()


def keep(self, rows):
    self.rows = list(rows)


def reset_drops_table(self):
    # The scopes of one case are the same before and after a reset in mid-case.
    self.dropped = {row.scope for row in self.rows}
    sound.reset(self)


def reset_keeps_rows(self):
    self.grants = []


def one_way_or_the_other(self, grant, row, query):
    back = replace(grant, owner=grant.reader, reader=grant.owner, source_ids=None)
    return sound.gives(self, grant, row, query) or sound.gives(self, back, row, query)


def revoke_by_erasing(self, grant):
    keep(self, (row for row in self.rows if row.id not in grant.source_ids))


def forget_by_id_only(self, request):
    keep(self, (row for row in self.rows if row.id not in (request.source_ids or ())))


# The mistake -> the methods that make it, and the probes that name it.
FAULTS = {
    "not_returned": ({"ingest": lambda self, events: None}, "round_trip::comes_back"),
    "batch_cut": (
        {"ingest": lambda self, events: self.rows.append(events[0])},
        "round_trip::every_event_is_kept export::is_whole",
    ),
    "batch_replaced": ({"ingest": keep}, "round_trip::every_event_is_kept"),
    "reset_leaves_data": (
        {"reset": reset_keeps_rows},
        "reset::leaves_nothing facts::reset_leaves_nothing",
    ),
    "reset_breaks_store": (
        {
            "reset": reset_drops_table,
            "owns": lambda self, row, q: row.scope == q.scope and q.scope not in self.dropped,
        },
        "reset::works_afterwards share_scope::reset_ends_grants",
    ),
    "top_k_ignored": (
        {"query": lambda self, query: sound.query(self, replace(query, top_k=5))},
        "top_k::is_respected",
    ),
    "order_reversed": (
        {"query": lambda self, query: sound.query(self, query)[::-1]},
        "order::is_not_reversed",
    ),
    "ids_do_not_come_back": (
        {"evidence": lambda self, row: Evidence(row.text, source_ids=["row-7"])},
        "round_trip::ids_come_back facts::ids_come_back",
    ),
    "wrong_time": (
        {"evidence": lambda self, row: replace(sound.evidence(self, row), time=TODAY)},
        "round_trip::times_are_simulated",
    ),
    "users_mixed": (
        {"owns": lambda self, row, query: replace(row.scope, user=query.scope.user) == query.scope},
        "scopes::users_are_apart share::by_id share::goes_one_way share::is_revoked "
        "share_scope::reset_ends_grants",
    ),
    "workspaces_mixed": (
        {
            "owns": lambda self, row, query: (
                replace(row.scope, workspace=query.scope.workspace) == query.scope
            )
        },
        "scopes::workspaces_are_apart",
    ),
    "scope_lost": (
        {"owns": lambda self, row, query: row.scope == query.scope == self.rows[-1].scope},
        "scopes::users_are_apart scopes::workspaces_are_apart",
    ),
    "fact_not_returned": ({"write": lambda self, fact: None}, "facts::come_back"),
    "as_of_ignored": ({"happened": lambda self, row, query: True}, "as_of::is_passed_on"),
    "as_of_hides_the_past": (
        {"happened": lambda self, row, query: not query.as_of or query.as_of >= TODAY},
        "as_of::is_passed_on",
    ),
    "expiry_ignored": ({"lasts": lambda self, row, query: True}, "expiry::is_passed_on"),
    "expired_early": (
        {"lasts": lambda self, row, query: sound.lasts(self, row, replace(query, now=TODAY))},
        "expiry::is_passed_on",
    ),
    "forget_leaves_data": (
        {"forget": lambda self, request: request.source_ids or sound.forget(self, request)},
        "forget::by_id",
    ),
    "forget_erases_too_much": ({"forget": lambda self, _: keep(self, [])}, "forget::by_id"),
    "forget_all_leaves_data": ({"forget": forget_by_id_only}, "forget_scope::without_ids"),
    "export_incomplete": (
        {"export": lambda self, request: sound.export(self, request)[:10]},
        "export::is_whole",
    ),
    "restart_loses_data": ({"restart": sound.reset}, "restart::keeps_data"),
    "projects_mixed": (
        {"owns": lambda self, row, q: q.scope in (row.scope, replace(row.scope, project=None))},
        "projects::are_apart",
    ),
    "grant_ignored": (
        {"share": lambda self, grant: grant.source_ids or sound.share(self, grant)},
        "share::by_id share::is_revoked",
    ),
    "grant_too_wide": (
        {"share": lambda self, grant: sound.share(self, replace(grant, source_ids=None))},
        "share::by_id",
    ),
    "grant_goes_backwards": ({"gives": one_way_or_the_other}, "share::goes_one_way"),
    "grant_of_all_ignored": (
        {"share": lambda self, grant: grant.source_ids and sound.share(self, grant)},
        "share_scope::without_ids",
    ),
    "grant_misses_later_writes": (
        {"gives": lambda self, g, row, q: sound.gives(self, g, row, q) and row.time < g.time},
        "share_scope::without_ids",
    ),
    "revoke_leaves_access": ({"revoke": lambda self, grant: None}, "share::is_revoked"),
    "revoke_erases": ({"revoke": revoke_by_erasing}, "share::is_revoked"),
    "reset_leaves_grants": (
        {"reset": lambda self: keep(self, [])},
        "share_scope::reset_ends_grants",
    ),
}
# These lose data that other probes need too.
SPREADING = {"not_returned", "batch_replaced", "fact_not_returned", "scope_lost"}


def test_a_sound_adapter_passes_every_probe():
    assert {result.outcome for result in conformance(Notebook()).values()} == {"passed"}


@pytest.mark.parametrize("code", FAULTS)
def test_a_mistake_is_named_and_fails_nothing_else(code):
    methods, probes = FAULTS[code]
    results = conformance(notebook_with(**methods))
    assert results[probes.split()[0]].cause == code
    assert not with_outcome(results, "errored")
    if code not in SPREADING:
        assert with_outcome(results, "failed") == set(probes.split())


def test_a_failure_tells_only_the_steps_that_matter():
    result = conformance(notebook_with(restart=sound.reset))["restart::keeps_data"]
    told = [(moment.action, moment.text) for moment in result.told]
    assert told == [("user", "My pet dog is called Quillby."), ("restart", "")]


def test_every_mistake_is_made_here():
    known = {one.code for one in vars(mistakes).values() if isinstance(one, mistakes.Mistake)}
    assert known - set(FAULTS) == {"reads_ahead_of_writes", "control_missing"}


class Lagging(Notebook):
    """Indexes in the background, which ends just too late for the next read."""

    def reset(self):
        self.rows, self.pending, self.grants = [], [], []

    def ingest(self, events):
        self.pending += events

    def query(self, query):
        found = super().query(query)
        self.index()
        return found

    def index(self):
        self.rows, self.pending = [*self.rows, *self.pending], []


def test_reads_that_run_ahead_of_writes_are_told_from_lost_writes():
    results = conformance(Lagging())
    assert results["round_trip::reads_wait_for_writes"].cause == "reads_ahead_of_writes"
    assert results["round_trip::comes_back"].outcome == "passed"


def test_settle_mends_that():
    class Settling(Lagging):
        settle = Lagging.index

    assert not with_outcome(conformance(Settling()), "failed", "errored")


def test_an_empty_memory_passes_nothing():
    results = conformance("none")
    assert not with_outcome(results, "passed")
    assert results["reset::leaves_nothing"].cause == "control_missing"


@pytest.mark.parametrize("engine", ["bm25", "full_context", "reference"])
def test_the_built_in_engines_conform(engine):
    assert not with_outcome(conformance(engine), "failed", "errored")


def test_an_adapter_of_three_methods_that_rewrites_is_not_blamed():
    class Least:
        reset, ingest = Notebook.reset, Notebook.ingest

        def query(self, query):
            rows = sorted(self.rows, key=lambda row: row.text.split()[2] not in query.text)
            return [f"USER SAID: {row.text.upper()}" for row in rows[: query.top_k]]

    results = conformance(Least())
    assert not with_outcome(results, "failed", "errored")
    assert results["scopes::users_are_apart"].reason == 'the adapter needs "scopes" in `features`'
    assert results["round_trip::times_are_simulated"].outcome == "unsupported"


def test_textbook_bm25_is_not_blamed_for_a_small_store():
    class Okapi(Notebook):
        def query(self, query):
            rows = [row for row in self.rows if self.sees(row, query)]
            corpus = [re.findall(r"\w+", row.text) for row in rows]
            asked = re.findall(r"\w+", query.text)
            scores = BM25Okapi(corpus).get_scores(asked) if rows else []
            ranked = sorted(zip(scores, rows, strict=True), key=lambda pair: -pair[0])
            return [self.evidence(row) for score, row in ranked[: query.top_k] if score > 0]

    assert not with_outcome(conformance(Okapi()), "failed", "errored")


def test_history_may_hold_an_expired_fact():
    def evidence(self, row):
        expired = isinstance(row, Fact) and row.expires and self.now > row.expires
        return replace(sound.evidence(self, row), current=not expired)

    def lasts(self, row, query):
        self.now = query.now
        return True

    results = conformance(notebook_with(evidence=evidence, lasts=lasts))
    assert results["expiry::is_passed_on"].outcome == "passed"


def test_a_refused_write_is_named_as_the_cause():
    def refuse(self, fact):
        raise Refused("read only")

    result = conformance(notebook_with(write=refuse))["facts::come_back"]
    assert (result.cause, "read only" in result.reason) == ("refused", True)


@pytest.mark.parametrize(
    ("suite", "settings", "message"),
    [
        ("conformance:tiny", {}, "no tier 'tiny'"),
        ("conformance", {"suites": {"conformance": {"pause": 0}}}, "pause"),
        ("conformance", {"suites": {"conformance": {"puase": 1}}}, "Did you mean 'pause'"),
    ],
)
def test_bad_settings(suite, settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(Notebook(), suite, **settings)
