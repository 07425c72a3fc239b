"""What a run comes down to: a few causes, the method to add, and the next command."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_memeval.cases.result import SUT_ARM, UNMET, Result
from pytest_memeval.report.envelope.grouping import grouped
from pytest_memeval.report.envelope.report import Group, Report
from pytest_memeval.report.render.arms import Arm, arms_of
from pytest_memeval.report.render.blocks import Block, Heading, Listing, Note, causes, first_few
from pytest_memeval.report.render.commands import Commands
from pytest_memeval.report.render.findings import most_serious_first
from pytest_memeval.report.render.remedies import REMEDIES, seriousness
from pytest_memeval.text import one_line, plural

# How many causes are explained: the most serious, and the commonest of the rest.
_GRAVEST, _COMMONEST = 3, 2
_MOST_AXES = 3
_MOST_FINDINGS = 8
# How the reason for a skip starts, if the adapter lacks something.
_NEEDS = "the adapter needs "


@dataclass(frozen=True)
class Cause:
    # Empty for failures with no diagnosis, such as a plain `assert`.
    code: str
    failures: Sequence[Result]

    @property
    def title(self) -> str:
        return causes({self.code or "without a diagnosis": len(self.failures)})[0]

    @property
    def axes(self) -> str:
        counts = Counter(failure.axis for failure in self.failures if failure.axis)
        return ", ".join(first_few([axis for axis, _ in counts.most_common()], _MOST_AXES))

    @property
    def example(self) -> Result:
        """One with a short, plain story, from the axis on which it is commonest."""
        counts = Counter(failure.axis for failure in self.failures)
        return min(
            self.failures,
            key=lambda one: (
                -counts[one.axis],
                not (one.reason or "").isascii(),
                len(one.told) or 99,
            ),
        )

    @property
    def remedy(self) -> str | None:
        return REMEDIES.get(self.code)


@dataclass(frozen=True, kw_only=True)
class Digest:
    """Of one engine on one pool of suites. Each list has the most serious first."""

    arm: Arm
    # The causes of the failures that count: those worth a paragraph, and the rest.
    main: Sequence[Cause]
    others: Sequence[Cause]
    excused: Sequence[Cause]
    # The explorer's, which stand for the failures that show them.
    findings: Sequence[Group]
    unlock: str | None

    @property
    def title(self) -> str:
        failed = plural(sum(len(cause.failures) for cause in (*self.main, *self.others)), "probe")
        return f"why {failed} failed on {self.arm.engine}"

    @property
    def worst(self) -> Result | None:
        """An example of the most serious failure that counts."""
        if new := [group for group in self.findings if not group.excuse]:
            return self.example_of(new[0])
        return self.main[0].example if self.main else None

    def example_of(self, group: Group) -> Result | None:
        showing = (p for p in self.arm.probes if any(f.name == group.name for f in p.findings))
        return next((probe for probe in showing if probe.id == group.example), None)


def digests(report: Report) -> list[Digest]:
    return [_digest(arm) for arm in arms_of(report) if arm.tested]


def _digest(arm: Arm) -> Digest:
    # A benchmark's misses are measurements. Its tables count their causes.
    failures = [
        p for p in arm.probes if p.outcome == "failed" and arm.suites[0].kind != "benchmark"
    ]
    failures = [failure for failure in failures if not failure.findings]
    found = _causes([failure for failure in failures if not arm.is_excused(failure)])
    commonest = sorted(found[_GRAVEST:], key=lambda cause: -len(cause.failures))[:_COMMONEST]
    main = {cause.code for cause in (*found[:_GRAVEST], *commonest)}
    return Digest(
        arm=arm,
        main=[cause for cause in found if cause.code in main],
        others=[cause for cause in found if cause.code not in main],
        excused=_causes([failure for failure in failures if arm.is_excused(failure)]),
        findings=most_serious_first(arm.own(arm.report.findings, arm.suites[0].name)),
        unlock=_unlock(arm.probes),
    )


def _causes(failures: Sequence[Result]) -> list[Cause]:
    found = [Cause(*pair) for pair in grouped(failures, lambda one: one.cause or "").items()]
    return sorted(found, key=lambda cause: (seriousness(cause.failures[0]), -len(cause.failures)))


def _unlock(probes: Sequence[Result]) -> str | None:
    """The one addition after which the most skipped probes would lack nothing."""
    reasons = [probe.reason or "" for probe in probes if probe.outcome == "unsupported"]
    needs = Counter(
        tuple(reason.removeprefix(_NEEDS).split(" and "))
        for reason in reasons
        if reason.startswith(_NEEDS)
    )
    if not needs:
        return None
    best = min(needs, key=lambda need: (len(need), -needs[need], need))
    skipped = plural(len(reasons), "skipped probe")
    text = f"Add {' and '.join(best)} to unlock {needs[best]:,} of {skipped}."
    more = sum(number for need, number in needs.items() if set(best) < set(need))
    verb = "needs" if more == 1 else "need"
    return text + f" It is also part of what {more:,} more {verb}." * bool(more)


def next_steps(report: Report, found: Sequence[Digest]) -> Iterator[tuple[str, str]]:
    """What to do, and its command."""
    # A run of one probe is such a step already.
    if not report.probes[1:]:
        return
    commands = Commands(report)
    errored = next((p for p in report.probes if (p.outcome, p.arm) == ("errored", SUT_ARM)), None)
    examples = [example for digest in found if (example := digest.worst)]
    if errored:
        if command := commands.rerun(errored):
            yield "Fix the errors first, since they hide results. To see one", command
    elif examples:
        worst = min(examples, key=seriousness)
        if command := commands.shrink(worst):
            yield "To cut the most serious failure down to its fewest steps", command
        elif command := commands.rerun(worst):
            yield "To play the most serious failure alone", command
        # A baseline's gate gives its own advice.
        if all(gate.kind != "baseline" for gate in report.gates) and (command := commands.update()):
            yield "To accept today's failures, and fail only on new ones", command


def why_green(report: Report) -> str | None:
    """What excuses the failures of a run that passed."""
    unmet = [probe for probe in report.probes if probe.arm == SUT_ARM and probe.outcome in UNMET]
    if not report.verdict.passed or not unmet:
        return None
    measured = {suite.name for suite in report.suites if suite.kind == "benchmark"}
    # A report of version 1 does not say which.
    excuses = Counter(
        (probe.excuse or "excused by a baseline or a comparison").partition(": ")[0]
        for probe in unmet
        if probe.suite not in measured
    )
    sentences = []
    if excuses:
        listed = "; ".join(f"{excuse} ({number:,})" for excuse, number in excuses.most_common())
        sentences.append(f"Each probe that did not pass has an excuse: {listed}.")
    if missed := len(unmet) - excuses.total():
        gated = any(gate.kind != "waiver" for gate in report.gates)
        sentences.append(
            f"A benchmark's misses ({missed:,}) are measurements. Only a gate fails on them, and "
            + ("no gate failed." if gated else "this run has none.")
        )
    return " ".join(sentences)


def cause_blocks(found: Sequence[Digest]) -> Iterator[Block]:
    for digest in found:
        suite = digest.arm.suites[0].name if found[1:] else ""
        of = f" ({digest.arm.engine} on {suite})" if suite else ""
        if digest.main:
            order = "most serious first" if digest.main[1:] else ""
            yield Heading(digest.title, ", ".join(filter(None, [suite, order])))
        for cause in digest.main:
            name = cause.example.id.partition("::")[2]
            entries = [("example", f"{one_line(cause.example.reason or '', 200)} ({name})")]
            entries += [("remedy", cause.remedy)] if cause.remedy else []
            yield Listing(cause.title + f", in {cause.axes}" * bool(cause.axes), entries)
        if digest.others:
            yield Note("also", ", ".join(cause.title for cause in digest.others))
        if digest.excused:
            yield Note(f"excused failures{of}", ", ".join(cause.title for cause in digest.excused))
        if new := [f"{g.name} ({g.count:,})" for g in digest.findings if not g.excuse]:
            yield Note(f"findings{of}", ", ".join(first_few(new, _MOST_FINDINGS)))
        if digest.unlock:
            yield Note(f"unlock{of}", digest.unlock)


def step_blocks(report: Report, found: Sequence[Digest]) -> Iterator[Note]:
    for place, (text, command) in enumerate(next_steps(report, found)):
        yield Note("or" if place else "next", f"{text}:", [command])
