"""The engines of a run, and the names that they go by in reports, node ids and baselines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath
from urllib.parse import urlsplit

from pytest_memeval.adapters.bridges import bridged
from pytest_memeval.cases.result import SUT_ARM
from pytest_memeval.errors import InputError
from pytest_memeval.play.capabilities import check_adapter
from pytest_memeval.redact import redact_certain


@dataclass(frozen=True)
class Engine:
    # As the user gave it. A command or a URL may hold a secret or a path, so it is never stored.
    given: str
    name: str
    arm: str


def name_engines(suts: Sequence[str], controls: Sequence[str]) -> list[Engine]:
    """The engines under test, then the controls that are not among them."""
    engines: list[Engine] = []
    for given in dict.fromkeys(map(str.strip, [*suts, *controls])):
        if not given:
            raise InputError("--memeval-sut is empty. Give a fixture's name, such as bm25.")
        name = base = _name_for(given)
        for number in range(2, len(engines) + 2):
            if any(engine.name == name for engine in engines):
                name = f"{base}-{number}"
        under_test = given in map(str.strip, suts)
        engines.append(Engine(given, name, SUT_ARM if under_test else name))
    return engines


def usable_adapter(candidate: object, description: str) -> object:
    """`candidate`, or a bridge to it if it follows another interface. Else an InputError."""
    candidate = bridged(candidate)
    check_adapter(candidate, description)
    return candidate


def _name_for(given: str) -> str:
    if given.startswith("stdio:"):
        words = (
            redact_certain(given.removeprefix("stdio:")).replace('"', "").replace("'", "").split()
        )
        program = takewhile(lambda word: not word.startswith("--"), words)
        stems = [PurePath(word).stem for word in program if word[0] != "-" and "=" not in word]
        return slug("-".join(["stdio", *stems[:3]]))
    if given.startswith(("http://", "https://")):
        try:
            return slug(f"http-{urlsplit(given).hostname or ''}")
        except ValueError:
            return "http"
    return slug(given)


def slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip("-.")[:60] or "engine"
