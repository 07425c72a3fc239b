"""The errors that reach users as one message, without a traceback of ours."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A bad option, setting or file. The message names the place and the remedy."""


class EngineError(Exception):
    """An engine broke the contract, died or hung. The message says all there is to say."""


class StopRun(Exception):
    """The run must end now, such as at its cost limit. Finished cases can be resumed."""


def suggest(name: str, choices: Iterable[str]) -> str:
    """The nearest choice, if any is near, and then all of them."""
    known = sorted(choices)
    nearest = get_close_matches(name.lower(), known, n=1)
    guess = f"Did you mean {nearest[0]!r}? " if nearest else ""
    return f"{guess}Choose from: {', '.join(known)}."
