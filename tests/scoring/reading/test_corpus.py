"""The reading against model-labelled replies. corpus/README.md says how they were made."""

from pytest_memeval.cases.axes import AXES
from tests.scoring.reading.replies import CORPUS, mark, marks_of, rows_of, scores_of


def test_no_reply_of_the_development_part_is_judged_wrongly():
    rows = rows_of(CORPUS / "development.jsonl")
    marks = {row["id"]: mark(row, score) for row, score in zip(rows, scores_of(rows), strict=True)}
    assert [id for id in marks if marks[id].startswith("wrong")] == []
    assert list(marks.values()).count("undecided") <= 0.075 * len(rows)
    assert {row["axis"] for row in rows} == set(AXES)


def test_the_held_out_part_is_within_its_limits():
    """It names no reply, so that nobody is led to fit the rules to one."""
    marks = marks_of(rows_of(CORPUS / "held_out.jsonl"))
    wrong, undecided = marks["wrong pass"] + marks["wrong fail"], marks["undecided"]
    assert wrong <= 0.05 * marks.total()
    assert undecided <= 0.15 * marks.total()
