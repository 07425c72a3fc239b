"""What must hold of the retrieval metrics for any gold and any reply."""

from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval.scoring.citations import Citations
from pytest_memeval.scoring.formula import Formula
from pytest_memeval.scoring.gold import Gold
from pytest_memeval.suites.locomo import retrieval as locomo
from pytest_memeval.suites.longmemeval import retrieval as longmemeval

EVENTS = [f"e{number}" for number in range(24)]
UNITS = {
    "turn": {event: event for event in EVENTS},
    "session": {event: f"s{number // 3}" for number, event in enumerate(EVENTS)},
}
CUTOFFS = (1, 3, 5, 10)
OURS = Formula()

golds = st.lists(st.sampled_from(EVENTS), min_size=1, max_size=6, unique=True)
replies = st.lists(st.lists(st.sampled_from(EVENTS), max_size=4), max_size=10)
formulas = st.sampled_from([OURS, longmemeval.USUAL, locomo.OFFICIAL, longmemeval.OFFICIAL])


def scores_of(gold, items, formula=OURS):
    units = UNITS
    if formula is longmemeval.OFFICIAL:
        # As its loader does: the other turns of an evidence session are a session of their own.
        sessions = {
            e: name + ("" if e in gold else ":noans") for e, name in UNITS["session"].items()
        }
        units = UNITS | {"session": sessions}
    named = {unit: tuple(names[event] for event in gold) for unit, names in units.items()}
    expected = Gold(
        unit="turn",
        ids={unit: frozenset(names) for unit, names in named.items()},
        event_ids=tuple(gold),
        candidates={"turn": 24, "session": 8},
        listed=named,
    )
    return formula.scores(expected, Citations(items, "source_ids"), units, CUTOFFS[-1])


@given(golds, replies)
def test_they_equal_the_textbook_definitions(gold, items):
    scores = scores_of(gold, items)
    for unit, names in UNITS.items():
        cited = [name for item in items for name in [names[e] for e in item] or [object()]]
        ranking, wanted = list(dict.fromkeys(cited)), {names[event] for event in gold}
        for k in CUTOFFS:
            found = wanted.intersection(ranking[:k])
            gain = sum(1 / log2(ranking.index(name) + 2) for name in found)
            ideal = sum(1 / log2(place + 2) for place in range(min(k, len(wanted))))
            assert scores[f"{unit}.recall@{k}"] == len(found) / len(wanted)
            assert scores[f"{unit}.recall_any@{k}"] == bool(found)
            assert scores[f"{unit}.recall_all@{k}"] == (found == wanted)
            assert scores[f"{unit}.ndcg_any@{k}"] == pytest.approx(gain / ideal)


@given(golds, replies, formulas)
def test_they_lie_between_0_and_1_and_recall_never_falls_with_k(gold, items, formula):
    scores = {name: v for name, v in scores_of(gold, items, formula).items() if v is not None}
    assert all(0 <= value <= 1 + 1e-12 for value in scores.values())
    for metric in {name.partition("@")[0] for name in scores if "recall" in name}:
        values = [scores[f"{metric}@{k}"] for k in CUTOFFS if f"{metric}@{k}" in scores]
        assert values == sorted(values)


@given(golds, formulas)
def test_the_gold_alone_is_perfect_and_nothing_earns_nothing(gold, formula):
    perfect = scores_of(gold, [[event] for event in gold], formula)
    assert all(v == pytest.approx(1) for name, v in perfect.items() if name.endswith("@10"))
    assert set(scores_of(gold, [], formula).values()) == {0}


@given(golds, replies, formulas)
def test_packing_ids_into_one_item_or_repeating_them_changes_nothing(gold, items, formula):
    cited = [event for item in items for event in item][:9]
    one_each = scores_of(gold, [[event] for event in cited], formula)
    assert scores_of(gold, [cited], formula) == one_each
    assert scores_of(gold, [cited * 2, cited], formula) == one_each


@given(golds, replies, formulas)
def test_padding_in_front_never_helps(gold, items, formula):
    plain, padded = scores_of(gold, items[:8], formula), scores_of(gold, [[], *items[:8]], formula)
    assert all(padded[name] <= plain[name] + 1e-12 for name in plain)
