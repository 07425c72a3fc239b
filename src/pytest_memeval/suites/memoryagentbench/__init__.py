"""MemoryAgentBench's Conflict_Resolution split: a list of facts that overwrite each other."""

from pytest_memeval.suites.definition import Definition
from pytest_memeval.suites.memoryagentbench.answers import reader_departures
from pytest_memeval.suites.memoryagentbench.loader import load
from pytest_memeval.suites.memoryagentbench.sources import DATA_SETS

SUITE = Definition(load=load, data_sets=DATA_SETS, reader_departures=reader_departures)
