"""Evidence without source ids, and engines that try to score without retrieving."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest

from pytest_memeval import Event, Evidence, Scope, evaluate
from pytest_memeval.adapters.bm25 import Bm25
from pytest_memeval.scoring.attribution import TextTracer
from tests.suites.shared.support import Scripted, load, mean, run

SUITES = ["locomo", "longmemeval", "rhelm", "beam", "custom"]
EARLY, LATE = datetime(2024, 1, 1, tzinfo=UTC), datetime(2024, 2, 1, tzinfo=UTC)
LONG = (
    "The harbour wall was rebuilt in granite after the winter storm took the old timber one "
    "away, and the ferry has used the north steps ever since that year."
)
TOLD = {
    "kayak": ("Imke", "I bought a red kayak in Oban.", EARLY),
    "kiln": ("Tobias", "My kiln cracked on Friday night.", EARLY),
    "thanks1": ("Imke", "Thanks a lot for that!", EARLY),
    "thanks2": ("Tobias", "Thanks a lot for that!", LATE),
    "wink": ("Imke", ";)", LATE),
    "wall": ("Imke", LONG, LATE),
    "tea": (None, "我每天早上都喝绿茶。", LATE),
}


def trace(text, time=None):
    events = [
        Event(id=name, text=said, time=when, scope=Scope(user="u"), speaker=speaker)
        for name, (speaker, said, when) in TOLD.items()
    ]
    return TextTracer(events).trace(Evidence(text, time=time))


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("I bought a red kayak in Oban.", ("kayak",)),
        ("  i BOUGHT a red\nkayak, in ｏｂａｎ", ("kayak",)),
        ("[2024-01-01 09:00] Imke: I bought a red kayak in Oban.", ("kayak",)),
        ("My kiln cracked on Friday night.\nI bought a red kayak in Oban.", ("kiln", "kayak")),
        (LONG[25:130], ("wall",)),
        ("用户: 我每天早上都喝绿茶", ("tea",)),
        ("Tobias: Thanks a lot for that!", ("thanks2",)),
        ("Thanks a lot for that!", ()),
        ("Imke owns a kayak, which is red.", None),
        ("red kayak", None),
        ("e", None),
        ("", None),
    ],
)
def test_tracing(text, ids):
    assert trace(text) == ids


def test_time_decides_between_equal_turns():
    assert trace("Thanks a lot for that!", EARLY) == ("thanks1",)


class WithoutIds(Bm25):
    features = frozenset({"scopes"})

    def query(self, query):
        return [item.text for item in super().query(query)]


@pytest.mark.parametrize("ingest", ["turns", "sessions"])
@pytest.mark.parametrize("name", SUITES)
def test_verbatim_text_scores_as_its_ids_do(name, ingest):
    suite = load(name, ingest=ingest, top_k=3)
    by_id, by_text = run(suite, Bm25()), run(suite, WithoutIds())
    assert mean(by_text, suite.headline) == mean(by_id, suite.headline) > 0
    for scores, basis in ((by_id, "source_ids"), (by_text, "text")):
        assert {score.basis for score in scores.values() if score.scores} == {basis}


@pytest.mark.slow
@pytest.mark.parametrize(
    "data", ["locomo", "rhelm", "beam", "longmemeval/longmemeval_oracle_sample_seed_42.json"]
)
def test_text_never_earns_more_than_ids_in_the_real_data(real_file, data):
    suite = load(data.partition("/")[0], real_file(f"data/{data}"))
    by_id, by_text = run(suite, Bm25()), run(suite, WithoutIds())
    for key, score in by_id.items():
        if suite.headline in score.scores:
            assert by_text[key].scores[suite.headline] <= score.scores[suite.headline]
    assert mean(by_text, suite.headline) == pytest.approx(mean(by_id, suite.headline), abs=0.003)


def figures(adapter, suite="locomo:smoke", **settings):
    report = evaluate(adapter, suite, **settings)
    rows = {row.name: row for row in report.metrics if not row.slice}
    return rows, {warning.code for warning in report.warnings}


def test_the_report_labels_figures_that_rest_on_text():
    rows, warnings = figures(WithoutIds())
    assert rows["turn.recall@10"].basis == "text"
    assert "attributed_by_text" in warnings


@pytest.mark.parametrize("profile", ["default", "official"])
@pytest.mark.parametrize("name", SUITES)
@pytest.mark.parametrize("text", ["e", "", "The user has several hobbies."])
def test_evidence_that_repeats_nothing_is_null(name, profile, text):
    engine = Scripted(lambda events, query: [text] * query.top_k, features=())
    scores = run(load(name, profile=profile), engine).values()
    assert {score.outcome for score in scores} == {"unsupported"}
    assert {value for score in scores for value in score.scores.values()} == {None}


def test_an_engine_cannot_keep_just_its_hits_by_making_its_misses_untraceable():
    def reply(events, query):
        known = [event.text for event in events if "Odalys" in event.text]
        return known if "pottery teacher" in query.text else ["e"]

    rows, warnings = figures(Scripted(reply, features=()))
    assert {row.value for row in rows.values()} == {None}
    assert "unattributed_evidence" in warnings


def in_order(events, query):
    return [Evidence(event.text, source_ids=[event.id]) for event in events]


CHEATS = {
    "every id at once": lambda events, _: [Evidence("x", source_ids=[e.id for e in events])],
    "every id, again and again": lambda events, query: (
        [Evidence("x", source_ids=[e.id for e in events] * 2)] * query.top_k
    ),
    "all the text at once": lambda events, _: ["\n".join(event.text for event in events)],
}


@pytest.mark.parametrize("profile", ["default", "official"])
@pytest.mark.parametrize("cheat", list(CHEATS)[:2])
@pytest.mark.parametrize("name", ["locomo", "longmemeval", "rhelm", "beam"])
def test_citing_everything_earns_what_the_first_k_would(name, cheat, profile):
    honest = run(load(name, profile=profile, top_k=1000), Scripted(in_order))
    suite = load(name, profile=profile, top_k=3)
    scores = run(suite, Scripted(CHEATS[cheat]))
    for key, score in scores.items():
        assert score.scores == {metric: honest[key].scores[metric] for metric in score.scores}
    assert mean(scores, suite.headline) < 0.7


def test_returning_the_whole_history_as_one_text_gains_nothing():
    suite = load("locomo", top_k=3)
    scores = run(suite, Scripted(CHEATS["all the text at once"], features=()))
    assert mean(scores, "turn.recall@3") <= mean(run(suite, Scripted(in_order)), "turn.recall@3")


def test_guessing_the_data_sets_own_ids_earns_nothing():
    guesses = [Evidence("x", source_ids=[f"D1:{turn}"]) for turn in range(1, 11)]
    rows, warnings = figures(Scripted(lambda *_: guesses))
    assert rows["turn.recall@10"].value is None
    assert "unknown_source_ids" in warnings


def test_an_item_that_cites_nothing_still_takes_a_rank():
    def reply(events, query):
        gold = next(item for item in in_order(events, query) if "Odalys" in item.text)
        return ["padding", replace(gold, source_ids=(), text="more padding"), gold]

    suite = load("locomo")
    score = run(replace(suite, cases=suite.cases[:1]), Scripted(reply))[suite.cases[0].id, "q000"]
    assert (score.scores["turn.recall@1"], score.scores["turn.ndcg_any@3"]) == (0, 0.5)
    assert [item.note for item in score.evidence] == ["untraced", "untraced", "gold"]
