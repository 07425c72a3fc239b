"""The models that an embedding baseline calls over the network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_memeval.errors import EngineError
from pytest_memeval.models.gateway.configured import Configured
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.text import cut_to_tokens


class RemoteEmbedder:
    def __init__(self, model: Configured, settings: ModelSettings, max_input_tokens: int) -> None:
        self._model = model
        self._settings = settings
        self._limit = max_input_tokens

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # Some servers fail on a long text where others would shorten it.
        starts = [cut_to_tokens(t, self._limit) or t[: self._limit] for t in map(str.strip, texts)]
        vectors = self._model.embed(starts)
        if len({len(vector) for vector in vectors}) > 1:
            raise changed_size()
        return np.array(vectors, dtype=np.float32)

    def describe(self) -> dict[str, Any]:
        return {key: self._settings.identity()[key] for key in ("provider", "model", "extra_body")}


def changed_size() -> EngineError:
    return EngineError(
        "The embedder gave vectors of different lengths. If another model now has its name, "
        "change `model`, so that the old one's cached vectors are not used."
    )
