"""Playing steps against an adapter."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import isfinite
from time import sleep

from pytest_memeval.cases.case import (
    Ask,
    Case,
    Consolidate,
    Export,
    Forget,
    Ingest,
    Pause,
    Reset,
    Restart,
    Revoke,
    Share,
    Step,
    Together,
    Write,
)
from pytest_memeval.cases.recording import Recording, Reply
from pytest_memeval.contract import Event, Fact, Refused, Unsupported
from pytest_memeval.errors import EngineError
from pytest_memeval.models.gateway.gateway import running_up
from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.play.aliases import Aliases
from pytest_memeval.play.calls import Caller
from pytest_memeval.play.capabilities import capabilities_of, explain_missing
from pytest_memeval.play.padding import Padding
from pytest_memeval.play.replies import Replies, with_answer
from pytest_memeval.redact import redact, redact_data, unexpanded
from pytest_memeval.text import encodable, one_line


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    engine: str = "engine"
    # Seconds per call.
    time_limit: float | None = None
    # Also call the engine's own `answer` for each question.
    own_answers: bool = False
    # For the full-context control alone.
    uncut: bool = False
    # Whether a case's padding goes through `write`, where the adapter has it.
    writes_padding: bool = False
    # Makes the tab for a case's model calls, from the case's id.
    tab: Callable[[str], Tab] = Tab


def play(
    case: Case, adapter: object, options: PlayOptions, wanted: Collection[str] | None = None
) -> Recording:
    """Play `case` for the probes in `wanted`, or all. An engine's fault goes in the recording."""
    player = Player(adapter, case.id, options)
    with suppress(EngineError), player.session():
        play_steps(player, case, wanted)
    return player.recording


def play_steps(player: "Player", case: Case, wanted: Collection[str] | None) -> None:
    capabilities = player.recording.capabilities
    reads = {
        read
        for probe in case.probes
        if (wanted is None or probe.ref.id in wanted) and probe.needs <= capabilities
        for read in probe.reads
    }
    player.pad_with(case.padding)
    player.keeps_surplus = not case.independent_reads
    # When every probe is unsupported, an ingest would be paid for in vain.
    for step in case.steps if reads else ():
        if not (case.independent_reads and isinstance(step, Ask) and step.id not in reads):
            player.play(step)


