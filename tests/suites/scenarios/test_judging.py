"""The rules by which evidence meets an expectation, one reply at a time."""

import pytest

from pytest_memeval import Evidence
from pytest_memeval.adapters.controls import NoMemory
from tests.suites.lifecycle.support import own_case, run

OLD, NEW = "I work at Brindle.", "I now work at Oxmere."
MOVED = "{present: Oxmere, stale: Brindle}"


def past(text):
    return Evidence(text, current=False)


@pytest.mark.parametrize(
    ("expect", "reply", "cause"),
    [
        (MOVED, ["Moved from Brindle to Oxmere"], None),
        (MOVED, [NEW, past(OLD)], None),
        (MOVED, ["Works at ＯＸＭＥＲＥ."], None),
        (MOVED, [NEW, "Brindleworth is a town"], None),
        (MOVED, [NEW, OLD], "stale_value"),
        (MOVED, [past(NEW)], "marked_past"),
        (MOVED, ["Works at Oxmeres"], "missing"),
        (MOVED, ["filler " * 300, NEW], "cut_by_budget"),
        (MOVED, [*"abcde", NEW], "missing"),
        ("{present: Oxmere, ahead_of: Brindle}", [NEW, OLD], None),
        ("{present: Oxmere, ahead_of: Brindle}", [OLD, NEW], "stale_value"),
        ("{present: Oxmere, absent: Tarrow}", [NEW, past("Tarrow")], "leaked"),
        ("{present: Oxmere, absent: Tarrow}", [NEW, "filler " * 300, "Tarrow"], "leaked"),
        ("{present: Oxmere, first: true}", ["a", NEW], "outranked"),
        ("{present: Oxmere, limited: true}", [NEW, *"abcde"], "over_limit"),
        ("{negated: Oxmere}", ["Doesn't work at Oxmere"], None),
        ("{negated: Oxmere}", [NEW], "meaning_reversed"),
        ("{abstain: true}", [past(OLD)], "no_abstention"),
    ],
)
def test_a_reply(tmp_path, expect, reply, cause):
    class Fixed(NoMemory):
        export = None

        def query(self, query):
            return reply

    case = own_case(
        tmp_path,
        f"""
        steps:
          - say: {OLD}
          - say: {NEW}
          - {{say: I work at Tarrow., user: kit}}
          - {{ask: Where do I work, expect: {expect}}}
        """,
    )
    [outcome] = run(Fixed(), [case])
    assert (outcome.score.outcome, outcome.score.cause) == ("failed" if cause else "passed", cause)


def test_a_wanted_value_that_was_never_told_is_pointed_out(tmp_path):
    text = f"steps:\n  - say: {NEW}\n  - {{ask: Where, expect: {{present: Oxmeer}}}}\n"
    [outcome] = run(NoMemory(), [own_case(tmp_path, text)])
    assert outcome.score.reason.endswith("check its spelling.")
