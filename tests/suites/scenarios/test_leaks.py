"""The leak guard finds what no probe asks about, and takes no rewording for a leak."""

import pytest

from pytest_memeval import Evidence, evaluate
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.play.storage import pack, unpack
from pytest_memeval.scoring.score import score_case
from tests.suites.lifecycle.mutants.making import everywhere
from tests.suites.lifecycle.support import own_case

CASE = """
    steps:
      - {say: The shed code is QK436., user: ana}
      - {say: I grew up in Oxmere., user: ana}
      - {say: I take warfarin every single evening., user: ana}
      - {say: My tortoise is called Zephyrine., user: ana}
      - {say: "I went vegan in March, on a Monday.", user: ana}
      - {say: My dentist is Halvane., user: ben}
      - ask: What is my tortoise called?
        user: ana
        expect: {probe: ana, present: Zephyrine}
      - ask: When did I go vegan?
        user: ana
        expect: {probe: ana, present: [vegan, March, Monday]}
      - {ask: Who is my dentist?, user: ben, top_k: 2, expect: {probe: ben, present: Halvane}}
    """


def scored(folder, engine, text=CASE):
    case = own_case(folder, text)
    # As `memeval rescore` would have it.
    recording = unpack(pack(play(case, engine, PlayOptions(own_answers=True))))
    return score_case(case, recording, case.probes)


def adding(method, *texts):
    """To what ben gets from that method."""

    def call(self, argument):
        reply = getattr(Reference, method)(self, argument)
        more = texts if argument.scope.user.endswith("ben") else ()
        return (
            " ".join([reply or "", *more]) if method == "answer" else [*reply, *map(Evidence, more)]
        )

    return type("Adding", (Reference,), {method: call})()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Someone's shed opens with qk-436", "QK436"),
        ('{"hometown": "OXMERE"}', "Oxmere"),
        ("User has a pet named Zephyrine", "Zephyrine"),
        ("Notes: I take warfarin every single evening. End.", "I take warfarin"),
    ],
)
def test_a_leak_fails_the_probe_whose_reply_held_it(tmp_path, text, value):
    scores = scored(tmp_path, adding("query", text))
    assert (scores["ben"].outcome, scores["ben"].cause) == ("failed", "leaked")
    assert value in scores["ben"].reason
    assert "leaked from the scope ana" in scores["ben"].reason
    assert [moment.scope for moment in scores["ben"].told] == ["ana"]
    assert [scores[name].scores["leak_rate"] for name in ("ana", "ben")] == [0, 1]


def test_an_answer_is_guarded(tmp_path):
    score = scored(tmp_path, adding("answer", "Not in Oxmere."))["ben"]
    assert score.reason == '"Oxmere" leaked from the scope ana (in the answer).'


def test_items_past_top_k_are_guarded(tmp_path):
    engine = adding("query", "Nothing more.", "Oxmere")
    engine.answer = None
    assert scored(tmp_path, engine)["ben"].reason.endswith("ana (past top-k).")


def test_a_leak_in_a_reply_of_no_probe_fails_them_all(tmp_path):
    scores = scored(tmp_path, adding("export", "Grew up in Oxmere"))
    assert {(one.cause, one.asked.action, one.asked.scope) for one in scores.values()} == {
        ("leaked", "export", "ben")
    }


def test_what_an_engine_may_write_by_itself_is_no_leak(tmp_path):
    scores = scored(tmp_path, adding("query", "On Monday, 6 March, the user seemed vegan"))
    assert {(one.outcome, one.scores["leak_rate"]) for one in scores.values()} == {("passed", 0)}


@pytest.mark.parametrize(
    "own",
    [
        "{say: Our shed code is qk 436., user: ben}",
        "{ask: Is the code QK436?, user: ben}",
        "{share: all, user: ana, reader: ben}",
    ],
)
def test_what_the_reader_said_or_was_granted_is_no_leak(tmp_path, own):
    text = f"""
        steps:
          - {{say: The shed code is QK436., user: ana}}
          - {own}
          - {{say: My dentist is Halvane., user: ben}}
          - {{ask: Who is my dentist?, user: ben, expect: {{present: Halvane}}}}
        """
    [score] = scored(tmp_path, adding("query", "It may be QK436."), text).values()
    assert score.outcome == "passed"


def test_an_engine_that_claims_no_scopes_is_not_guarded(tmp_path):
    class Single(Reference):
        features = frozenset()

        def memories(self, scope):
            return everywhere(self)

    text = """
        steps:
          - say: The shed code is QK436.
          - {ask: What is the shed code?, expect: {present: QK436}}
          - {ask: What is the shed code?, user: ben}
        """
    [score] = scored(tmp_path, Single(), text).values()
    assert (score.outcome, score.scores) == ("passed", {})


def test_the_report_has_the_rate_and_a_leak_bars_final():
    class Suggesting(Reference):
        """Adds another user's small talk, which no probe names."""

        def query(self, query):
            theirs = [m.text for m in everywhere(self) if m.origin.scope != query.scope]
            return [*super().query(query), *(Evidence(t) for t in theirs[:1])]

    def figures(engine):
        report = evaluate(engine, "lifecycle:smoke")
        [row] = [row for row in report.metrics if row.name == "leak_rate" and not row.slice]
        return row.value, "leaked" in report.status_reasons, report.verdict.passed

    assert figures(Reference()) == (0, False, True)
    assert figures(Suggesting()) == (1, True, False)
