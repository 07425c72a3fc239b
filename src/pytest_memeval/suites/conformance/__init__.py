"""The conformance suite: whether an adapter is wired correctly, not how good its engine is."""

from pytest_memeval.suites.conformance.loader import load
from pytest_memeval.suites.definition import Definition

SUITE = Definition(load=load, takes_data=False)
