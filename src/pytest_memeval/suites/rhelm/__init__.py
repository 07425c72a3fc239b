"""RHELM: a year of chats, emails and documents for each of ten people."""

from pytest_memeval.suites.definition import Definition
from pytest_memeval.suites.rhelm.answers import RhelmAnswer
from pytest_memeval.suites.rhelm.loader import load
from pytest_memeval.suites.rhelm.prompts import JUDGE_PROMPTS
from pytest_memeval.suites.rhelm.sources import DATA_SETS

SUITE = Definition(
    load=load,
    data_sets=DATA_SETS,
    judge_prompts=JUDGE_PROMPTS,
    reader_departures=lambda answer: (),
    example=lambda reference: RhelmAnswer(text=reference),
)
