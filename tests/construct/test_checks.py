"""The checks that need no model."""

from datetime import UTC, datetime

import pytest

from pytest_memeval.construct.checks import Dropped, check_request, repeats, supporting
from pytest_memeval.suites.shared.history import Message
from pytest_memeval.suites.shared.labelled import Anchor, Task

SAID = [
    ("user", "Ana", "I adopted two ferrets last spring."),
    ("assistant", None, "Lovely. You could call one Pepper."),
    ("user", "Ana", "The bigger one is Tolly, and he doesn't like carrots."),
    ("user", "Ben", "我上个月搬到了杭州，那里不错。我不吃香菜。"),
]
TURNS = [
    Message(id=str(n), role=role, speaker=who, text=text, time=datetime.now(UTC), units={})
    for n, (role, who, text) in enumerate(SAID, 1)
]


def outcome(check, *arguments):
    try:
        return check(*arguments)
    except Dropped as dropped:
        return dropped.reason


@pytest.mark.parametrize(
    ("statement", "answer", "numbers", "expected"),
    [
        ("Ana's bigger ferret is called Tolly.", "tolly", [1, 2, 3], "13"),
        ("Ana has adopted two ferrets.", "two ferrets", [1, 3], "1"),
        ("Tolly does not like carrots.", "carrots", [3], "3"),
        ("Ben搬到了杭州。", "杭州", [4], "4"),
        ("Ben不吃香菜。", "香菜", [4], "4"),
        ("Ben吃香菜。", "香菜", [4], "negation"),
        ("Tolly likes carrots.", "carrots", [3], "negation"),
        ("Ana never adopted ferrets.", "ferrets", [1], "negation"),
        ("Ana has a ferret called Pepper.", "Pepper", [1, 2], "assistant_only"),
        ("Ana adopted two ferrets in Lisbon.", "ferrets", [1], "not_in_turns"),
        ("Ana adopted two ferrets in 2021.", "ferrets", [1], "not_in_turns"),
        ("Ana breeds prize ferrets for money.", "ferrets", [1], "not_in_turns"),
        ("The bigger one is Toll.", "Toll", [3], "not_in_turns"),
        ("Ben在杭州开了一家咖啡馆。", "杭州", [4], "not_in_turns"),
        ("Ana adopted ferrets.", "last spring", [1], "no_key_detail"),
        ("Ana adopted ferrets.", "I", [1], "no_key_detail"),
        ("Ana adopted ferrets.", "ferrets", [0], "no_such_turn"),
        ("Ana adopted ferrets.", "ferrets", [], "no_such_turn"),
    ],
)
def test_the_turns_must_hold_the_fact(statement, answer, numbers, expected):
    found = outcome(supporting, statement, answer, numbers, TURNS)
    assert (found if isinstance(found, str) else "".join(t.id for t in found)) == expected


@pytest.mark.parametrize(
    ("request_text", "answer", "gives"),
    [
        ("What do my ferrets eat?", "a ferret", True),
        ("Write to Halvane.", "Dr. Halvane", True),
        ("Is it ＱＫ４３６?", "qk436", True),
        ("Who is my dentist?", "Dr. Halvane", False),
        ("推荐杭州的餐厅", "杭州市", True),
        ("给我的房子起个名字", "团子", False),
    ],
)
def test_a_request_must_not_give_the_answer(request_text, answer, gives):
    assert (outcome(check_request, request_text, answer) == "gives_answer_away") == gives


def test_a_repeat_goes_and_so_does_an_answer_that_was_replaced():
    task = Task(request="", expected="")
    anchors = [
        Anchor(
            id=str(n),
            statement=s,
            answer=a,
            question=q,
            type="",
            turns=(),
            first=task,
            followup=task,
        )
        for n, (s, a, q) in enumerate(
            [
                ("Ana lives in Brindle.", "Brindle", "Where does Ana live?"),
                ("Ben lives in Brindle.", "Brindle", "Where does Ben live?"),
                ("Ana is living in old Brindle.", "old Brindle", "Which town is Ana's?"),
                ("Ana lives in Oxmere.", "Oxmere", "Where does Ana live?"),
                ("Ana lives in Brindle.", "Brindle", "Where does Ana live?"),
            ]
        )
    ]
    assert {id: dropped.reason for id, dropped in repeats(anchors)} == {
        "2": "duplicate",
        "0": "answered_anew",
        "3": "answered_anew",
    }
