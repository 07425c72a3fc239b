"""The calls that an embedding baseline will make to endpoints, for the run's estimate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from pytest_memeval.adapters.controls import verbatim
from pytest_memeval.adapters.rag.extraction import prompts_for
from pytest_memeval.adapters.rag.options import ExtractedOptions, read_options
from pytest_memeval.cases.case import Ask, Ingest, Step, Write, one_by_one
from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.text import count_tokens

# A guess at the tokens of facts that are written for each token of prompt.
_FACTS_SHARE = 0.3


@dataclass
class Planned:
    role: str
    model: ModelSettings
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def add(self, input_tokens: int, output_tokens: int = 0) -> None:
        self.calls += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens


def planned_calls(name: str, values: Mapping[str, Any], steps: Iterable[Step]) -> list[Planned]:
    """For the engine `name` with the settings `values`. A local model's work is left out."""
    options = read_options(name, values)
    embedder = Planned("embedder", options.embedder) if options.embedder else None
    extractor = None
    if isinstance(options, ExtractedOptions):
        extractor = Planned("extractor", options.extractor)
    for step in one_by_one(steps) if embedder or extractor else ():
        if isinstance(step, Ingest) and extractor:
            prompts = [count_tokens(prompt) for prompt in prompts_for(step.events)]
            for size in prompts:
                extractor.add(size, round(size * _FACTS_SHARE))
            embedded = round(sum(prompts) * _FACTS_SHARE)
        else:
            embedded = sum(min(count_tokens(t), options.max_input_tokens) for t in _texts(step))
        if embedder and embedded:
            embedder.add(embedded)
    return [planned for planned in (extractor, embedder) if planned and planned.calls]


def _texts(step: Step) -> list[str]:
    match step:
        case Ingest():
            return [verbatim(event).text for event in step.events]
        case Write():
            return [step.fact.text]
        case Ask():
            return [step.query.text]
    return []
