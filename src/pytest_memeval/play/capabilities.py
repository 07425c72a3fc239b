"""What an adapter can do, and what to say when it cannot."""

import inspect
from collections.abc import Iterable

from pytest_memeval.contract import FEATURES, OPTIONAL_METHODS, REQUIRED_METHODS
from pytest_memeval.errors import InputError, suggest

_SIGNATURES = {
    "reset": "reset()",
    "ingest": "ingest(events)",
    "query": "query(query)",
    "write": "write(fact)",
    "consolidate": "consolidate(request)",
    "forget": "forget(request)",
    "share": "share(grant)",
    "revoke": "revoke(grant)",
    "export": "export(request)",
    "answer": "answer(query)",
    "restart": "restart()",
}


def check_adapter(adapter: object, name: str) -> None:
    """Raise InputError unless `adapter` follows the contract. `name` starts the message."""
    if inspect.isclass(adapter):
        raise InputError(
            f"{name} is the class {adapter.__name__}, not an adapter. "
            f"Give an instance: {adapter.__name__}()."
        )
    if missing := [_SIGNATURES[m] for m in REQUIRED_METHODS if not _has_method(adapter, m)]:
        found = "None" if adapter is None else f"a {type(adapter).__name__}"
        raise InputError(
            f"{name} is {found}, which is no adapter: it has no {' or '.join(missing)} method. "
            "An adapter needs reset(), ingest(events) and query(query)."
        )
    features = getattr(adapter, "features", None) or ()
    if isinstance(features, str) or not isinstance(features, Iterable):
        raise InputError(f'{name}: `features` must be a set of names, such as {{"scopes"}}.')
    for feature in features:
        if feature not in FEATURES:
            advice = suggest(str(feature), FEATURES)
            raise InputError(f"{name} has the unknown feature {feature!r}. {advice}")


def capabilities_of(adapter: object) -> frozenset[str]:
    """Its optional methods and its features."""
    methods = [method for method in OPTIONAL_METHODS if _has_method(adapter, method)]
    return frozenset([*methods, *(getattr(adapter, "features", None) or ())])


def explain_missing(missing: Iterable[str]) -> str:
    """What would enable a probe that needs these."""
    steps = [
        f'"{name}" in `features`' if name in FEATURES else f"the method {_SIGNATURES[name]}"
        for name in sorted(missing)
    ]
    return f"the adapter needs {' and '.join(steps)}"


def _has_method(adapter: object, name: str) -> bool:
    return callable(getattr(adapter, name, None))
