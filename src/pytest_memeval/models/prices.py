"""What a call costs, from the price list that ships inside genai-prices. Nothing is fetched."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pytest_memeval.models.settings import ModelSettings, Price


def cost_of(
    model: ModelSettings, overrides: Mapping[str, Price], input_tokens: int, output_tokens: int
) -> float | None:
    """US dollars for one call, or None if the model's price is unknown."""
    if price := overrides.get(model.model):
        return (input_tokens * price.input + output_tokens * price.output) / 1e6
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    # A gateway that the list does not know may still charge what the named provider does.
    sellers: list[dict[str, Any]] = [{"provider_api_url": model.base_url}] if model.base_url else []
    for seller in [*sellers, {"provider_id": model.provider}]:
        with suppress(LookupError):
            return float(calc_price(usage, model.model, **seller).total_price)
    return None
