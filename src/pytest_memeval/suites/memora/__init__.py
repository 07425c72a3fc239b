"""Memora: daily chats in which a person adds, changes and withdraws things."""

from pytest_memeval.suites.definition import Definition
from pytest_memeval.suites.memora.answers import JUDGE_PROMPTS
from pytest_memeval.suites.memora.loader import load
from pytest_memeval.suites.memora.sources import DATA_SETS

SUITE = Definition(
    load=load, data_sets=DATA_SETS, judge_prompts=JUDGE_PROMPTS, reader_departures=lambda answer: ()
)
