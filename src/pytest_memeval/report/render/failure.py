"""What a person reads when one probe fails."""

from collections.abc import Sequence
from textwrap import wrap

from pytest_memeval.cases.result import Moment, Quote, Result
from pytest_memeval.text import one_line

_LABEL = 10
_MOST_TOLD = 5
_MOST_EVIDENCE = 5


def explain_failure(result: Result, command: str, width: int = 100) -> str:
    """About 15 lines. The first stands alone, in pytest's short summary."""
    room = width - _LABEL
    cause = f" [{result.cause}]" if result.cause else ""
    lines = [one_line(result.reason or "The expectation was not met.", 300) + cause]
    lines += _block("Checks", wrap(one_line(result.about or "", 2 * room - 20), room))
    lines += _block("Told", _abridged([_moment(moment, room) for moment in result.told]))
    lines += _block("Asked", [_moment(result.asked, room)] if result.asked else [])
    lines += _block("Expected", wrap(one_line(result.expected or "", 2 * room - 20), room))
    lines += _block("Got", _evidence(result, room) or ["nothing"])
    lines += _block("Read", _reading(result.quote, room) if result.quote else [])
    if result.answer is not None:
        lines += _block("Answer", [one_line(result.answer, room)])
    return "\n".join([*lines, *_block("Rerun", [command])])


def explain_error(error: str, command: str) -> str:
    """An error that cost a whole case."""
    return "\n".join([f"Errored: {error}", *_block("Rerun", [command])])


def _block(label: str, lines: Sequence[str]) -> list[str]:
    return [f"{'' if place else label:<{_LABEL}}{line}" for place, line in enumerate(lines)]


def _abridged(lines: list[str]) -> list[str]:
    if len(lines) <= _MOST_TOLD:
        return lines
    return [*lines[:2], f"... {len(lines) - 4} more ...", *lines[-2:]]


def _moment(moment: Moment, room: int) -> str:
    who = f"{moment.action} ({moment.scope})" if moment.scope else moment.action
    when = moment.time[:16].replace("T", " ")
    return one_line(f"{when} {who}{': ' if moment.text else ''}{moment.text}", room)


def _reading(quote: Quote, room: int) -> list[str]:
    why = f'by the words "{quote.words}"' if quote.words else "since nothing qualifies it"
    return [
        f'"{one_line(quote.statement, room - 2)}"',
        one_line(f'gives "{quote.value}" as {quote.stance}, {why}', room),
    ]


def _evidence(result: Result, room: int) -> list[str]:
    ranked = list(enumerate(result.evidence, 1))
    # Items that bear on the verdict are shown, whatever their rank.
    shown = sorted(sorted(ranked, key=lambda pair: pair[1].note is None)[:_MOST_EVIDENCE])
    lines = [
        one_line(f"{rank}. {f'[{item.note}] ' if item.note else ''}{item.text}", room)
        for rank, item in shown
    ]
    hidden = len(ranked) - len(shown)
    return [*lines, f"... {hidden} more"] if hidden else lines
