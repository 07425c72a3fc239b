"""Our figures against those that each benchmark's own code gave."""

from dataclasses import replace

import pytest

from pytest_memeval import Evidence, evaluate
from pytest_memeval.cases.case import Ask, Ingest
from pytest_memeval.cases.recording import Recording, Reply
from pytest_memeval.cases.result import Result
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.report.envelope.report import SuiteInfo
from pytest_memeval.report.statistics.metrics import metric_rows
from pytest_memeval.scoring.citations import Citations
from pytest_memeval.scoring.gold import Gold
from pytest_memeval.scoring.rank_metrics import distinct_metrics
from pytest_memeval.suites.longmemeval.retrieval import OFFICIAL, USUAL
from tests.suites.shared.flat_bm25 import FlatBm25
from tests.suites.shared.support import (
    load,
    mean,
    pytest_report,
    read_json,
    run,
    whole_suite,
    write_json,
)


def close_to(expected):
    return pytest.approx(expected, abs=1e-9, rel=0)


def named(metrics):
    return {f"{unit}.{name}": v for unit, values in metrics.items() for name, v in values.items()}


def official_scores(vector, labels):
    """A vector's scores at its k. `labels` maps each unit to how it names a corpus id."""
    corpus, k = dict(enumerate(vector["corpus_ids"])), vector["k"]
    units = {unit: {f"e{n}": label(name) for n, name in corpus.items()} for unit, label in labels}
    gold = Gold(
        unit="session",
        ids={unit: frozenset(map(label, vector["gold"])) for unit, label in labels},
        event_ids=tuple(f"e{n}" for n, name in corpus.items() if name in vector["gold"]),
        candidates={"documents": len(corpus)},
    )
    cited = Citations([[f"e{n}"] for n in vector["ranking"]], "source_ids")
    scores = replace(OFFICIAL, cutoffs=(k,)).scores(gold, cited, units, 10_000)
    return {
        unit: {m: scores[f"{unit}.{m}@{k}"] for m in ("recall_any", "recall_all", "ndcg_any")}
        for unit in units
    }


def test_longmemeval_session_vectors(real_file):
    vectors = read_json(real_file("reference/longmemeval_metrics.json"))["session_vectors"]
    assert len(vectors) == 200
    for vector in vectors:
        assert official_scores(vector, [("session", str)])["session"] == close_to(
            vector["expected"]
        )


def test_longmemeval_turn_vectors(real_file):
    vectors = read_json(real_file("reference/longmemeval_metrics.json"))["turn_vectors"]
    assert len(vectors) == 200
    for vector in vectors:
        scores = official_scores(
            vector, [("turn", str), ("session", lambda n: n.rsplit("_", 1)[0])]
        )
        assert scores["turn"] == close_to(vector["expected_turn"])
        assert scores["session"] == close_to(vector["expected_session"])


def test_the_default_profile_keeps_longmemevals_weights(real_file):
    vectors = read_json(real_file("reference/longmemeval_metrics.json"))["session_vectors"]
    with_gold = [vector for vector in vectors if vector["gold"]]
    assert len(with_gold) > 100
    for vector in with_gold:
        gold, k = vector["gold"], vector["k"]
        ranked = [vector["corpus_ids"][place] for place in vector["ranking"]]
        hits = tuple(rank for rank, name in enumerate(ranked, 1) if name in gold)
        scores = distinct_metrics("session", hits, len(gold), (k,), USUAL.discount)
        assert {m: scores[f"session.{m}@{k}"] for m in vector["expected"]} == close_to(
            vector["expected"]
        )


def records_of(rows, real_file):
    """The real record behind each row of a reference run."""
    files = {row["file"]: {} for row in rows}
    for name, records in files.items():
        records |= {r["question_id"]: r for r in read_json(real_file(f"data/longmemeval/{name}"))}
    return [files[row["file"]][row["question_id"]] for row in rows]


def check_rows(suite, rows, summary):
    scores = run(suite, FlatBm25())
    assert len(scores) == len(rows)
    for row in rows:
        score = scores[row["question_id"], "q"]
        assert (score.outcome != "unsupported") == row["scored"]
        if row["scored"] and not row["gold_ties_with_non_gold"]:
            expected = named(row["metrics"])
            assert {name: score.scores[name] for name in expected} == close_to(expected)
    if not any(row["gold_ties_with_non_gold"] for row in rows):
        expected = named(summary["mean"])
        assert {name: mean(scores, name) for name in expected} == close_to(expected)


