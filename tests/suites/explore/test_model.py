"""What the model owes after a few steps. "b>a" corrects a, "c=a" repeats it, "-a" forgets it."""

from datetime import timedelta

import pytest

from pytest_memeval import Fact, Request
from pytest_memeval.cases.case import Forget, Write
from pytest_memeval.suites.explore.model import Model
from pytest_memeval.suites.scenarios.timeline import DEFAULT_SCOPE, START

VALUES = {"a": "Bababawick", "b": "Bebebewick", "c": "Bibibiwick"}


@pytest.mark.parametrize(
    ("steps", "standing"),
    [
        ("a", "REQUIRED"),
        ("a b", "OPTIONAL"),
        ("a b>a a", "REPLACED"),
        ("a b>a -b", "OPTIONAL"),
        ("a b>a c>b -b", "REPLACED"),
        ("a b>a -b c>b", "OPTIONAL"),
        ("a -a", "ERASED"),
        ("a -a a", "OPTIONAL"),
        ("a -a c=a", "REQUIRED"),
        ("a c=a -c", "OPTIONAL"),
        ("a b>a -b c=a", "REQUIRED"),
        ("a b>a -b c=a b", "OPTIONAL"),
    ],
)
def test_the_standing_of_the_first_value(steps, standing):
    model, facts = Model(), {}
    for day, step in enumerate(steps.split()):
        time = START + timedelta(days=day)
        if step[0] == "-":
            model.take(Forget(Request(scope=DEFAULT_SCOPE, now=time, source_ids=[step[1]])))
            continue
        value = VALUES[step[2] if "=" in step else step[0]]
        fact = Fact(
            id=step[0],
            key="dentist",
            value=value,
            text=f"My dentist is {value}.",
            time=time,
            scope=DEFAULT_SCOPE,
            supersedes=step[2] if ">" in step else None,
        )
        model.take(Write(facts.setdefault(step[0], fact)))
    assert model.standing(DEFAULT_SCOPE, VALUES["a"], START + timedelta(days=30)).name == standing
