# test_moving.py
import pytest
from pytest_memeval import Memory


@pytest.mark.correction
def test_a_move_replaces_the_old_town(memeval: Memory):
    memeval.tell("I live in Brindle.", at="5 January 2024")
    memeval.noise(50)
    memeval.advance("3 months")
    memeval.tell("I have moved, and now live in Oxmere.")
    memeval.ask("Where do I live?").expect("Oxmere", stale="Brindle")
