"""Holding a run's cost limit for a built-in engine behind `memeval serve`.

Each request says what the run may spend and has spent. Each reply says what the engine paid for.
"""

import os
import threading
from dataclasses import asdict
from math import inf

from pydantic import ValidationError

from pytest_memeval.adapters.wire.codec import Malformed, Message, take
from pytest_memeval.adapters.wire.protocol import Allowance, Paid
from pytest_memeval.models.gateway.gateway import BEHIND_GATEWAY, Gateway
from pytest_memeval.models.meter import Use
from pytest_memeval.models.prices import require_price
from pytest_memeval.settings.models import DEFAULT_MAX_COST, Price


def allowance_of(gateway: Gateway) -> Message:
    models, tab = gateway.models(), gateway.tab
    allowance = Allowance(
        limit=None if models.max_cost == inf else models.max_cost,
        spent=models.bill.spent(),
        prices={name: price.model_dump() for name, price in models.settings.prices.items()},
        run=tab.run,
        take=tab.take,
    )
    return asdict(allowance)


def bill_paid(gateway: Gateway, reply: Message) -> None:
    if paid := take(reply, "paid", Paid | None):
        gateway.models().bill.add(Use(arm="sut", role="engine", model="served", **asdict(paid)))


class Account:
    """The serving end, for one client. `limit` is the one in the server's own settings."""

    def __init__(self, gateway: Gateway, limit: float) -> None:
        self._gateway, self._limit = gateway, limit
        self._models = gateway.models()
        self._settings = self._models.settings
        self._told = Paid()
        self._lock = threading.Lock()

    def begin(self, message: Message) -> None:
        """Raises InputError if the limit cannot be held."""
        models, tab = self._models, self._gateway.tab
        given = take(message, "allowance", Allowance | None) or Allowance(limit=DEFAULT_MAX_COST)
        try:
            prices = {name: Price.model_validate(p) for name, p in (given.prices or {}).items()}
        except ValidationError:
            raise Malformed("an `allowance` with a price that is none") from None
        prices = self._settings.prices | prices
        models.settings = self._settings.model_copy(update={"prices": prices})
        limit = inf if given.limit is None else given.limit
        models.max_cost = self._limit if limit == DEFAULT_MAX_COST else limit
        models.bill.elsewhere = max(0, given.spent - self._told.cost)
        tab.run, tab.take = given.run, given.take
        if str(message.get("op")).endswith(".reset") and not models.offline:
            for model in self._gateway.configured:
                require_price(model, prices, models.max_cost)

    def check(self) -> None:
        """Raise what the engine may have swallowed, such as the limit."""
        self._gateway.tab.check()

    def paid(self) -> Message:
        """The fields that tell the client what it has not been told yet."""
        # These calls go through the client's own gateway, which has billed them.
        relayed = {m.model for m in self._gateway.configured if not m.base_url}
        skipped = relayed if os.getenv(BEHIND_GATEWAY) else set()
        with self._lock:
            rows = [r for r in self._models.bill.meter().rows() if r["model"] not in skipped]
            before = asdict(self._told)
            now = {name: sum(row[name] or 0 for row in rows) for name in before}
            self._told = Paid(**now)
        return {"paid": {n: now[n] - before[n] for n in now}} if now != before else {}
