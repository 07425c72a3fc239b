"""Telling the recorded probes that no longer exist from those that a run only left out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_memeval.cases.own import OWN_TESTS, RESERVED_SUITES
from pytest_memeval.cases.result import Result
from pytest_memeval.errors import InputError
from pytest_memeval.report.gates.baseline_file import probe_of
from pytest_memeval.run.plan import Plan
from pytest_memeval.run.sample import probe_ids


@dataclass(frozen=True)
class Gone:
    plan: Plan
    results: Sequence[Result]
    # Whether some of the probes of a file may have been left out.
    narrowed: bool

    def __call__(self, suite: str, entries: Sequence[str]) -> list[str]:
        ran = {result.id for result in self.results}
        absent = [name for name in entries if probe_of(name) not in ran]
        if not absent:
            return []
        return self._from_files(absent) if suite in RESERVED_SUITES else self._from(suite, absent)

    def _from(self, name: str, entries: list[str]) -> list[str]:
        suite = next(suite for suite in self.plan.suites if suite.name == name)
        known = set(probe_ids(suite))
        if suite.kind == "benchmark":
            # Its other tiers may have other data, which need not be at hand.
            if suite.tier != "full":
                return []
        elif any(probe_of(entry) not in known for entry in entries):
            for tier in ("full", "stress"):
                with suppress(InputError):
                    known.update(probe_ids(self.plan.load_tier(name, tier)))
        return [entry for entry in entries if probe_of(entry) not in known]

    def _from_files(self, entries: list[str]) -> list[str]:
        if self.narrowed:
            return []
        read = {_file_of(result.id) for result in self.results}
        files = {file for file in map(_file_of, entries) if file in read or not self._exists(*file)}
        return [entry for entry in entries if _file_of(entry) in files]

    def _exists(self, suite: str, place: str) -> bool:
        path = self.plan.root / place
        if suite == OWN_TESTS:
            return path.exists()
        start = f"{Path(place).name}."
        return path.parent.is_dir() and any(
            file.name.startswith(start) and file.suffix.lower() in (".yaml", ".yml")
            for file in path.parent.iterdir()
        )


def _file_of(probe: str) -> tuple[str, str]:
    """The suite, and the file's path. A scenario's has no ending."""
    suite, _, rest = probe.partition("::")
    place = rest.partition("::")[0]
    return suite, place if suite == OWN_TESTS else place.rpartition("/")[0]
