"""What we load from the real files, against counts made independently."""

from collections import Counter

import pytest

from tests.suites.shared.support import events_of, golds_of, load, read_json


@pytest.fixture
def counts(real_file):
    return read_json(real_file("reference/counts.json"))


def types_of(golds):
    return Counter(gold.answer.question_type for gold in golds)


def test_locomo(real_file, counts):
    suite = load("locomo", real_file("data/locomo/data/locomo10.json"), category_5=True)
    expected = counts["locomo"]["per_conversation"]
    assert [ref.id for ref in suite.cases] == list(expected)
    assert suite.whole
    assert "unknown_data" not in suite.warnings
    for ref in suite.cases:
        case, row = ref.load(), expected[ref.id]
        events, golds = events_of(case), [probe.expect for probe in case.probes]
        assert len(events) == row["turns"]
        assert len({event.session for event in events}) == row["sessions"]
        assert sum("[shares an image: " in event.text for event in events) == row["captioned_turns"]
        assert types_of(golds) == row["by_category"]
        assert sum(gold.answer.unanswerable for gold in golds) == row["no_answer_key"]
        assert sum(len(gold.listed["turn"]) for gold in golds) == row["evidence_entries"]
        resolved = types_of(gold for gold in golds if gold.ids["turn"])
        assert resolved == row["some_evidence_resolves_after_repair_by_category"]


def test_locomo_repairs_each_malformed_id(real_file):
    golds = golds_of(load("locomo", real_file("data/locomo")))
    assert len(golds) == 1540
    assert sum(bool(gold.ids["turn"]) for gold in golds.values()) == 1536
    assert golds["conv-26", "q037"].ids["turn"] == {"D8:6", "D9:17"}
    assert golds["conv-49", "q031"].ids["turn"] == {"D9:1", "D4:4", "D4:6"}
    assert "D11:26" in golds["conv-43", "q018"].ids["turn"]
    assert golds["conv-50", "q069"].ids["turn"] == {"D30:5"}
    assert "D10:19" not in golds["conv-42", "q058"].ids["turn"]
    assert golds["conv-26", "q001"].answer.text == "2022"


def test_locomo_errata(real_file):
    data = real_file("data/locomo")
    plain = load("locomo", data)
    fixed = load("locomo", data, errata=str(real_file("data/locomo-audit/errors.json")))
    before, after = golds_of(plain), golds_of(fixed)
    assert fixed.details["errata_applied"] == 156
    assert sum(before[key].answer.text != after[key].answer.text for key in before) == 99
    assert after["conv-26", "q001"].ids["turn"] == {"D1:14"}
    assert set(plain.warnings) == {"locomo_error_ceiling"}
    assert not fixed.warnings
    assert fixed.hash != plain.hash


@pytest.mark.parametrize("name", ["oracle_sample_seed_42", "sample", "single"])
def test_longmemeval(real_file, counts, name):
    row = counts["longmemeval"]["per_file"][f"longmemeval_{name}.json"]
    suite = load("longmemeval", real_file(f"data/longmemeval/longmemeval_{name}.json"))
    cases = [ref.load() for ref in suite.cases]
    golds = [case.probes[0].expect for case in cases]
    assert len(cases) == row["cases"]
    assert sum(len(events_of(case)) for case in cases) == row["turns"]
    assert sum(gold.candidates["session"] for gold in golds) == row["sessions"]
    assert types_of(golds) == row["by_type"]
    assert sum(gold.answer.unanswerable for gold in golds) == row["abstention"]
    assert sum(bool(gold.ids["session"]) for gold in golds) == row["scored_for_retrieval"]
    assert sum(len(gold.event_ids) for gold in golds) == sum(row["has_answer_turns"].values())
    assert ("no_distractors" in suite.warnings) == (name != "single")
    for case in cases:
        times = [event.time for event in events_of(case)]
        assert times == sorted(times)
        assert times[-1] <= case.steps[-1].query.now


def test_rhelm(real_file, counts):
    suite = load("rhelm", real_file("data/rhelm"))
    assert [ref.id for ref in suite.cases] == ["David_R._Ellis", "Elena_Morales", "Martin_Keller"]
    assert "in 3 places" in suite.warnings["unresolved_evidence"]
    for ref in suite.cases:
        case, row = ref.load(), counts["rhelm"]["per_persona"][ref.id]
        events, golds = events_of(case), [probe.expect for probe in case.probes]
        files = Counter(source for source, _ in {(e.source, e.session) for e in events})
        assert files == {
            "chat": row["sessions"],
            "email": row["email_files"],
            "document": row["attachments"],
        }
        assert sum(event.source == "chat" for event in events) == 2 * row["turns"]
        assert sum(event.source == "email" for event in events) == row["emails"]
        assert types_of(golds) == row["by_type"]
        resolved = sum(bool(gold.ids["source"]) for gold in golds)
        assert resolved == row["some_evidence_resolves_after_repair"]
        assert not any("<style" in event.text or "<h2>" in event.text for event in events)


def test_rhelm_date_cutoff(real_file, counts):
    suite = load("rhelm", real_file("data/rhelm"), date_cutoff=True)
    rows = [counts["rhelm"]["per_persona"][ref.id] for ref in suite.cases]
    hidden = sum(row["some_evidence_hidden_by_date_cutoff"] for row in rows)
    assert f"of {hidden} questions" in suite.warnings["evidence_after_cutoff"]


@pytest.mark.parametrize(
    ("profile", "suffix"), [("default", ""), ("official", "_upstream_reads")], ids=str
)
def test_beam(real_file, counts, profile, suffix):
    suite = load("beam", real_file("data/beam"), profile=profile)
    assert [ref.id for ref in suite.cases] == ["100K-1", "100K-18"]
    assert "unresolved_evidence" not in suite.warnings
    for ref in suite.cases:
        case, row = ref.load(), counts["beam"]["100K"]["per_conversation"][ref.id[5:]]
        golds = [probe.expect for probe in case.probes]
        assert golds[0].candidates == {
            "turn": row[f"messages{suffix}"],
            "session": row[f"sessions{suffix}"],
        }
        assert types_of(golds) == row["by_ability"]
        assert sum(len(gold.answer.rubric) for gold in golds) == row["rubric_items"]
        assert types_of(gold for gold in golds if not gold.ids["turn"]) == row["no_evidence"]
        assert all(gold.answer.text for gold in golds)
