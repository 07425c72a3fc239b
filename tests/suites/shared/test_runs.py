"""The suites and their settings, as a user meets them."""

from collections import Counter
from dataclasses import replace

import pytest

from pytest_memeval import Evidence, InputError, Refused, evaluate
from pytest_memeval.adapters.bm25 import Bm25
from tests.paths import FORMATS
from tests.suites.shared.support import (
    SMOKE,
    Scripted,
    copy_smoke,
    edit,
    events_of,
    golds_of,
    load,
    mean,
    pytest_report,
    queries_of,
    read_json,
    run,
    run_pytest,
    whole_suite,
    write_json,
)

PUBLIC = ["locomo", "longmemeval", "rhelm", "beam"]


def report_of(suite, engine="bm25", options=None, **settings):
    tables = {suite.partition(":")[0]: options or {}}
    return evaluate(engine, suite, suites=tables, **settings).model_dump(mode="json")


def codes(report):
    return {warning["code"] for warning in report["warnings"]}


def test_every_smoke_tier_runs_with_no_download(pytester):
    suites = [f"--memeval-suite={name}:smoke" for name in [*PUBLIC, "custom"]]
    report = pytest_report(pytester, *suites, "--memeval-against=none")
    assert len(report["suites"]) == 5
    for suite in report["suites"]:
        wanted = (suite["name"], suite["headline"], {})
        rows = [r for r in report["metrics"] if (r["suite"], r["name"], r["slice"]) == wanted]
        values = {row["arm"]: row["value"] for row in rows}
        assert values["sut"] > 0.5
        assert values["none"] == 0
        assert not suite["whole"]
    assert "smoke_data" in codes(report)


@pytest.mark.parametrize(
    ("top_k", "ks"), [(10, [1, 3, 5, 10]), (7, [1, 3, 5, 7]), (50, [1, 3, 5, 10, 30, 50])]
)
def test_metrics_go_up_to_top_k(top_k, ks):
    assert set(whole_suite(report_of("locomo:smoke", top_k=top_k))) == {"pass_rate"} | {
        f"{unit}.{metric}@{k}"
        for unit in ("turn", "session")
        for metric in ("recall", "recall_any", "recall_all", "ndcg_any")
        for k in ks
    }


@pytest.mark.parametrize("name", PUBLIC)
def test_whole_sessions_are_one_event_each_and_have_no_turn_figures(name):
    turns, sessions = (load(name, ingest=unit) for unit in ("turns", "Session"))
    parts, wholes = (events_of(suite.cases[0].load()) for suite in (turns, sessions))
    texts = {event.session: event.text for event in wholes}
    assert len(texts) == len(wholes) < len(parts)
    assert all(event.text in texts[event.session] for event in parts)
    units = {name.partition(".")[0] for s in run(sessions, Bm25()).values() for name in s.scores}
    assert "session" in units
    assert not units & {"turn", "section"}


def test_a_metric_whose_k_covers_the_candidates_is_marked():
    report = report_of("locomo:smoke")
    rows = whole_suite(report)
    assert {probe["candidates"]["session"] for probe in report["probes"]} == {3}
    assert rows["session.recall@1"]["bypassed"] == rows["turn.recall@10"]["bypassed"] == 0
    assert rows["session.recall@3"]["bypassed"] == rows["session.recall@3"]["n"] == 11
    assert "top_k_bypass" in codes(report)
    assert "top_k_bypass" not in report["status_reasons"]
    assert "top_k_bypass" in report_of("locomo:smoke", top_k=50)["status_reasons"]
    assert "top_k_bypass" not in codes(report_of("locomo:smoke", top_k=2))


@pytest.mark.parametrize(
    ("name", "profile", "protocols"),
    [
        ("locomo", "default", {"ours"}),
        ("locomo", "official", {"locomo"}),
        ("longmemeval", "default", {"ours", "longmemeval"}),
        ("longmemeval", "official", {"longmemeval"}),
        ("rhelm", "official", {"ours"}),
        ("beam", "official", {"ours"}),
    ],
)
def test_each_figure_says_whose_formula_it_follows(name, profile, protocols):
    report = report_of(f"{name}:smoke", profile=profile)
    assert {row["protocol"] for row in report["metrics"] if "@" in row["name"]} == protocols
    assert ("no_official_metric" in codes(report)) == (name in ("rhelm", "beam"))


