"""Users' own conversations and questions, one conversation to a line of JSON."""

from pytest_memeval.suites.custom.constructed import LAYOUT
from pytest_memeval.suites.custom.loader import load
from pytest_memeval.suites.definition import Definition

SUITE = Definition(load=load, layout=LAYOUT)
