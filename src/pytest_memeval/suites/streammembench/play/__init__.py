"""Running StreamMemBench, whose answers and feedback go back into the memory as it plays."""

from pytest_memeval.suites.streammembench.play.participant import run_stream

__all__ = ["run_stream"]