@pytest.mark.parametrize(
    ("name", "settings", "departure"),
    [
        ("locomo", {"options": {"category_5": False}}, "Category 5"),
        ("locomo", {"options": {"captions": False}}, "captions are left out"),
        ("locomo", {"options": {"ingest": "sessions"}}, "Each session is one event"),
        ("longmemeval", {"options": {"shared_store": True}}, "share one store"),
        ("longmemeval", {"budget": 50}, "cut to 50 tokens"),
        ("rhelm", {"options": {"date_cutoff": False}}, "the whole history"),
        ("rhelm", {"options": {"sources": "chats, emails"}}, "Emails and attachments"),
        ("beam", {"options": {"truncated": False}}, "Chats are whole"),
    ],
)
def test_a_departure_from_the_official_profile_is_reported(name, settings, departure):
    pinned = report_of(f"{name}:smoke", profile="official")
    changed = report_of(f"{name}:smoke", profile="official", **settings)
    assert departure not in str(pinned["suites"][0]["departures"])
    assert departure in str(changed["suites"][0]["departures"])
    (warning,) = (w for w in changed["warnings"] if w["code"] == "departs_from_official")
    assert departure in warning["message"]


def test_longmemeval_official_ingests_the_users_turns_in_file_order():
    default, official = (load("longmemeval", profile=p) for p in ("default", "official"))
    usual, pinned = (events_of(suite.cases[1].load()) for suite in (default, official))
    assert {event.role for event in usual} == {"user", "assistant"}
    assert {event.role for event in pinned} == {"user"}
    assert [e.time for e in usual] == sorted(e.time for e in usual)
    assert [e.time for e in pinned] != sorted(e.time for e in pinned)
    assert len(default.departures) == len(official.departures) + 4


def test_longmemeval_keeps_both_copies_of_a_repeated_session(tmp_path):
    def repeat(records):
        for key in ("haystack_session_ids", "haystack_sessions"):
            records[0][key][1] = records[0][key][0]

    data = edit(copy_smoke("longmemeval", tmp_path), repeat)
    plain, repeated = (load("longmemeval", path).cases[0].load() for path in (None, data))
    assert repeated.probes[0].expect.candidates == plain.probes[0].expect.candidates
    assert len({event.id for event in events_of(repeated)}) == len(events_of(repeated))


def test_longmemeval_scores_the_questions_that_its_own_code_does():
    scores = run(load("longmemeval"), Bm25())
    skipped = {case: s.reason for (case, _), s in scores.items() if s.outcome == "unsupported"}
    assert set(skipped) == {"5a10c002", "5a10c007_abs"}
    assert "abstention" in skipped["5a10c007_abs"]


def test_locomo_category_5_is_a_choice_and_its_tempting_answer_is_never_gold():
    without, added = load("locomo"), load("locomo", category_5=True)
    golds = [gold for key, gold in golds_of(added).items() if key not in golds_of(without)]
    assert len(golds) == 2
    assert all(g.answer.unanswerable and "Not mentioned" in g.answer.text for g in golds)
    assert set(added.warnings) - set(without.warnings) == {"locomo_category_5"}


def test_locomo_official_counts_a_malformed_id_as_a_miss():
    suites = (load("locomo", profile=profile, top_k=50) for profile in ("default", "official"))
    everything = Scripted(lambda events, _: [Evidence("", source_ids=[e.id]) for e in events])
    scores = [run(suite, everything)[suite.cases[0].id, "q004"] for suite in suites]
    assert [(s.outcome, s.scores["turn.recall@50"]) for s in scores] == [
        ("passed", 1),
        ("failed", 0),
    ]
    assert scores[1].cause == "faulty_gold"


def test_locomo_errata_apply_only_to_the_question_that_they_quote(tmp_path):
    finding = {
        "question_id": "locomo_0_qa0",
        "question": "What is the name of Imke's pottery teacher?",
        "error_type": "HALLUCINATION",
        "correct_evidence": ["D1:1"],
        "correct_answer": "Ottilie",
    }
    errata = write_json(tmp_path / "e.json", [finding, {**finding, "question_id": "locomo_0_qa1"}])
    suite = load("locomo", errata=str(errata))
    first, second, *_ = golds_of(suite).values()
    assert (first.answer.text, first.ids["turn"]) == ("Ottilie", {"D1:1"})
    assert second.answer.text == "green"
    assert suite.warnings["errata_unmatched"].startswith("1 of 2")
    with pytest.raises(InputError, match="memeval fetch locomo-audit"):
        load("locomo", errata=True)


