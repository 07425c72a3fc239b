"""Reducing a failing case to the fewest steps that fail the same way."""

from pytest_memeval.shrink.shrinker import shrink_failure

__all__ = ["shrink_failure"]
