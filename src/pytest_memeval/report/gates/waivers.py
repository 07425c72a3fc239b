"""Waivers: failures that the settings accept, each for a reason. They change no figure."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from difflib import get_close_matches
from fnmatch import fnmatchcase

from pytest_memeval.cases.axes import AXES
from pytest_memeval.cases.result import UNMET, ProbeIdentity, Result
from pytest_memeval.report.envelope.gate import Gate
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.settings.waivers import Waiver
from pytest_memeval.text import one_line, plural

_FILE_ENDING = re.compile(r"\.memeval\.ya?ml::")


def names_of(result: ProbeIdentity) -> set[str]:
    """What names the probe or its scenario. An axis or a glob only covers it."""
    groups = {result.case, result.cluster} - {""}
    # The user's own scenarios have their file's path in front.
    groups |= {group.rpartition("/")[2] for group in groups}
    names = {*groups, *(f"{result.suite}::{group}" for group in groups)}
    return {name.lower() for name in names} | _ids_of(result)


def _ids_of(result: ProbeIdentity) -> set[str]:
    return {result.id.lower(), result.id.partition("::")[2].lower()}


def _plain(pattern: str) -> str:
    """A node id, as pytest prints it, stands for its probe."""
    return _FILE_ENDING.sub("/", pattern.lower().removeprefix("memeval::"))


def _matches(waiver: Waiver, result: ProbeIdentity) -> bool:
    names = names_of(result)
    return any(
        _fits(result.axis or "", re.sub("[- ]", "_", pattern))
        or any(_fits(name, pattern) for name in names)
        for pattern in map(_plain, waiver.match)
    )


def _fits(name: str, pattern: str) -> bool:
    # The id of a parametrized test has brackets of its own.
    return name == pattern or fnmatchcase(name, pattern.replace("[", "[[]"))


@dataclass(frozen=True)
class Waivers:
    waivers: Sequence[Waiver]
    # Whether the baseline records a pass for this probe.
    passed_before: Callable[[Result], bool]
    # Each engine under test, with what --memeval-sut was given for it.
    engines: Mapping[str, str]
    today: date = field(default_factory=lambda: datetime.now(UTC).date())

    def for_failure(self, result: Result) -> Waiver | None:
        """The first waiver in force that excuses `result`."""
        if result.outcome not in UNMET:
            return None
        return next((w for w in self.waivers if self._excuses(w, result)), None)

    def in_force(self, engine: str) -> list[Waiver]:
        return [w for w in self.waivers if self._is_for(w, engine) and not self._expired(w)]

    def _excuses(self, waiver: Waiver, result: Result) -> bool:
        if self._expired(waiver) or not self._covers(waiver, result):
            return False
        named = set(map(_plain, waiver.match))
        if result.leaks:
            return not named.isdisjoint(_ids_of(result))
        return not (named.isdisjoint(names_of(result)) and self.passed_before(result))

    def _covers(self, waiver: Waiver, probe: ProbeIdentity) -> bool:
        return self._is_for(waiver, probe.engine) and _matches(waiver, probe)

    def _is_for(self, waiver: Waiver, engine: str) -> bool:
        if waiver.engine is None:
            return True
        names, fixture = [engine], self.engines.get(engine, "")
        if fixture.isidentifier() and engine.startswith(f"{fixture}-"):
            # One parameter of a fixture, as --memeval-sut takes it.
            names += [fixture, f"{fixture}[{engine.removeprefix(f'{fixture}-')}]"]
        return any(_fits(name.lower(), waiver.engine.lower()) for name in names)

    def _expired(self, waiver: Waiver) -> bool:
        return waiver.until is not None and waiver.until < self.today

    def gates(self, results: Sequence[Result]) -> Iterator[Gate]:
        """What each waiver excused, for each engine."""
        found = [(waiver, r) for r in results if (waiver := self.for_failure(r))]
        for waiver in self.waivers:
            excused = [result for used, result in found if used is waiver]
            for engine, own in grouped(excused, lambda result: result.engine).items():
                ids = sorted({result.id for result in own})
                until = f" until {waiver.until}" if waiver.until else ""
                yield Gate(
                    kind="waiver",
                    name=_name(waiver),
                    engine=engine,
                    status="passed",
                    message=f"{plural(len(ids), 'probe')} waived{until}: {waiver.reason}",
                    probes={"waived": ids},
                )

    def warnings(
        self, results: Sequence[Result], unplayed: Sequence[ProbeIdentity]
    ) -> Iterator[tuple[str, str]]:
        """`unplayed` are the probes of the run's suites that were not selected."""
        for waiver in self.waivers:
            start = f"The waiver for {_name(waiver)}"
            if self._expired(waiver):
                yield "waiver_expired", f"{start} expired after {waiver.until}. It excuses nothing."
                continue
            if not any(self._is_for(waiver, engine) for engine in self.engines):
                tested = ", ".join(self.engines)
                yield (
                    "waiver_unmatched",
                    f"{start} holds only for the engine {waiver.engine!r}. This run has {tested}.",
                )
                continue
            probes = [
                probe for probe in (*results, *unplayed) if self._is_for(waiver, probe.engine)
            ]
            yield from _unmatched_warnings(waiver, probes)
            covered = [result for result in results if self._covers(waiver, result)]
            outcomes = {result.outcome for result in covered if not result.skipped}
            if left := sorted(
                r.id for r in covered if r.outcome in UNMET and not self.for_failure(r)
            ):
                yield (
                    "waiver_too_broad",
                    f"{start} does not excuse {plural(len(left), 'probe')}, such as {left[0]}. "
                    "To waive a leak or a regression from the baseline, give its probe's id.",
                )
            elif (
                outcomes
                and outcomes <= {"passed", "unsupported"}
                and not any(self._covers(waiver, probe) for probe in unplayed)
            ):
                yield (
                    "waiver_unneeded",
                    f"{start} is no longer needed: nothing that it covers fails.",
                )


def _unmatched_warnings(
    waiver: Waiver, probes: Sequence[ProbeIdentity]
) -> Iterator[tuple[str, str]]:
    for pattern in waiver.match:
        alone = Waiver(match=[pattern], reason=waiver.reason, engine=waiver.engine)
        if not any(_matches(alone, probe) for probe in probes):
            known = {*AXES, *(probe.cluster for probe in probes)}
            near = set(get_close_matches(_plain(pattern), known, n=1)) - {_plain(pattern)}
            hint = "".join(f" Did you mean {name!r}?" for name in near)
            engine = f" on {waiver.engine}" if waiver.engine else ""
            yield (
                "waiver_unmatched",
                f"The waiver for {_name(alone)}{engine} matches no probe of this run.{hint}",
            )


def _name(waiver: Waiver) -> str:
    return one_line(", ".join(waiver.match), 200)
