"""The name of a finding: its cause, then the marks of what it takes, joined by dots."""

from collections.abc import Iterable


def name_of(cause: str, marks: Iterable[str]) -> str:
    return ".".join([cause, *sorted(marks)])


def cause_of(name: str) -> str:
    return name.partition(".")[0]


def accounts_for(known: str, name: str) -> bool:
    """Whether `name` has the cause of `known`, and all its marks."""
    return cause_of(known) == cause_of(name) and set(known.split(".")) <= set(name.split("."))
