"""Prompts: filling their slots, their hashes, and users' files in their place."""

import re
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.files import read_text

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


def read_prompt(path: Path, built_in: Prompt, needed: tuple[str, ...]) -> Prompt:
    """A user's file, in place of `built_in`."""
    template = read_text(path, limit=_LARGEST_FILE).removesuffix("\n")
    # A benchmark's original prompt may have unnamed slots, in the order of ours.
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