@pytest.mark.parametrize("unit", ["session", "turn"])
@pytest.mark.parametrize("key", ["oracle", "s_record"])
def test_flat_bm25_is_reproduced(real_file, tmp_path, key, unit):
    reference = read_json(real_file("reference/longmemeval_bm25.json"))
    rows = reference[f"{key}_{unit}"]
    data = write_json(tmp_path / "data.json", records_of(rows, real_file))
    suite = load("longmemeval", data, profile="official", top_k=1000, ingest=unit)
    check_rows(suite, rows, reference[f"{key}_{unit}_summary"])
    # The same scores show that the engine was given exactly upstream's documents.
    for ref, row in ((r, row) for r in suite.cases for row in rows if row["question_id"] == r.id):
        (reply,) = play(ref.load(), FlatBm25(), PlayOptions()).replies.values()
        assert [item.score for item in reply.evidence] == close_to(row["scores"])


def padded(real_file, path):
    """The reference's haystacks: each oracle record among fillers from the S record."""
    reference = read_json(real_file("reference/longmemeval_bm25_padded.json"))
    (fillers,) = read_json(real_file("data/longmemeval/longmemeval_single.json"))
    built, rows = [], reference["questions"]
    for row, record in zip(rows, records_of(rows, real_file), strict=True):
        ids = row["haystack_session_ids"]
        known = {
            name: (date, turns)
            for r in (fillers, record)
            for name, date, turns in zip(
                r["haystack_session_ids"], r["haystack_dates"], r["haystack_sessions"], strict=True
            )
        }
        dates, sessions = zip(*(known[name] for name in ids), strict=True)
        haystack = {"haystack_dates": dates, "haystack_sessions": sessions}
        built.append({**record, "haystack_session_ids": ids, **haystack})
    return write_json(path, built), reference


def official_run(pytester, data, *arguments):
    pytester.makeconftest(
        """
        import pytest
        from tests.suites.shared.flat_bm25 import FlatBm25

        @pytest.fixture
        def flat():
            return FlatBm25()
        """
    )
    official = ("--memeval-suite=longmemeval", "--memeval-profile=official")
    return pytest_report(pytester, *official, f"--memeval-data={data}", *arguments, sut="flat")


def check_report(report, rows, summary):
    probes = {probe["case"]: probe for probe in report["probes"]}
    assert len(probes) == len(rows)
    scored = [row for row in rows if row["scored"]]
    assert {name for name, p in probes.items() if p["outcome"] == "unsupported"} == {
        *summary["dropped_abstention"],
        *summary["dropped_no_user_evidence"],
    }
    for row in scored:
        expected, scores = named(row["metrics"]), probes[row["question_id"]]["scores"]
        assert {name: scores[name] for name in expected} == close_to(expected)
    figures = whole_suite(report)
    for name, value in named(summary["mean"]).items():
        assert figures[name]["value"] == close_to(value)
        assert (figures[name]["n"], figures[name]["protocol"]) == (len(scored), "longmemeval")


def test_pytest_reproduces_flat_bm25_by_session(real_file, pytester):
    data, reference = padded(real_file, pytester.path / "data.json")
    report = official_run(pytester, data, "--memeval-set=suites.longmemeval.ingest=sessions")
    check_report(report, reference["questions"], reference["summary"])


def test_pytest_reproduces_flat_bm25_by_turn(real_file, pytester):
    reference = read_json(real_file("reference/longmemeval_bm25.json"))
    data = real_file("data/longmemeval/longmemeval_single.json")
    report = official_run(pytester, data, "--memeval-top-k=1000")
    check_report(report, reference["s_record_turn"], reference["s_record_turn_summary"])


def test_a_cut_ranking_gives_upstreams_figure_or_none(real_file):
    (row,) = read_json(real_file("reference/longmemeval_bm25.json"))["s_record_turn"]
    data = real_file("data/longmemeval/longmemeval_single.json")
    (score,) = run(load("longmemeval", data, profile="official"), FlatBm25()).values()
    known = {name: value for name, value in score.scores.items() if value is not None}
    assert known == close_to({name: named(row["metrics"])[name] for name in known})
    assert "session.recall_all@10" in known
    assert score.scores["session.recall_all@50"] is None
    assert "ranking_too_short" in score.warnings


