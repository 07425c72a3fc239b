"""Answering a question from evidence."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from pytest_memeval.contract import Evidence, Query
from pytest_memeval.models.client import Model
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.scoring.answers import local
from pytest_memeval.scoring.answers.prompts import STYLES, Style

# Not strftime, whose names follow the locale and would change the prompt.
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True, kw_only=True)
class Reader:
    # None for the local reader.
    model: Model | None
    prompt: Prompt
    by_date: bool

    def answer(self, query: Query, style: Style, evidence: Sequence[Evidence]) -> str:
        """Raises ModelError."""
        if self.by_date:
            evidence = in_date_order(evidence)
        if self.model is None:
            past = query.as_of is not None
            texts = [item.text for item in evidence if past or item.current is not False]
            if style == "named":
                return local.recite(query.text, texts, query.top_k)
            return local.read(query.text, texts)
        return self.model.chat(reading_prompt(self.prompt, query, style, evidence))


def in_date_order(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Oldest first. Ties keep their rank, and so do the undated items, which come last."""
    dated = [(_aware(item.time), item) for item in evidence if item.time]
    undated = [item for item in evidence if not item.time]
    return [item for _, item in sorted(dated, key=lambda pair: pair[0])] + undated


def reading_prompt(prompt: Prompt, query: Query, style: Style, evidence: Sequence[Evidence]) -> str:
    as_of = f"\n(Answer as things stood on {_date(query.as_of)}.)" if query.as_of else ""
    return prompt.fill(
        memories="\n\n".join(map(_shown, evidence)) or "(none)",
        date=_date(query.now),
        question=query.text + as_of,
        style=STYLES[style],
    )


def _shown(item: Evidence) -> str:
    date = f"[{_date(item.time)}] " if item.time else ""
    return f"{date}{'(no longer current) ' if item.current is False else ''}{item.text}"


def _date(time: datetime) -> str:
    return f"{time:%Y-%m-%d} ({_WEEKDAYS[time.weekday()]}) {time:%H:%M}"


def _aware(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)
