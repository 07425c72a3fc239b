"""The explorer: seeded timelines, judged by a model of what a memory may and must return."""

from pytest_memeval.cases.suite import TIERS
from pytest_memeval.suites.definition import Definition
from pytest_memeval.suites.explore.loader import load
from pytest_memeval.suites.explore.playing import Exploring

SUITE = Definition(load=load, playing=Exploring(), takes_data=False, bundled_tiers=TIERS)
