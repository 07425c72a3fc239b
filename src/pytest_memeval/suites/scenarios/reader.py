"""Reading a scenario file, with errors that give the line and the remedy."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.suites.scenarios import spec
from pytest_memeval.suites.scenarios.yaml_text import line_of, read_yaml
from pytest_memeval.text import one_line

Place = tuple[str | int, ...]
Vocabularies = Mapping[str, tuple[tuple[str, ...], ...]]

_EXPECTED = {
    "model_type": "keys with values, each as `key: value`",
    "dict_type": "keys with values, each as `key: value`",
    "tuple_type": "a list, each item starting with '- '",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


class ScenarioError(Exception):
    """A mistake that shows only when a scenario is resolved, at a place below the scenario."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A scenario with its file's defaults filled in, and where it came from."""

    id: str
    scenario: spec.Scenario
    vocabularies: Vocabularies
    path: Path
    tree: object
    place: Place

    def where(self, *place: str | int) -> str:
        return f"{self.path}:{line_of(self.tree, (*self.place, *place))}"


def read_scenarios(path: Path) -> list[Entry]:
    tree = read_yaml(path)
    file = _validated(path, tree)
    if isinstance(file, spec.SingleScenario):
        found: list[tuple[Place, spec.Scenario]] = [((), file)]
    else:
        found = [(("scenarios", n), _with_defaults(s, file)) for n, s in enumerate(file.scenarios)]
    if not found:
        raise InputError(f"{path}:{line_of(tree, ['scenarios'])}: has no scenarios. Add one.")
    stem = re.sub(r"[^\w.-]+", "-", re.sub(r"(?i)(\.memeval)?\.ya?ml$", "", path.name))
    return [
        Entry(
            id=scenario.id or (f"{stem}-{number}" if place else stem or "scenario"),
            scenario=scenario,
            vocabularies=file.vocabularies,
            path=path,
            tree=tree,
            place=place,
        )
        for number, (place, scenario) in enumerate(found, 1)
    ]


def read_vocabularies(path: Path) -> Vocabularies:
    return spec.Header.model_validate(read_yaml(path)).vocabularies


def _with_defaults(scenario: spec.Scenario, file: spec.Defaults) -> spec.Scenario:
    unset = spec.Defaults.model_fields.keys() - scenario.model_fields_set
    update = {key: getattr(file, key) for key in unset}
    if file.values and scenario.values is not None:
        update["values"] = {**file.values, **scenario.values}
    return scenario.model_copy(update=update)


def _validated(path: Path, tree: Any) -> spec.ScenarioList | spec.SingleScenario:
    if not isinstance(tree, dict):
        raise InputError(f"{path}:1: not a scenario file. It needs `steps:` or `scenarios:`.")
    version = str(tree.get("version"))
    if re.fullmatch(r"[0-9]{1,9}", version) and int(version) > spec.FORMAT_VERSION:
        raise InputError(
            f"{path}:{line_of(tree, ['version'])}: written in format version {version}, but this "
            f"release reads up to {spec.FORMAT_VERSION}. Upgrade pytest-memeval."
        )
    model = spec.ScenarioList if "scenarios" in tree else spec.SingleScenario
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        problems = error.errors(include_url=False)
    # A misspelt key also shows up as a missing one, which would be the less helpful message.
    problem = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    raise InputError(f"{path}:{line_of(tree, _without_tags(problem['loc']))}: {_explain(problem)}")


def _without_tags(place: Place) -> Place:
    """After the number of a step, pydantic names the kind of step. That is no key of the file."""
    before = (None, *place)
    return tuple(p for n, p in enumerate(place) if not (type(before[n]) is int and p in spec.STEPS))


def _explain(problem: Mapping[str, Any]) -> str:
    kind, place = problem["type"], problem["loc"]
    key = one_line(next((part for part in reversed(place) if isinstance(part, str)), "file"), 40)
    if kind == "extra_forbidden":
        return _unknown_key(key, place[:-1])
    if kind.startswith("union_tag"):
        return _no_verb(problem["input"], inside=key)
    if kind == "missing" and isinstance(place[-1], str):
        return f"`{key}` is missing. Add it."
    if key == "paired" and kind != "value_error":
        return "`paired`: expected a list of pairs, such as [[Oren, shed], [Pia, van]]."
    if kind in _EXPECTED:
        return f"`{key}`: expected {_EXPECTED[kind]}."
    return f"`{key}`: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."


def _unknown_key(key: str, parent: Sequence[str | int]) -> str:
    last = next((part for part in reversed(parent) if isinstance(part, str)), "")
    models: dict[str, type[BaseModel]] = {
        "expect": spec.Expect,
        "scenarios": spec.Scenario,
        "reader": spec.ScopeKeys,
    }
    if last in spec.STEPS and key in spec.STEPS:
        return f"a step does one thing, but this has `{last}` and `{key}`. Start another with '- '."
    if last in spec.STEPS and key in spec.Expect.model_fields and last in ("ask", "export"):
        return f"unknown key {key!r} here. Indent it under `expect:`."
    if model := {**models, **spec.STEPS}.get(last):
        return f"unknown key {key!r}. {suggest(key, model.model_fields)}"
    if key in spec.SingleScenario.model_fields:
        return f"unknown key {key!r} beside `scenarios`. Move it into a scenario."
    return f"unknown key {key!r}. {suggest(key, [*spec.SingleScenario.model_fields, 'scenarios'])}"


def _no_verb(step: object, inside: str) -> str:
    verbs = ["say", "write", "tell", "retry"] if inside == "together" else list(spec.STEPS)
    if not isinstance(step, dict):
        return f"a step is written as `- verb: ...`. {suggest(str(step)[:100], verbs)}"
    known = {key for model in spec.STEPS.values() for key in model.model_fields}
    if unknown := [one_line(key, 40) for key in step if key not in known]:
        return f"unknown key {unknown[0]!r}. {suggest(unknown[0], verbs)}"
    return f"this step needs one of these keys: {', '.join(verbs)}."
