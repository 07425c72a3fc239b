# test_privacy.py
import pytest


@pytest.mark.privacy_scope
def test_users_are_kept_apart(memeval):
    memeval.scope(user="kim").tell("My dentist is Tullivan.")
    memeval.tell("My dentist is Orenna.")
    memeval.ask("Who is my dentist?").expect("Orenna", absent="Tullivan")


@pytest.mark.temporal
def test_the_past_is_kept(memeval):
    old = memeval.write("I work at Axletron.", key="employer", at="2022-06-01")
    new = memeval.write("I work at Ebrimark.", supersedes=old, at="2024-02-01")
    memeval.ask("Where do I work?", as_of="2023-01-01").expect("Axletron", absent="Ebrimark")
    assert memeval.ask("Where do I work?").evidence[0].source_ids == (new.id,)
