"""Exact search by cosine similarity."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pytest_memeval.adapters.rag.remote import changed_size
from pytest_memeval.contract import Evidence


class Index:
    def __init__(self) -> None:
        self.items: list[Evidence] = []
        self._vectors: NDArray[np.float32] = np.empty((0, 0), dtype=np.float32)

    def add(self, items: Sequence[Evidence], vectors: NDArray[np.float32]) -> None:
        held, needed = len(self.items), len(self.items) + len(items)
        self._check(vectors)
        if needed > len(self._vectors):
            # Doubling, since a stream adds a few items between any two searches.
            grown = np.empty((2 * needed, vectors.shape[1]), dtype=np.float32)
            if held:
                grown[:held] = self._vectors[:held]
            self._vectors = grown
        self._vectors[held:needed] = _unit(vectors)
        self.items += items

    def search(self, vectors: NDArray[np.float32], limit: int) -> list[Evidence]:
        """The items nearest to the one row of `vectors`."""
        self._check(vectors)
        # Rounded and sorted stably, so that of equal texts the earlier comes first.
        scores = (self._vectors[: len(self.items)] @ _unit(vectors)[0]).astype(float).round(5)
        least = np.partition(scores, -limit)[-limit] if limit < len(scores) else -np.inf
        near = np.flatnonzero(scores >= least)
        best = near[np.argsort(-scores[near], kind="stable")[:limit]]
        return [replace(self.items[place], score=float(scores[place])) for place in best.tolist()]

    def _check(self, vectors: NDArray[np.float32]) -> None:
        if self.items and vectors.shape[1] != self._vectors.shape[1]:
            raise changed_size()


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), dtype=np.float32)
