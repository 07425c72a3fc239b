"""LongMemEval: 500 questions, each with a history of its own."""

from pytest_memeval.suites.definition import Definition
from pytest_memeval.suites.longmemeval.answers import (
    LongMemEvalAnswer,
    hypothesis,
    reader_departures,
)
from pytest_memeval.suites.longmemeval.loader import load
from pytest_memeval.suites.longmemeval.prompts import JUDGE_PROMPTS
from pytest_memeval.suites.longmemeval.sources import DATA_SETS

SUITE = Definition(
    load=load,
    data_sets=DATA_SETS,
    judge_prompts=JUDGE_PROMPTS,
    reader_departures=reader_departures,
    example=lambda reference: LongMemEvalAnswer(text=reference),
    hypothesis=hypothesis,
)
