"""LoCoMo: ten long chats between two people."""

from pytest_memeval.suites.definition import Definition
from pytest_memeval.suites.locomo.answers import LocomoAnswer, reader_departures
from pytest_memeval.suites.locomo.loader import load
from pytest_memeval.suites.locomo.sources import DATA_SETS

SUITE = Definition(
    load=load,
    data_sets=DATA_SETS,
    reader_departures=reader_departures,
    example=lambda reference: LocomoAnswer(text=reference),
)