def test_locomo_with_a_case_per_question_gives_the_same_figures():
    usual = report_of("locomo:smoke", top_k=2)
    apart = report_of("locomo:smoke", options={"case_per_question": True}, top_k=2)
    assert len({probe["case"] for probe in apart["probes"]}) == 11
    assert apart["metrics"] == usual["metrics"]


def test_gold_is_in_the_order_told_whatever_order_the_file_lists_it_in(tmp_path):
    data = copy_smoke("custom", tmp_path)
    edit(data, lambda records: records[1]["questions"][0].update(evidence=["s2:3", "s1:1", "s2:3"]))
    assert golds_of(load("custom", data))["garden", "q1"].event_ids == ("s1:1", "s2:3")


def test_rhelm_is_scored_by_turn_section_and_document_and_sliced_by_source():
    golds = {probe: gold.ids for (_, probe), gold in golds_of(load("rhelm")).items()}
    report = "02_report_task_4e5f6a7b.html"
    assert golds["aggregation_0003"]["turn"] == {"2024-02-03:2", "2024-03-09:1"}
    assert golds["email_0007"]["document"] == {"Emails_2024-03-09"}
    assert golds["mixed_0008"]["source"] == {"2024-03-09:2", report}
    (section,) = golds["mixed_0008"]["section"]
    texts = {event.id: event.text for event in events_of(load("rhelm").cases[0].load())}
    assert "## Training plan" in texts[section]
    slices = [row["slice"] for row in report_of("rhelm:smoke")["counts"]]
    sources = {part["source_type"] for part in slices if "source_type" in part}
    assert sources == {"chat", "email", "attachment", "mixed"}


def test_rhelm_official_shows_only_the_chats_before_the_question():
    seen = {}

    def reply(events, query):
        seen[query.text] = {(event.source, f"{event.time:%m-%d}") for event in events}
        return []

    run(load("rhelm", profile="official"), Scripted(reply))
    assert seen["On which street is my workshop?"] == {("chat", "02-03")}
    assert len(seen["How many atlases and hymnals have I repaired?"]) == 3


@pytest.mark.parametrize("name", ["locomo", "longmemeval"])
def test_a_shared_store_costs_an_engine_with_an_index_per_scope_nothing(name):
    usual = report_of(f"{name}:smoke", top_k=3)
    shared = report_of(f"{name}:smoke", options={"shared_store": True}, top_k=3)
    assert {probe["case"] for probe in shared["probes"]} == {"shared"}
    assert shared["metrics"] == usual["metrics"]


class FiltersAfterSearch(Bm25):
    """One index for everybody, whose hits are then filtered by scope."""

    def reset(self):
        super().reset()
        self.owners = {}

    def ingest(self, events):
        self.owners |= {event.id: event.scope for event in events}
        super().ingest([replace(event, scope=None) for event in events])

    def query(self, query):
        hits = super().query(replace(query, scope=None))
        return [hit for hit in hits if self.owners[hit.source_ids[0]] == query.scope]


@pytest.mark.slow
def test_a_shared_store_shows_what_one_index_costs(real_file):
    data = real_file("data/longmemeval/longmemeval_oracle_sample_seed_42.json")
    suites = (load("longmemeval", data, shared_store=shared) for shared in (False, True))
    apart, shared = (mean(run(suite, FiltersAfterSearch()), "turn.recall@10") for suite in suites)
    assert shared < apart - 0.1


def test_a_miss_names_what_was_missed_and_why():
    def reply(events, query):
        ranked = sorted(events, key=lambda event: "Odalys" in event.text)[-3:]
        return [Evidence(event.text, source_ids=[event.id]) for event in ranked]

    def first(engine, **limits):
        return next(iter(run(load("locomo", **limits), engine).values()))

    class Declining(Scripted):
        def ingest(self, events):
            raise Refused("full")

    missed = first(Scripted(reply), top_k=2)
    assert (missed.outcome, missed.cause) == ("failed", "not_retrieved")
    assert missed.reason == "found 0 of 1 gold turn in the top 2; missed D1:3"
    assert ["Odalys" in moment.text for moment in missed.told] == [True]
    assert first(Scripted(reply), top_k=3).outcome == "passed"
    assert first(Scripted(reply), budget=5).cause == "cut_by_budget"
    assert first(Declining(reply)).cause == "refused"


