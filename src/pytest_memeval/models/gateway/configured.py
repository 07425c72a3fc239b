"""A model that a built-in engine's own table names, behind the gateway."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pytest_memeval.errors import EngineError
from pytest_memeval.models.access import address_of
from pytest_memeval.models.client import Model, Models
from pytest_memeval.models.endpoint import ModelError
from pytest_memeval.models.gateway.exchange import (
    CHAT,
    EMBEDDINGS,
    Answer,
    Call,
    Head,
    Outcome,
    whole,
)
from pytest_memeval.models.gateway.gateway import Gateway
from pytest_memeval.models.gateway.request import leaves
from pytest_memeval.models.meter import Meter, Use
from pytest_memeval.models.prices import cost_of, require_price
from pytest_memeval.models.usage import Tokens
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.text import count_tokens

_CHOICES = ("temperature", "max_output_tokens")


@dataclass(frozen=True)
class Configured:
    """Calls go out through the plugin's own client, with its retries and its strict reading.

    So a failure is final, and ends the case.
    """

    gateway: Gateway
    role: str
    settings: ModelSettings | None
    # What was really paid for, as the adapter's `usage()` gives it.
    meter: Meter
    # Raises ValueError for a reply that must not be recorded.
    check: Callable[[str], object] = field(default=str)

    def __post_init__(self) -> None:
        if self.settings and self.gateway.replay != "only":
            models = self.gateway.models()
            require_price(self.settings, models.settings.prices, models.max_cost)
        if self.settings and self.settings not in self.gateway.configured:
            self.gateway.configured.append(self.settings)

    def chat(self, prompt: str) -> str:
        reply = self._direct(CHAT, {"messages": [{"role": "user", "content": prompt}]})
        return str(reply["choices"][0]["message"]["content"])

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        rows = self._direct(EMBEDDINGS, {"input": list(texts)})["data"] if texts else []
        return [row["embedding"] for row in rows]

    def prepared(self, call: Call) -> Call:
        """The engine's own choice of sampling, length and format, where the user has made none."""
        settings, asked = self.settings, call.body
        if settings is None or call.path not in (CHAT, EMBEDDINGS):
            raise EngineError(f"The engine called a model, but has no {self.role}.")
        if call.path == EMBEDDINGS:
            body = {"model": settings.model, **settings.extra_body, "input": asked.get("input")}
            return Call(EMBEDDINGS, body)
        # A client names the model. A direct call has made no choice at all.
        is_own = {
            key: "model" in asked and key not in settings.model_fields_set for key in _CHOICES
        }
        limit = asked.get("max_tokens") or asked.get("max_completion_tokens")
        body = {
            "model": settings.model,
            "messages": asked.get("messages"),
            "temperature": (
                asked.get("temperature", "default")
                if is_own["temperature"]
                else settings.temperature
            ),
            "max_output_tokens": (is_own["max_output_tokens"] and limit)
            or settings.max_output_tokens,
            "extra_body": {
                **{name: asked[name] for name in ("response_format", "top_p") if asked.get(name)},
                **settings.extra_body,
            },
        }
        return Call(CHAT, body)

    def origin(self, call: Call) -> str:
        return address_of(self.settings) if self.settings else ""

    def send(self, call: Call, settle: Callable[[Outcome], None], *, fresh: bool) -> Answer:
        assert self.settings is not None
        models, meter = self.gateway.models(), Meter()
        chosen = {key: call.body[key] for key in (*_CHOICES, "extra_body") if call.path == CHAT}
        settings = self.settings.model_copy(update=chosen)
        model = models.open(
            settings,
            role=self.role,
            meter=meter,
            run=self.gateway.tab.run,
            cache="none" if fresh else "read",
        )
        try:
            reply = self._reply(model, call)
        except ModelError as error:
            used = self._paid(meter)
            settle(Outcome(failure=str(error), tokens=Tokens(used.input_tokens), cost=used.cost))
            raise EngineError(str(error)) from None
        used = self._paid(meter)
        tokens = Tokens(used.input_tokens, used.output_tokens)
        outcome = Outcome(reply=reply, tokens=tokens, cost=used.cost)
        settle(outcome if used.calls else _from_cache(call, reply, settings, models))
        yield from whole(200, reply)

    def _reply(self, model: Model, call: Call) -> dict[str, Any]:
        if call.path == EMBEDDINGS:
            given = call.body["input"]
            vectors = model.embed([given] if isinstance(given, str) else given)
            return {"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}
        text = model.ask(call.body["messages"], lambda text: (self.check(text), text)[1])
        message = {"role": "assistant", "content": text}
        return {
            "object": "chat.completion",
            "model": model.settings.model,
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        }

    def _paid(self, meter: Meter) -> Use:
        rows = meter.rows() or [{"arm": "sut", "role": self.role, "model": ""}]
        self.meter.add(used := Use(**rows[0]))
        return used

    def _direct(self, path: str, body: dict[str, Any]) -> Any:
        head, *data = self.gateway.answer(Call(path, body), self)
        # It stays on the tab, in case the engine swallows it.
        if isinstance(head, Head) and head.status != 200 and (problem := self.gateway.tab.problem):
            raise problem from None
        return json.loads(b"".join(part for part in data if isinstance(part, bytes)))


def _from_cache(call: Call, reply: Any, settings: ModelSettings, models: Models) -> Outcome:
    """That cache keeps no counts, so they are estimated."""

    def size(value: object) -> int:
        return sum(count_tokens(leaf) for _, leaf in leaves(value) if isinstance(leaf, str))

    asked = size(call.body.get("messages") or call.body.get("input"))
    said = size(reply.get("choices"))
    cost = cost_of(settings, models.settings.prices, asked, said)
    return Outcome(reply=reply, tokens=Tokens(asked, said), cost=cost, live=False)
