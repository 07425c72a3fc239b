"""BEAM: very long chats, with two questions on each of ten abilities."""

from pytest_memeval.suites.beam.answers import example
from pytest_memeval.suites.beam.loader import load
from pytest_memeval.suites.beam.prompts import JUDGE_PROMPTS
from pytest_memeval.suites.beam.sources import DATA_SETS
from pytest_memeval.suites.definition import Definition

SUITE = Definition(
    load=load,
    data_sets=DATA_SETS,
    judge_prompts=JUDGE_PROMPTS,
    reader_departures=lambda answer: (),
    example=example,
)
