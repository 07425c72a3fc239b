"""The conftest.py of a scratch project: a small engine, whose faults the environment sets."""

import os
import random
import re
import time
from pathlib import Path

import pytest

from pytest_memeval import Evidence, Unsupported

COMMON = {"my", "is", "who", "what", "which", "the", "and"}


def words(text):
    return set(re.findall(r"\w+", text.lower())) - COMMON


class Notes:
    """Returns whatever shares a word with the question, oldest first."""

    features = {"source_ids"}

    def __init__(self):
        self.chance = random.Random(os.environ.get("LUCK"))
        self.queries = 0

    def reset(self):
        self.events = []

    def ingest(self, events):
        self.events += events

    def query(self, query):
        self.queries += 1
        asked = words(query.text)

        def has(fault):
            return asked & set(os.environ.get(fault, "").split())

        if has("RAISES"):
            raise RuntimeError(f"the index at {Path(__file__).parent / 'index.db'} is locked")
        if has("DECLINES"):
            raise Unsupported("not this question")
        if has("STALLS"):
            time.sleep(0.05)
        if has("MISSES") or self.chance.random() < float(os.environ.get("NOISE", 0)):
            return []
        prefix = os.environ.get("PREFIX", "")
        found = [event for event in self.events if asked & words(event.text)]
        return [Evidence(prefix + event.text, source_ids=[event.id]) for event in found]

    def metadata(self):
        return {"name": "notes", "version": "2.1", "api_key": "sk-not-for-reports-0123456789"}

    def usage(self):
        return {"input_tokens": 100 * self.queries, "cost": self.queries / 4}


class Broken(Notes):
    def query(self, query):
        raise RuntimeError("out of order")


@pytest.fixture(scope="session")
def mine():
    return Notes()


@pytest.fixture(scope="session")
def other():
    return Notes()


@pytest.fixture
def broken():
    return Broken()


def pytest_memeval_suites():
    return {path.stem: path for path in Path(__file__).parent.glob("suites/*")}
