"""What a call costs, from the price list that ships inside genai-prices. Nothing is fetched."""

import json
from collections.abc import Mapping
from contextlib import suppress
from math import inf
from typing import Any

from pytest_memeval.errors import InputError
from pytest_memeval.models.access import address_of, is_local
from pytest_memeval.models.bill import dollars
from pytest_memeval.models.usage import Tokens
from pytest_memeval.settings.models import DEFAULT_MAX_COST, ModelSettings, Price


def cost_of(
    model: ModelSettings,
    overrides: Mapping[str, Price],
    input_tokens: int,
    output_tokens: int,
    cached: int = 0,
    cache_written: int = 0,
) -> float | None:
    """US dollars for one call, or None if the model's price is unknown. See `Tokens`."""
    if price := overrides.get(model.model):
        return cost_at(price, Tokens(input_tokens, output_tokens, cached, cache_written))
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=cached or None,
        cache_write_tokens=cache_written or None,
    )
    # A gateway that the list does not know may still charge what the named provider does.
    address = address_of(model)
    sellers: list[dict[str, Any]] = [{"provider_api_url": address}] if address else []
    for seller in [*sellers, {"provider_id": model.provider}]:
        with suppress(LookupError):
            return float(calc_price(usage, model.model, **seller).total_price)
    return None


def cost_at(price: Price, tokens: Tokens) -> float:
    read = price.input if price.cached_input is None else price.cached_input
    write = price.input if price.cache_write is None else price.cache_write
    fresh = tokens.input - tokens.cached - tokens.cache_written
    prompt = fresh * price.input + tokens.cached * read + tokens.cache_written * write
    return (prompt + tokens.output * price.output) / 1e6


def require_price(model: ModelSettings, overrides: Mapping[str, Price], limit: float) -> None:
    """Raise InputError if `limit` cannot be held, for want of the model's price.

    A server of one's own is taken to be free, but not once the user has chosen a limit.
    """
    if limit == inf or (limit == DEFAULT_MAX_COST and _is_self_hosted(model)):
        return
    if cost_of(model, overrides, 1, 1) is None:
        raise InputError(
            f"The price of the model {model.model!r} is unknown, so the cost limit of "
            f"{dollars(limit)} cannot be held. Give it in memeval.toml, in dollars per million "
            "tokens, or 0 for a free model:\n\n"
            f"[models.prices]\n{json.dumps(model.model)} = {{input = 2.5, output = 10}}"
        )


def _is_self_hosted(model: ModelSettings) -> bool:
    address = address_of(model)
    if not is_local(address) or "/openai/deployments/" in address:
        return False
    if model.provider == "openai":
        return True
    from genai_prices.data_snapshot import get_snapshot

    # A seller's model behind a local proxy.
    return model.provider not in {seller.id for seller in get_snapshot().providers}
