"""Answering a call: from a recording, or else from upstream, whose reply is then recorded."""

import re
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import astuple, replace
from typing import Any

from pytest_memeval.cases.bill import BillLine
from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.models.client import Models
from pytest_memeval.models.gateway import streams, vectors
from pytest_memeval.models.gateway.exchange import (
    BILLED,
    EMBEDDINGS,
    EVENTS,
    JSON,
    Answer,
    BrokenStream,
    Call,
    Head,
    Outcome,
    Upstream,
    refusal,
    whole,
)
from pytest_memeval.models.gateway.misses import Misses
from pytest_memeval.models.gateway.recordings import Recorded, Recordings
from pytest_memeval.models.gateway.request import Request, digest, request_of, with_texts
from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.models.gateway.volatile import renewal
from pytest_memeval.models.prices import cost_at
from pytest_memeval.models.usage import Tokens
from pytest_memeval.redact import redact
from pytest_memeval.settings.gateway import GatewaySettings, Replay
from pytest_memeval.text import one_line


class Relay:
    def __init__(
        self,
        settings: GatewaySettings,
        replay: Replay,
        recordings: Recordings,
        models: Callable[[], Models],
    ) -> None:
        self._models = models
        self._replay = replay
        self._recordings = recordings
        self._must_record = settings.folder is not None
        self._ignore = [re.compile(pattern) for pattern in settings.ignore]
        self._misses = Misses(recordings)

    def answer(self, call: Call, upstream: Upstream, tab: Tab) -> Answer:
        begun = False
        try:
            serve = self._embeddings if call.path == EMBEDDINGS else self._single
            for part in serve(upstream.prepared(call), upstream, tab):
                begun = True
                yield part
        except BrokenStream:
            raise
        except Exception as error:
            # Even a fault of our own must not pass for a poor memory.
            known = isinstance(error, EngineError | InputError | StopRun)
            said = one_line(redact(repr(error)), 300)
            problem = (
                error if known else EngineError(f"The gateway could not answer a call: {said}")
            )
            tab.stop(problem)
            if begun:
                raise BrokenStream from None
            yield from refusal(400, str(problem))

    def _single(self, call: Call, upstream: Upstream, tab: Tab) -> Answer:
        request = request_of(call.path, call.body, tab, self._ignore)
        origin, name = digest(upstream.origin(call), size=3), request.key + request.variant
        number = tab.take_turn(name)
        turns = _turns(tab, tab.run, number)

        def settle(outcome: Outcome) -> None:
            _bill(tab, call, [outcome])
            if outcome.failure:
                tab.give_back(name, number)
                tab.failed(request.conversation, outcome.failure)
            else:
                tab.answered(request.conversation)
                self._keep(request, turns[0], origin, tab, outcome)

        found = self._find(request, turns, origin, tab)
        if found is None:
            recording = self._replay != "off"
            with self._recordings.alone(request, turns[0], origin) if recording else nullcontext():
                found = self._find(request, turns, origin, tab)
                if found is None:
                    yield from upstream.send(call, settle, fresh=self._is_fresh(tab))
                    return
        _bill(tab, call, [self._replayed(found, call)])
        tab.answered(request.conversation)
        change = renewal(found.values, found.time, request.values, request.time)
        if found.streamed:
            if change:
                streams.renew(found.reply, change)
            data = streams.encoded(found.reply)
            yield Head(200, {"Content-Type": EVENTS, "Content-Length": str(len(data))})
            yield data
        else:
            yield from whole(200, with_texts(found.reply, change) if change else found.reply)

    def _embeddings(self, call: Call, upstream: Upstream, tab: Tab) -> Answer:
        """Each text is recorded alone and for all runs, so batches may differ from run to run."""
        given = call.body.get("input")
        several = isinstance(given, list) and not all(isinstance(item, int) for item in given)
        texts: list[Any] = given if several and given else [given]
        rest = {key: value for key, value in call.body.items() if key not in ("input", "user")}
        requests = [request_of(EMBEDDINGS, {**rest, "input": x}, tab, self._ignore) for x in texts]
        origin, turns = digest(upstream.origin(call), size=3), _turns(tab, 0, 0)
        found = [self._find(request, turns, origin, tab) for request in requests]
        outcomes = {place: self._replayed(one, call) for place, one in enumerate(found) if one}
        if missing := [place for place, one in enumerate(found) if one is None]:
            asked = [texts[place] for place in missing]
            settled: list[Outcome] = []
            live = replace(call, body={**call.body, "input": asked if several else given})
            answer = list(upstream.send(live, settled.append, fresh=self._is_fresh(tab)))
            shares = vectors.shares(settled[0], asked)
            if not shares:
                why = settled[0].failure or "upstream sent no embedding for each text."
                _bill(tab, call, [replace(settled[0], failure=why)])
                for place in missing:
                    tab.failed(requests[place].conversation, why)
                yield from answer
                return
            for place, share in zip(missing, shares, strict=True):
                outcomes[place] = self._first_kept(requests[place], turns, origin, tab, share)
        for request in requests:
            tab.answered(request.conversation)
        ordered = [outcomes[place] for place in range(len(texts))]
        _bill(tab, call, ordered)
        yield Head(200, {"Content-Type": JSON})
        yield vectors.reply_of(ordered, call.body.get("model"))

    def _replayed(self, found: Recorded, call: Call) -> Outcome:
        tokens, cost = Tokens(*found.tokens), found.cost
        model = str(call.body.get("model"))
        # The user may have given the price since.
        if cost is None and (price := self._models().settings.prices.get(model)):
            cost = cost_at(price, tokens)
        return Outcome(reply=found.reply, tokens=tokens, cost=cost, live=False)

    def _is_fresh(self, tab: Tab) -> bool:
        return self._replay == "off" or (tab.take > 0 and self._replay != "only")

    def _find(
        self, request: Request, turns: Sequence[str], origin: str, tab: Tab
    ) -> Recorded | None:
        if self._is_fresh(tab):
            return None
        if self._replay != "only":
            return self._recordings.find(request, turns[0], origin, anywhere=False)
        for turn in turns:
            if found := self._recordings.find(request, turn, origin, anywhere=True):
                return found
        raise EngineError(self._misses.explain(request, tab.case, tab.run))

    def _first_kept(
        self, request: Request, turns: Sequence[str], origin: str, tab: Tab, outcome: Outcome
    ) -> Outcome:
        """Two workers may have asked at once. Both go on with the reply that will be replayed."""
        if self._replay == "off":
            return outcome
        with self._recordings.alone(request, turns[0], origin):
            if found := self._find(request, turns, origin, tab):
                return replace(outcome, reply=found.reply)
            self._keep(request, turns[0], origin, tab, outcome)
            return outcome

    def _keep(self, request: Request, turn: str, origin: str, tab: Tab, outcome: Outcome) -> None:
        if self._replay == "off":
            return
        try:
            self._recordings.keep(
                request,
                turn,
                origin,
                case=tab.case,
                reply=outcome.reply,
                streamed=outcome.streamed,
                tokens=list(astuple(outcome.tokens)),
                cost=outcome.cost,
            )
        except OSError as error:
            # A cache that is full or read-only costs money. A named folder is meant to be used.
            if self._must_record:
                folder = self._recordings.folder
                tab.stop(StopRun(f"{folder}: cannot be written ({error.strerror})."))


def _turns(tab: Tab, run: int, number: int) -> list[str]:
    """The name of this asking of a request, and then those that will do if only they exist."""
    first_play = [f"{run}.{earlier}" for earlier in range(number, -1, -1)]
    # A confirming play calls anew and overwrites, so no other case may rely on its replies.
    own = f"{run}.{number}.{digest(tab.case, tab.run, tab.take, size=4)}"
    return [own, *first_play] if tab.take else first_play


def _bill(tab: Tab, call: Call, parts: Sequence[Outcome]) -> None:
    answered = not any(part.failure for part in parts)
    if call.path not in BILLED or not (answered or parts[0].tokens.input):
        return
    counted = parts if answered else ()
    tab.add(
        BillLine(
            model=str(call.body.get("model", "")),
            calls=int(answered),
            replayed=int(answered and not any(part.live for part in parts)),
            input_tokens=sum(part.tokens.input for part in counted),
            output_tokens=sum(part.tokens.output for part in counted),
            cost=_sum([part.cost for part in counted]),
            spent=_sum([x for part in parts if part.live for x in (part.cost, part.overhead)]),
        )
    )


def _sum(costs: Sequence[float | None]) -> float | None:
    return None if None in costs else sum(cost or 0.0 for cost in costs)
