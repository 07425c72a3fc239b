"""What a summary says of the gates."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_memeval.report.envelope.gate import TURNED, Gate
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.render.blocks import Note, first_few

_SHOWN_PROBES = 10
# An update is the one moment at which someone can still object to these.
_SHOWN_TURNED = 200


def gate_notes(gates: Sequence[Gate]) -> Iterator[Note]:
    """Axes that passed the comparison, or were too small for it, share a line."""
    engines = {gate.engine for gate in gates} - {None}
    suites = {gate.suite for gate in gates} - {None}

    def place(gate: Gate) -> str:
        suite = gate.suite if len(suites) > 1 and gate.suite != gate.name else None
        where = ", ".join(filter(None, [gate.engine if len(engines) > 1 else None, suite]))
        return f" ({where})" if where else ""

    for gate in gates:
        if gate.kind == "waiver":
            yield Note(f"waiver {gate.name}{place(gate)}", gate.message)
        elif not _is_quiet(gate):
            status = "FAILED" if gate.status == "failed" else str(gate.status)
            yield Note(f"{gate.kind} {gate.name}{place(gate)} {status}", gate.message)
            # A noisy engine always flips some probes. They matter only once the gate trips.
            if gate.kind != "compare" or gate.status == "failed":
                # Flaky probes are listed with the figures, beside their rates.
                listed = {kind: ids for kind, ids in gate.probes.items() if kind != "flaky"}
                yield from probe_notes(listed, _SHOWN_PROBES)
            if gate.advice:
                yield Note("", "", [gate.advice])
    quiet = grouped(filter(_is_quiet, gates), lambda gate: (gate.status, place(gate)))
    for (status, where), axes in quiet.items():
        label = "passed" if status == "passed" else "underpowered, so not tested"
        yield Note(f"compare{where} {label}", ", ".join(gate.name for gate in axes))


def _is_quiet(gate: Gate) -> bool:
    return gate.kind == "compare" and gate.name != gate.suite and gate.status != "failed"


def probe_notes(probes: Mapping[str, Sequence[str]], most: int | None) -> Iterator[Note]:
    for kind, ids in probes.items():
        if ids:
            shown = (
                ids if most is None else first_few(ids, _SHOWN_TURNED if kind == TURNED else most)
            )
            yield Note(f"{kind.replace('_', ' ')} ({len(ids):,})", "", shown)