def test_locomo_recall_vectors(real_file):
    vectors = read_json(real_file("reference/locomo_recall.json"))["vectors"]
    suite = load("locomo", real_file("data/locomo"), profile="official")
    cases = {ref.id: ref.load() for ref in suite.cases}
    assert len(vectors) == 100
    for vector in vectors:
        case = cases[vector["sample_id"]]
        probe = case.probes[vector["qa_index"]]
        by_session = vector["retrieved"][0].startswith("S")
        ids = [f"D{name[1:]}:1" if by_session else name for name in vector["retrieved"]]
        reply = Reply(evidence=tuple(Evidence("", source_ids=[name]) for name in ids))
        recording = Recording(replies={probe.reads[0]: reply})
        (score,) = case.scorer.score(case, recording, [probe]).values()
        # With no evidence, upstream's function gives 1 and its report then adds 0.
        expected = vector["recall"] if vector["evidence"] else 1 - vector["recall"]
        assert score.scores[f"{'session' if by_session else 'turn'}.recall@50"] == close_to(
            expected
        )


def test_rhelm_shows_and_resolves_what_upstream_does(real_file):
    rows = read_json(real_file("reference/rhelm_evidence.json"))["questions"]
    suite = load("rhelm", real_file("data/rhelm"), date_cutoff=True)
    visible, golds = {}, {}
    for ref in suite.cases:
        case, seen = ref.load(), dict.fromkeys(rows[0]["visible"], 0)
        golds |= {probe.ref.id: probe.expect for probe in case.probes}
        for step in case.steps:
            if isinstance(step, Ask):
                visible[step.id] = dict(seen)
            elif isinstance(step, Ingest):
                source = step.events[0].source
                seen[{"chat": "sessions", "email": "email_files"}.get(source, "attachments")] += 1
                seen["messages"] += len(step.events) * (source == "chat")
    assert len(rows) == 233
    for row in rows:
        ids = golds[row["id"]].ids
        assert visible[row["id"]] == row["visible"]
        # Upstream resolves neither emails nor a list of turns. We resolve both.
        files = {name for name in ids["document"] if not name.startswith("Emails_")}
        assert files == set(row["resolved_files"])
        lists = [e for e in row["supporting_evidence"] if e[4] == "-" and "," in e]
        assert ids["turn"] == {*row["resolved_turns"], *(t for e in lists for t in e.split(","))}


@pytest.mark.slow
def test_locomo_official_keeps_a_perfect_retriever_below_1(real_file):
    data, shares = real_file("data/locomo/data/locomo10.json"), []
    for record in read_json(data):
        sessions = (value for value in record["conversation"].values() if isinstance(value, list))
        turns = {turn["dia_id"] for session in sessions for turn in session}
        for listed in (qa["evidence"] for qa in record["qa"]):
            shares.append(sum(entry in turns for entry in listed) / max(len(listed), 1))
    report = evaluate("full_context", "locomo", data=data, profile="official", top_k=1000)
    row = whole_suite(report.model_dump())["turn.recall@1000"]
    assert (row["value"], row["n"]) == (close_to(sum(shares) / 1986), 1986)
    assert 0.99 < row["value"] < 1


def test_beam_abilities_are_averaged_as_upstream_reports_them(real_file):
    reference = read_json(real_file("reference/beam_metrics.json"))["report"]
    results = [
        Result(
            id=f"beam::{chat}::{ability}-{place}",
            suite="beam",
            case=chat,
            engine="engine",
            tags={"question_type": ability},
            outcome="passed",
            scores={"answer.score": marks.get("tau_norm", marks["llm_judge_score"])},
        )
        for chat, abilities in reference["per_conversation"].items()
        for ability, questions in abilities.items()
        for place, marks in enumerate(questions)
    ]
    counts = dict.fromkeys(("probes", "selected"), len(results))
    suite = SuiteInfo(name="beam", kind="benchmark", claim="answer", headline="x", **counts)
    rows = (row for row in metric_rows(results, suite, {}, 1) if row.name == "answer.score")
    means = {row.slice["question_type"]: row.value for row in rows if row.slice}
    assert means == close_to(reference["expected"])
