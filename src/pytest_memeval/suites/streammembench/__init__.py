"""StreamMemBench: a life log, with a request, feedback and a follow-up for each anchor."""

from pytest_memeval.suites.streammembench.loader import load

__all__ = ["load"]