class Player:
    """Plays one step at a time, so a step can be computed from earlier replies."""

    def __init__(self, adapter: object, case_id: str, options: PlayOptions) -> None:
        self.recording = Recording(capabilities=capabilities_of(adapter), uncut=options.uncut)
        # A public benchmark has no leak guard, and many thousands of replies.
        self.keeps_surplus = True
        self._options = options
        self._caller = Caller(adapter, options.engine, self.recording, options.time_limit)
        self._adapter, self._case_id = adapter, case_id
        self._aliases = Aliases(case_id)
        self._replies = Replies(self._aliases, uncut=options.uncut)
        self._tab = options.tab(case_id)
        self._padding: Padding | None = None
        self._left_out: dict[str, str] = {}
        self._unsettled = False

    @contextmanager
    def session(self) -> Iterator[None]:
        """Reset the memory before and after. An EngineError is recorded, and passes through."""
        with self._caller.watchdog, running_up(self._tab):
            try:
                self._required("reset")
                before = self._usage()
                try:
                    yield
                    self._tab.check(finished=True)
                    after = self._usage()
                    usage = self.recording.usage
                    usage |= {k: usage.get(k, 0) + v - before.get(k, 0) for k, v in after.items()}
                    self.recording.metadata = unexpanded(redact_data(self._mapping("metadata")))
                except BaseException:
                    with suppress(EngineError):
                        self._required("reset")
                    raise
                self._required("reset")
            except EngineError as error:
                self.recording.error = self.recording.error or str(error)
                raise
            finally:
                self.recording.bill = self._tab.bill()

    def start_over(self) -> None:
        """For another session, under new names. Timings, usage and the bill go on adding up."""
        options = self._options
        self._caller = Caller(self._adapter, options.engine, self.recording, options.time_limit)
        self._aliases, self._left_out = Aliases(self._case_id), {}
        self._replies = Replies(self._aliases, uncut=options.uncut)
        self.recording.replies, self.recording.refusals, self.recording.error = {}, {}, None

    def pad_with(self, ids: Collection[str]) -> None:
        if ids and self._options.writes_padding and self._can("write"):
            self._padding = Padding(ids)

    def play(self, step: Step) -> None:
        match step:
            case Ingest() if self._padding:
                for part in self._padding.parts(step):
                    if isinstance(part, Ingest):
                        self._change(*self._call_for(part), step=part)
                    else:
                        self._write_padding(part, self._padding.as_fact(part))
            case Ingest() | Write():
                self._change(*self._call_for(step), step=step)
            case Together():
                self._together(step)
            case Consolidate() | Forget():
                # These work on what is stored, so they wait for it as a read does.
                self._settle()
                method = "forget" if isinstance(step, Forget) else "consolidate"
                self._change(method, self._aliases.request(step.request))
            case Share() | Revoke():
                self._settle()
                method = "share" if isinstance(step, Share) else "revoke"
                self._change(method, self._aliases.grant(step.grant), step=step)
            case Restart():
                self._settle()
                self._change("restart")
            case Reset():
                self._settle()
                self._required("reset")
            case Pause():
                sleep(step.seconds)
            case Ask() | Export():
                self.recording.replies[step.id] = self._read(step)

    def _can(self, name: str) -> bool:
        return name in ("ingest", "query") or name in self.recording.capabilities

    def _call(self, method: str, *arguments: object) -> object:
        self._tab.calling(method, *arguments)
        try:
            return self._caller.call(method, *arguments)
        finally:
            self._tab.check()

    def _write_padding(self, event: Event, fact: Fact) -> None:
        self._unsettled = True
        try:
            self._call("write", self._aliases.fact(fact))
        except (Refused, Unsupported):
            # Without its padding, the case would be easier.
            step = Ingest((event,))
            self._change(*self._call_for(step), step=step)

    def _call_for(self, step: Ingest | Write) -> tuple[str, object]:
        if isinstance(step, Ingest):
            return "ingest", self._aliases.events(step.events)
        return "write", self._aliases.fact(step.fact)

    def _change(self, method: str, *arguments: object, step: Step | None = None) -> None:
        if not self._can(method):
            self._left_out = {**self._left_out, method: explain_missing([method])}
            return
        self._unsettled = True
        try:
            self._call(method, *arguments)
        except (Refused, Unsupported) as declined:
            self._note_declined(method, declined, step)
        except EngineError as error:
            # Half an emoji is not valid Unicode, so to fail at it is one way of refusing it.
            if not _is_invalid(step) or self._caller.watchdog.expired:
                raise
            self._note_declined(method, Refused(str(error).partition("\n")[0]), step)

    def _together(self, together: Together) -> None:
        calls = [self._call_for(step) for step in together.steps]
        if not self._can("concurrent") or not all(self._can(method) for method, _ in calls):
            for step in together.steps:
                self.play(step)
            return
        self._unsettled = True
        for call in calls:
            self._tab.calling(*call)
        try:
            outcomes = self._caller.call_together(calls) if calls else []
        finally:
            self._tab.check()
        for step, (method, _), declined in zip(together.steps, calls, outcomes, strict=True):
            if declined is not None:
                self._note_declined(method, declined, step)

    def _note_declined(self, method: str, declined: BaseException, step: Step | None) -> None:
        if isinstance(declined, Unsupported):
            self._left_out = {**self._left_out, method: _unsupported(method, declined)}
            return
        ids = [step.grant.id] if isinstance(step, Share) else [one.id for one in _told(step)]
        self.recording.refusals.update(dict.fromkeys(ids or [method], _reason(declined)))

    def _settle(self) -> None:
        if self._unsettled and self._can("settle"):
            with suppress(Unsupported):
                self._optional("settle")
        self._unsettled = False

    def _read(self, step: Ask | Export) -> Reply:
        method = "query" if isinstance(step, Ask) else "export"
        needs = [method, "as_of"] if isinstance(step, Ask) and step.query.as_of else [method]
        if missing := [need for need in needs if not self._can(need)]:
            return Reply(unsupported=explain_missing(missing))
        self._settle()
        try:
            return self._ask(step) if isinstance(step, Ask) else self._export(step)
        except Unsupported as declined:
            return Reply(unsupported=_unsupported(method, declined))

    def _ask(self, step: Ask) -> Reply:
        query = self._aliases.query(step.query)
        returned = self._optional("query", query)
        is_guarded = self.keeps_surplus and self._aliases.has_several_scopes
        reply = self._replies.of_query(query, returned, self._left_out, keep_surplus=is_guarded)
        if not (self._options.own_answers and self._can("answer")):
            return reply
        try:
            answer = self._optional("answer", query)
        except Unsupported:
            return reply
        return with_answer(reply, answer)

    def _export(self, step: Export) -> Reply:
        returned = self._optional("export", self._aliases.request(step.request))
        return self._replies.of_export(returned, self._left_out)

    def _optional(self, method: str, *arguments: object) -> object:
        try:
            return self._call(method, *arguments)
        except Refused as refused:
            raise EngineError(
                f"{method}() raised Refused ({_reason(refused)}), which is only for writes. "
                "To give no evidence, return []."
            ) from None

    def _required(self, method: str) -> None:
        try:
            self._optional(method)
        except Unsupported:
            raise EngineError(f"{method}() raised Unsupported, but it is required.") from None

    def _mapping(self, method: str) -> Mapping[object, object]:
        if not self._can(method):
            return {}
        try:
            values = self._optional(method)
        except Unsupported:
            return {}
        if not isinstance(values, Mapping):
            kind = type(values).__name__
            raise EngineError(f"{method}() returned a value of type {kind}. Return a mapping.")
        return values

    def _usage(self) -> dict[str, float]:
        return {
            str(key): value
            for key, value in self._mapping("usage").items()
            if isinstance(value, int | float) and isfinite(value)
        }


def _told(step: Step | None) -> tuple[Event | Fact, ...]:
    return (
        step.events if isinstance(step, Ingest) else (step.fact,) if isinstance(step, Write) else ()
    )


def _is_invalid(step: Step | None) -> bool:
    return any(encodable(one.text) != one.text for one in _told(step))


def _reason(declined: BaseException) -> str:
    return one_line(redact(str(declined)), 200) or "no reason given"


def _unsupported(method: str, declined: BaseException) -> str:
    return f"{method}() raised Unsupported: {_reason(declined)}"
