"""A scenario file in which a user's own log is the haystack. It needs no model."""

from collections.abc import Iterator, Sequence
from typing import Any

from pytest_memeval.construct.plots import PLOTS
from pytest_memeval.construct.segments import segments_of
from pytest_memeval.construct.terms import is_chinese
from pytest_memeval.construct.weave import Weave
from pytest_memeval.construct.wordings import WORDINGS
from pytest_memeval.contract import Event
from pytest_memeval.errors import InputError
from pytest_memeval.suites.scenarios.cases import BUDGET, TOP_K
from pytest_memeval.suites.scenarios.probes import Outline
from pytest_memeval.suites.scenarios.spec import FORMAT_VERSION
from pytest_memeval.suites.scenarios.timeline import DEFAULT_SCOPE
from pytest_memeval.suites.scenarios.writer import as_yaml, steps_as_keys
from pytest_memeval.suites.scenarios.yaml_text import MOST_BYTES
from pytest_memeval.suites.shared.labelled import Log
from pytest_memeval.text import count_tokens, cut_to_tokens

TURNS = 200
# At 12 YAML values a turn, all plots then stay under the limit of a scenario file.
MOST_TURNS = 4000
_LONGEST_TURN = 1000
_HEADING = (
    "# Written by `memeval construct`. The talk is from a real log, so look before you share it.\n"
    "# The facts that are asked for were invented and planted in it. No model was used.\n"
)


def planted(logs: Sequence[Log], name: str, *, turns: int, seed: int, language: str | None) -> str:
    """`name` starts each scenario's id, so that several such files can run together."""
    scenarios = []
    for (plot_name, plot), stretch in zip(PLOTS.items(), _stretches(logs, turns), strict=True):
        told = "".join(event.text for event in stretch if event.role == "user")
        wording = WORDINGS[language or ("zh" if is_chinese(told) else "en")]
        weave = Weave(stretch, wording, f"{seed}/{plot_name}")
        plot.tell(weave)
        outline = Outline(weave.steps)
        probes = [outline.probe(id, checks, axis=plot.axis) for id, checks in weave.checks.items()]
        scenario: dict[str, Any] = {"id": f"{name}.{plot_name}", "about": plot.about}
        scenario |= {"axis": plot.axis} | ({} if _hides(weave) else {"padding": True})
        scenarios.append(scenario | {"steps": steps_as_keys(weave.steps, probes, limits=False)})
    text = _HEADING + as_yaml({"version": FORMAT_VERSION, "scenarios": scenarios})
    if (size := len(text.encode())) > MOST_BYTES:
        raise InputError(
            f"The scenarios would take {size:,} bytes, and a scenario file may have "
            f"{MOST_BYTES:,}. Lower --turns."
        )
    return text


def _hides(weave: Weave) -> bool:
    """Whether each part alone fills a reply, so that arrival order finds no planted fact."""
    return all(
        len(part) >= TOP_K and sum(count_tokens(event.text) for event in part) >= BUDGET
        for part in weave.parts
    )


def _stretches(logs: Sequence[Log], turns: int) -> Iterator[list[Event]]:
    """One for each plot: of each log in turn, and spread from its start to its end."""
    told = [list(_events(log)) for log in logs[: len(PLOTS)]]
    for number in range(len(PLOTS)):
        events = told[number % len(told)]
        start = max(0, len(events) - turns) * number // (len(PLOTS) - 1)
        yield events[start : start + turns]


def _events(log: Log) -> Iterator[Event]:
    sessions = {turn.id: session for session in log.sessions for turn in session.messages}
    for segment in segments_of(log):
        for turn in segment.turns:
            yield Event(
                id=f"log {turn.id}",
                text=cut_to_tokens(turn.text.strip(), _LONGEST_TURN),
                time=turn.time,
                scope=DEFAULT_SCOPE,
                session=f"log {sessions[turn.id].id}",
                role=turn.role,
                speaker=(turn.speaker or "").strip() or None,
                source=sessions[turn.id].source,
            )
