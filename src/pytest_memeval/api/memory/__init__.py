"""What the `memeval` fixture gives a user's test."""

from pytest_memeval.api.memory.api import Memory, Reply

__all__ = ["Memory", "Reply"]
