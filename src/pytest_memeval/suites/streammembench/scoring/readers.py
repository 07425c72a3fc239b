"""Answering a request from evidence, when the engine gives no answers of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pytest_memeval.contract import Evidence, Query
from pytest_memeval.models.client import Model
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers import local
from pytest_memeval.scoring.answers.reader import in_date_order, reading_prompt
from pytest_memeval.suites.streammembench.stream import SCOPE
from pytest_memeval.text import count_tokens, cut_to_tokens

# Answers are stored and retrieved again, so quotes without a limit would grow at every anchor.
QUOTED_TOKENS = 200


@dataclass(frozen=True, kw_only=True)
class QuotingReader:
    """Stands in when no answers are asked for: the answer is the start of the evidence."""

    # For the full-context control, which ranks nothing: it is judged on all of its evidence.
    stands_for_all: bool

    def answer(self, request: str, evidence: Sequence[Evidence], now: datetime) -> str:
        lines: dict[str, None] = {}
        for text in _current(evidence):
            lines.update(dict.fromkeys(text.splitlines()))
            if count_tokens("\n".join(lines)) > QUOTED_TOKENS:
                break
        return cut_to_tokens("\n".join(lines), QUOTED_TOKENS)


class LocalReader:
    def answer(self, request: str, evidence: Sequence[Evidence], now: datetime) -> str:
        return cut_to_tokens(local.read(request, _current(evidence)), QUOTED_TOKENS)


@dataclass(frozen=True, kw_only=True)
class ModelReader:
    model: Model
    prompt: Prompt
    by_date: bool

    def answer(self, request: str, evidence: Sequence[Evidence], now: datetime) -> str:
        items = in_date_order(evidence) if self.by_date else evidence
        query = Query(text=request, scope=SCOPE, now=now)
        return self.model.chat(reading_prompt(self.prompt, query, "brief", items))


Reader = QuotingReader | LocalReader | ModelReader


def _current(evidence: Sequence[Evidence]) -> list[str]:
    return [item.text for item in evidence if item.current is not False]
