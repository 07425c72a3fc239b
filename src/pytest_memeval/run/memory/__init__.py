"""What the `memeval` fixture gives a user's test."""

from pytest_memeval.run.memory.api import Memory, Reply

__all__ = ["Memory", "Reply"]
