import pytest

from pytest_memeval.scoring.answers import local, verdicts
from pytest_memeval.suites.beam import formulas as beam
from pytest_memeval.suites.beam.answers import rubric_score
from pytest_memeval.suites.locomo.answers import locomo_f1


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("CORRECT", True),
        ("INCORRECT", False),
        (" **Correct.**\n", True),
        ("Yes", True),
        ("no.", False),
        ('{"label": "WRONG"}', False),
        ('```json\n{"label": "CORRECT"}\n```', True),
    ],
)
def test_one_word_is_a_verdict(reply, expected):
    assert verdicts.yes_or_no(reply) is expected


@pytest.mark.parametrize(
    "reply",
    [
        "NOT CORRECT",
        "correct?",
        "CORRECT or INCORRECT",
        "Partly correct",
        "yes, but it is wrong",
        "eyes",
        '{"label": true}',
        '{"label": "CORRECT", "label": "WRONG"}',
        'It says {"label": "CORRECT"}',
        pytest.param('{"a":' * 100_000, id="deep"),
    ],
)
def test_anything_else_is_not(reply):
    with pytest.raises(ValueError, match="must be one"):
        verdicts.yes_or_no(reply)


@pytest.mark.parametrize("score", ["0.7", "2", "-1", "true", '"1"', "NaN", "null"])
def test_a_rubric_mark_is_one_of_three_numbers(score):
    assert rubric_score('{"reason": "Nearly.", "score": 0.5}') == 0.5
    with pytest.raises(ValueError, match="score must be"):
        rubric_score(f'{{"score": {score}}}')


def test_locomo_scores_each_category_its_own_way():
    assert locomo_f1("painted, swimming, golf", "swim, painting", "1") == 1
    assert locomo_f1("likely", "Likely; she said so", "3") == 1
    assert locomo_f1("the red car", "a red bicycle", "4") == 0.5
    assert locomo_f1("That is not mentioned.", "", "5") == 1


def test_an_order_is_right_only_with_every_event_in_place():
    events = ["a", "b", "c"]
    assert beam.ordering(["Here it is:", "a", "b", "c"], events).right
    assert not beam.ordering(["a", "b"], events).right
    assert beam.ordering(["c", "b", "a"], events).tau_norm == 0
    assert beam.ordering([""] * 5, events).tau_norm is None


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("No information available.", True),
        ("I don’t know.", True),
        ("You never told me that.", True),
        ("I do not have any information about your boat.", True),
        ("That cannot be determined from our chats.", True),
        ("我不知道", True),
        ("Oxmere.", False),
        ("No, she does not eat fish.", False),
        ("He cannot swim.", False),
    ],
)
def test_declining_is_recognised(answer, expected):
    assert local.declines(answer) is expected


def test_the_local_reader_picks_a_sentence_or_abstains():
    texts = ["It rained. My cat is called Juniper.", "I bought a kettle."]
    assert local.read("What is my cat called?", texts) == "My cat is called Juniper."
    assert local.declines(local.read("Where is my boat moored?", texts))
