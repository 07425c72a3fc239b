"""Prompts: the built-in ones and users' files, their hashes, and filling their slots."""

import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.files import read_text
from pytest_memeval.models.prompt_texts import JUDGE_PROMPTS, READER_PROMPT, STYLES
from pytest_memeval.models.settings import AnswerSettings, JudgeSettings

_LARGEST_FILE = 100_000
_SLOT = re.compile(r"\{\{|\}\}|\{(\w*)\}")
# What could close or open one of the tags that the built-in prompts put around each text.
_TAG = re.compile(
    r"<(?=\s*/?\s*(?:memories|question|reference|response|criterion|event)\b)", re.IGNORECASE
)


@dataclass(frozen=True)
class Prompt:
    """A template with `{slots}`. Other braces are text, and `{{` is one brace."""

    template: str
    built_in: bool = True

    @cached_property
    def slots(self) -> list[str]:
        return [found[1] for found in _SLOT.finditer(self.template) if found[1] is not None]

    def fill(self, **values: str) -> str:
        """One pass, so that a slot's name inside a value stays text."""

        def value(found: re.Match[str]) -> str:
            return found[0][0] if found[1] is None else as_data(values[found[1]])

        return _SLOT.sub(value, self.template)

    def identity(self) -> dict[str, str]:
        return {
            "source": "built_in" if self.built_in else "file",
            "sha256": sha256(self.template.encode()).hexdigest(),
        }


def as_data(text: str) -> str:
    """`text`, unable to end the tag that it stands in."""
    return _TAG.sub("&lt;", text)


def reader_prompt(answer: AnswerSettings) -> Prompt:
    built_in = Prompt(READER_PROMPT)
    if answer.prompt is None:
        return built_in
    return _read(answer.prompt, built_in, needed=("memories", "question"))


def reader_identity(answer: AnswerSettings) -> dict[str, dict[str, str]]:
    """What fills the slot {style} shapes an answer as much as the prompt does."""
    styles = Prompt("\n".join(STYLES.values()))
    return {"reader": reader_prompt(answer).identity(), "styles": styles.identity()}


def judge_prompts(judge: JudgeSettings) -> dict[str, Prompt]:
    prompts = {name: Prompt(template) for name, template in JUDGE_PROMPTS.items()}
    for name, path in judge.prompts.items():
        if name not in prompts:
            raise InputError(
                f"settings table [judge.prompts]: unknown prompt {name!r}. {suggest(name, prompts)}"
            )
        prompts[name] = _read(path, prompts[name], needed=("response",))
    return prompts


def _read(path: Path, built_in: Prompt, needed: tuple[str, ...]) -> Prompt:
    template = read_text(path, limit=_LARGEST_FILE).removesuffix("\n")
    # LongMemEval's own prompts have unnamed slots, in the order of ours.
    unnamed = iter(built_in.slots)

    def named(found: re.Match[str]) -> str:
        return f"{{{next(unnamed, '')}}}" if found[1] == "" else found[0]

    prompt = Prompt(_SLOT.sub(named, template), built_in=False)
    for slot in prompt.slots:
        if slot not in built_in.slots:
            raise InputError(f"{path}: unknown slot {{{slot}}}. {suggest(slot, built_in.slots)}")
    for slot in needed:
        if slot not in prompt.slots:
            raise InputError(f"{path}: the prompt has no {{{slot}}}. Put that slot in it.")
    return prompt