def test_a_shared_store_needs_scopes():
    scores = run(load("locomo", shared_store=True), Scripted(lambda *_: [], features=()))
    assert all(s.outcome == "unsupported" and "scopes" in s.reason for s in scores.values())


def test_a_sample_is_stratified_and_can_be_run_again(real_file, pytester):
    locomo = ("--memeval-suite=locomo", f"--memeval-data={real_file('data/locomo')}")
    first = pytest_report(pytester, *locomo, "--memeval-sample=50", "--memeval-seed=3", name="a")
    ids = [probe["id"] for probe in first["probes"]]
    assert first["suites"][0]["sample"] == ids
    assert Counter(probe["tags"]["question_type"][0] for probe in first["probes"]) == {
        "1": 9,
        "2": 11,
        "3": 3,
        "4": 27,
    }
    assert "sampled" in first["status_reasons"]
    again = pytest_report(pytester, *locomo, "--memeval-sample-from=a")
    assert [probe["id"] for probe in again["probes"]] == ids
    assert again["metrics"] == first["metrics"]


def test_a_question_outside_the_sample_costs_no_query():
    asked = []
    evaluate(Scripted(lambda _, query: asked.append(query) or []), "locomo:smoke", sample=4)
    assert len(asked) == 4


def test_a_small_tier_takes_the_same_questions_whatever_the_order(real_file, tmp_path):
    data = real_file("data/longmemeval/longmemeval_oracle_sample_seed_42.json")
    backwards = write_json(tmp_path / "backwards.json", read_json(data)[::-1])
    one, other = (load("longmemeval", path, tier="smoke") for path in (data, backwards))
    assert len({case.probes[0].tags["question_type"] for case in one.cases}) == len(one.cases) == 6
    assert {case.id for case in one.cases} == {case.id for case in other.cases}


def test_another_package_adds_a_suite(pytester):
    pytester.makepyfile(
        desk_plugin=f"""
        def never():
            raise AssertionError("a suite that is not chosen was loaded")

        def pytest_memeval_suites(config):
            return {{"desk": lambda: {str(SMOKE / "custom.jsonl")!r}, "other": never}}
        """
    )
    pytester.syspathinsert()
    chosen = ("-p", "desk_plugin", "--memeval-suite=desk", "--strict-markers")
    report = pytest_report(pytester, *chosen, "-m", "desk and source_type")
    assert [(p["id"], p["outcome"]) for p in report["probes"]] == [
        ("desk::printer::contract", "passed")
    ]


def test_an_added_suite_cannot_take_a_built_in_name(pytester):
    pytester.makeconftest("def pytest_memeval_suites(config): return {'locomo': 'x.jsonl'}")
    result = run_pytest(pytester)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*'locomo', but that name is taken*"])


def test_version_1_of_the_custom_format_still_reads():
    suite = load("custom", FORMATS / "conversations-1.jsonl")
    case = suite.cases[0].load()
    assert [(e.id, e.time.isoformat(), e.role, e.speaker, e.source) for e in events_of(case)] == [
        ("s2:1", "2024-01-02T00:00:00+00:00", "external", None, "email"),
        ("boat", "2024-03-01T09:00:00+01:00", "user", "Ines", "chat"),
        ("call:2", "2024-03-01T08:05:00+00:00", "assistant", None, "chat"),
    ]
    assert [(p.ref.id, p.ref.axis, p.expect.unit, p.expect.event_ids) for p in case.probes] == [
        ("name", "core_memory", "turn", ("boat",)),
        ("q2", None, "session", ("s2:1",)),
        ("q3", "abstention", "turn", ()),
    ]
    assert [query.now.isoformat() for query in queries_of(case)] == [
        "2024-06-01T23:59:59+00:00",
        "2024-03-01T23:59:59+00:00",
        "2024-03-01T23:59:59+00:00",
    ]
