"""The models that an embedding baseline calls over the network."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_memeval.errors import EngineError
from pytest_memeval.models.access import access_of
from pytest_memeval.models.client import Model, Models
from pytest_memeval.models.current import current_models
from pytest_memeval.models.endpoint import ModelError
from pytest_memeval.models.meter import Meter
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.text import cut_to_tokens


class Remote:
    """One model, called through the cache and under the limits of whichever run is in hand."""

    def __init__(self, settings: ModelSettings, role: str, meter: Meter, scratch: Path) -> None:
        access_of(settings)
        self.settings = settings
        self._role = role
        self._meter = meter
        self._scratch = scratch
        self._current: tuple[Models, int] | None = None

    def forget_run(self) -> None:
        """The next case may belong to another repeat, which has cached replies of its own."""
        self._current = None

    @contextmanager
    def calling(self) -> Iterator[tuple[Models, Model]]:
        models, run = self._current = self._current or current_models(self._scratch)
        try:
            yield models, models.open(self.settings, role=self._role, meter=self._meter, run=run)
        except ModelError as error:
            raise EngineError(str(error)) from None


class RemoteEmbedder:
    def __init__(self, remote: Remote, max_input_tokens: int) -> None:
        self._remote = remote
        self._limit = max_input_tokens

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # Some servers fail on a long text where others would shorten it.
        starts = [cut_to_tokens(t, self._limit) or t[: self._limit] for t in map(str.strip, texts)]
        with self._remote.calling() as (_, model):
            vectors = model.embed(starts)
        if len({len(vector) for vector in vectors}) > 1:
            raise changed_size()
        return np.array(vectors, dtype=np.float32)

    def describe(self) -> dict[str, Any]:
        settings = self._remote.settings
        return {key: settings.identity()[key] for key in ("provider", "model", "extra_body")}


def changed_size() -> EngineError:
    return EngineError(
        "The embedder gave vectors of different lengths. If another model now has its name, "
        "change `model`, so that the old one's cached vectors are not used."
    )
