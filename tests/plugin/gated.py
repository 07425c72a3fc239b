"""A project whose engine can be emptied or made to skip, with a benchmark of its own."""

import json

from pytest_memeval.cli.main import main

ENGINE = """
import os
import pytest
from notebook import Notebook

class Empty(Notebook):
    def query(self, query):
        return []

@pytest.fixture
def {name}():
    state = os.environ.get("ENGINE")
    if state == "down":
        pytest.skip("no database")
    return Empty() if state == "empty" else Notebook()
"""
TALKS = ["memeval", "--memeval-sut=myengine", "--memeval-suite=custom"]
OWN_TEST = """
def test_cat(memeval):
    memeval.tell("My cat is Pellam.")
    memeval.ask("Who is my cat?").expect("Pellam")
"""


def talk(number, word="Quillon"):
    turns = [{"id": "a", "text": f"My locker code is {word}."}, {"id": "b", "text": "Nice day."}]
    questions = [
        {"id": "hit", "question": "Which locker code?", "evidence": "a"},
        {"id": "miss", "question": "Weather?", "evidence": "b"},
    ]
    sessions = [{"time": "2024-01-01", "turns": turns}]
    return {"id": f"t{number}", "sessions": sessions, "questions": questions}


def write_talks(repo, talks):
    repo.write("talks.jsonl", "".join(json.dumps(talk) + "\n" for talk in talks))


def set_up(repo):
    repo.write("tests/memory/conftest.py", ENGINE.format(name="myengine"))
    write_talks(repo, map(talk, range(8)))
    repo.write("memeval.toml", 'data = "custom=talks.jsonl"\n')
    return repo


def entries(repo, engine="myengine"):
    text = (repo.path / f"memeval-baselines/{engine}.ambr").read_text()
    blocks = [block.split("\n") for block in text.split("# name: ")[1:]]
    return {name: text.split()[0] for name, text, *_ in blocks if "::" in name}


def memeval(*arguments):
    return main([str(argument) for argument in arguments])
