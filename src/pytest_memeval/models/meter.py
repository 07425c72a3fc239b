"""Counting calls, tokens and dollars."""

import threading
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(kw_only=True)
class Use:
    """The fields of `ModelUse`. Tokens and cost are those of `calls`; a cache hit is free."""

    arm: str
    role: str
    model: str
    calls: int = 0
    cache_hits: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0


class Meter:
    """Sums uses per arm, role and model. Threads may share one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._totals: dict[tuple[str, str, str], Use] = {}

    def add(self, use: Use) -> None:
        with self._lock:
            total = self._totals.setdefault(
                (use.arm, use.role, use.model), Use(arm=use.arm, role=use.role, model=use.model)
            )
            total.calls += use.calls
            total.cache_hits += use.cache_hits
            total.input_tokens += use.input_tokens
            total.output_tokens += use.output_tokens
            total.cost = None if total.cost is None or use.cost is None else total.cost + use.cost

    def rows(self) -> list[dict[str, Any]]:
        with self._lock:
            return [asdict(use) for _, use in sorted(self._totals.items())]
