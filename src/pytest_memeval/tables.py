"""Validating a table of settings into a model, with errors that a user can act on."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.text import one_line


class Table(BaseModel):
    """A table of settings. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


def as_keyword(value: object) -> object:
    return value.strip().lower().replace("-", "_") if isinstance(value, str) else value


# A choice may be typed in any letter case, and with hyphens.
Keyword = BeforeValidator(as_keyword)

T = TypeVar("T", bound=BaseModel)


def read_table(model: type[T], values: Mapping[str, Any], where: str) -> T:
    """Validate `values`. `where` starts the error, such as "settings table [engines.mem0]"."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # The offending value stays out of the message: it may be a secret.
        problem = error.errors(include_input=False, include_url=False)[0]
    place = problem["loc"]
    key = one_line(".".join(str(part) for part in place), 100)
    if problem["type"] == "extra_forbidden":
        keys = _keys_at(model, place[:-1])
        advice = suggest(str(place[-1]), keys) if keys else "It takes no keys."
        raise InputError(f"{where}: unknown key {key!r}. {advice}")
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    raise InputError(f"{where}: {key + ': ' if key else ''}{message}.")


def _keys_at(model: type[BaseModel], place: Sequence[str | int]) -> list[str]:
    for part in place:
        if field := model.model_fields.get(str(part)):
            model = next(_models_in(field.annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if inner := get_args(annotation):
        for argument in inner:
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
