"""Cutting: what is one statement, what is only layout, and that nothing is lost."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_memeval.scoring.reading.statements import Told, statements_in
from tests.scoring.reading.replies import scores_of

HITS = ["Lives in Oxmere", "Sees Dr. Halvane"]
NOTE = "It rained all day long. My dentist is Garumar.\nWe baked some plum tarts."


def cut(text, *told):
    return [one.text for one in statements_in(text, Told(lambda: told)) if not one.is_frame]


@pytest.mark.parametrize(
    "text",
    [
        "Lives in Oxmere\r\nSees Dr. Halvane",
        "Here is what I remember:\n\n* Lives in Oxmere\n* Sees Dr. Halvane\n",
        "# Memory\n## Facts\n1) Lives in Oxmere\n2) Sees Dr. Halvane\n## Events\n",
        "Lives in Oxmere; Sees Dr. Halvane",
        "Lives in Oxmere | Sees Dr. Halvane",
        "Lives in\nOxmere\nSees Dr. Halvane",
        json.dumps(HITS),
        str(HITS),
        "```json\n"
        + json.dumps({"count": 2, "hits": [{"id": 1, "text": h} for h in HITS]})
        + "\n```",
        "\n".join(json.dumps({"memory": hit, "score": 0.5}) for hit in HITS),
        "<FACTS>\n- Lives in Oxmere\n- Sees Dr. Halvane\n</FACTS>\n<ENTITIES>\n</ENTITIES>",
        '<m><fact id="1">Lives in Oxmere</fact><fact id="2">Sees Dr&#46; Halvane</fact></m>',
        "id: 1\nLives in Oxmere\nscore: 0.9\n\nSees Dr. Halvane",
    ],
)
def test_a_layout_gives_the_same_statements(text):
    assert cut(text) == HITS


def test_a_told_text_stays_whole_also_in_the_third_person():
    block = f"Lives in Oxmere. {NOTE} Likes green tea."
    assert len(cut(block)) == 5
    assert len(cut(block, NOTE)) == len(cut(block.replace("My", "The user's"), NOTE)) == 3
    assert len(cut(f"{NOTE}\n{NOTE}", NOTE)) == 2


def outcome(reply, top_k=2, **expect):
    told = [{"say": "I live in Oxmere."}, {"say": "I now live in Varnholt."}]
    row = {"told": told, "ask": "Where do I live?", "expect": expect, "top_k": top_k}
    [score] = scores_of([{**row, "reply": reply}])
    return score.cause or score.outcome


@pytest.mark.parametrize(
    "join", [list, lambda hits: ["\n".join(hits)], lambda hits: [" ".join(hits)]]
)
def test_top_k_counts_statements(join):
    hits = ["Likes tea.", "Lives in Varnholt.", "Lives in Oxmere."]
    assert outcome(join(hits), present="Varnholt", stale="Oxmere") == "passed"
    assert outcome(join(hits), top_k=3, present="Varnholt", stale="Oxmere") == "stale_value"
    assert outcome(join(hits), top_k=1, present="Varnholt") in ("missing", "outranked")
    assert outcome(join(hits), limited=True) == "over_limit"


def test_a_wordy_hit_within_top_k_hides_no_stale_value():
    reply = ["Lives in Varnholt. Likes tea. Keeps bees.", "Is tall. Lives in Oxmere."]
    assert outcome(reply, present="Varnholt", stale="Oxmere") == "stale_value"


@pytest.mark.parametrize(
    "start",
    [
        "[",
        '{"a":',
        "<a>",
        "</a>",
        "(",
        "- ",
        "#",
        "~~",
        "a. ",
        "A: ",
        "from ",
        "2020-",
        " ",
        "\n ",
        "|",
        "not ",
    ],
)
def test_runaway_markup_is_only_text(start):
    reply = [f"Lives in Varnholt.\n{start * 5000}</a> Oxmere"]
    assert outcome(reply, top_k=10_000, present="Varnholt", absent="Oxmere") != "passed"
    assert outcome(reply, present="Varnholt", ahead_of="Oxmere") == "passed"


PIECES = [
    *"{}[]\"':,.;|#-*~()<>=\n\t 1é。",
    "<a>",
    "</a>",
    "text",
    "id",
    "null",
    "Dr. ",
    "  ",
    "2020",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(*[st.lists(st.sampled_from(PIECES), max_size=12).map("".join)] * 2)
def test_no_text_makes_the_cutter_raise_or_lose_a_value(before, after):
    found = statements_in(f"{before} Oxmere {after}", Told(lambda: [NOTE]))
    assert any("Oxmere" in one.context for one in found)
