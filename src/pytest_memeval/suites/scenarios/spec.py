"""The scenario file format. The descriptions here become the JSON Schema's."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Discriminator, Field, Tag, TypeAdapter, WithJsonSchema

from pytest_memeval.cases.axes import AXES, TRACKS
from pytest_memeval.contract import FEATURES, Kind, Role, Source
from pytest_memeval.suites.scenarios.fields import (
    Name,
    Span,
    Switch,
    Text,
    Texts,
    Time,
    TimeOrSpan,
    as_list,
    keyword,
    one_or_more,
)
from pytest_memeval.tables import Table

FORMAT_VERSION = 1
MOST_NOISE = 100_000
MOST_TOKENS = 1_000_000

_NEEDS = ("write", "consolidate", "forget", "share", "revoke", "export", "restart", *FEATURES)

Axis = Annotated[str, keyword(AXES), WithJsonSchema({"enum": list(AXES)})]
Track = Annotated[str, keyword(TRACKS), WithJsonSchema({"enum": list(TRACKS)})]
Need = Annotated[str, keyword(_NEEDS), WithJsonSchema({"enum": list(_NEEDS)})]
TopK = Annotated[int, Field(ge=1, le=10_000)]
Budget = Annotated[int, Field(ge=1, le=MOST_TOKENS)]


def _key(default: Any, description: str) -> Any:
    return Field(default, description=description)


class Expect(Table):
    """What a reply must hold."""

    probe: Name | None = _key(None, "The test's name. Expectations that share it are one test.")
    present: Texts = _key((), "Values that must come back.")
    absent: Texts = _key((), "Values that must not come back, however marked.")
    stale: Texts = _key((), "Old values that must not be served as current.")
    ahead_of: Texts = _key((), "Old values that must rank below the present one.")
    first: bool = _key(False, "The first item must hold a present value.")
    abstain: bool = _key(False, "Nothing may come back.")
    negated: Texts = _key((), "Values that must come back with a negation.")
    affirmed: Texts = _key((), "Values that must come back without a negation.")
    paired: tuple[tuple[Text, Text], ...] = _key((), "Pairs that must not be mixed up.")
    hearsay: Texts = _key((), "Values that must not be credited to the user.")
    once: Texts = _key((), "Values that must come back, and not be stored twice.")
    limited: bool = _key(False, "The engine itself must keep to top_k.")
    uncut: bool = _key(False, "Present values count even past the token budget.")
    cites: bool = _key(False, "Present values must cite the step that told them.")
    dated: Annotated[Literal["if_given", "always"], keyword(["if_given", "always"])] | None = _key(
        None, "Present values must carry the time at which they were told."
    )
    replaces: Texts = _key((), "Old values whose source the present one names in `supersedes`.")
    conflict: bool | None = _key(None, "Whether the present values are linked as a conflict.")
    complete: bool = _key(False, "`cites` and `conflict` must hold for every source and pair.")
    descending: bool = _key(False, "Scores must not rise down the list.")
    premise: bool = _key(False, "If an unwanted value comes back here, the probe is skipped.")
    answer: Texts = _key((), "What an answer must hold, if that is less than `present`.")
    needs: Annotated[tuple[Need, ...], one_or_more(Need)] = _key(
        (), "Methods and features to require, beyond those that the steps imply."
    )
    rests_on: Texts = _key((), "Ids of steps that matter although they hold none of the values.")


Expects = Annotated[tuple[Expect, ...], one_or_more(Expect)]


class Timed(Table):
    at: Time | None = _key(None, "Sets the clock.")
    after: Span | None = _key(None, "Advances the clock, such as by '3 days'.")


class ScopeKeys(Table):
    user: Text | None = _key(None, "Whose memory. Default: sam.")
    workspace: Text | None = _key(None, "Which of the user's workspaces. Default: default.")
    project: Text | None = _key(None, "Which project of that workspace. Default: none.")


class Scoped(ScopeKeys, Timed):
    pass


class Statement(Scoped):
    id: Text | None = _key(None, "A name for later steps to use.")
    dated: Time | None = _key(None, "Its own time, if that is not the clock's.")


class EventKeys(Statement):
    role: Annotated[Role, keyword(get_args(Role))] = "user"
    speaker: Text | None = None
    source: Annotated[Source, keyword(get_args(Source))] = "chat"
    session: Annotated[str, WithJsonSchema({"type": ["string", "number"]})] | None = _key(
        None, "Starts a new call to ingest, in the chat session of this name."
    )


class FactKeys(Statement):
    key: Text | None = _key(None, "Default: that of the fact it supersedes, or a new one.")
    value: Text | None = _key(None, "Default: the one drawn name or code in the text, or the text.")
    kind: Annotated[Kind, keyword(get_args(Kind))] = "fact"
    supersedes: Text | None = _key(None, "The id of the fact that it replaces.")
    expires: TimeOrSpan | None = _key(None, "A time, or a duration from its own time.")


class SayStep(EventKeys):
    say: Text = _key(..., "A raw event.")


class WriteStep(FactKeys):
    write: Text = _key(..., "An explicit fact.")


class TellStep(EventKeys, FactKeys):
    tell: Text = _key(..., "An event on the agentic track, and a fact on the scripted track.")


class RetryStep(Timed):
    retry: Text = _key(..., "The id of an event, fact or grant to send again, unchanged.")


class NoiseStep(Scoped):
    noise: int = Field(ge=1, le=MOST_NOISE, description="This many unrelated messages.")


class ConsolidateStep(Scoped):
    consolidate: Annotated[
        int,
        Field(ge=1, le=1000, description="Runs maintenance: true, or a number of times."),
        BeforeValidator(lambda v: 1 if str(v).lower() in ("none", "true", "yes") else v),
        WithJsonSchema({"type": ["integer", "boolean", "null"]}),
    ]


class ForgetStep(Scoped):
    forget: Texts = _key(..., "Ids of events or facts to erase, or `all`.")


def _as_scope(value: object) -> object:
    if value == "" or not isinstance(value, str | dict):
        raise ValueError("give one user or scope, such as ben or {user: ben, workspace: sales}")
    return value if isinstance(value, dict) else {"user": value}


class ShareStep(Scoped):
    share: Texts = _key(..., "Ids of events or facts that `reader` may read, or `all`.")
    reader: Annotated[
        ScopeKeys,
        BeforeValidator(_as_scope, json_schema_input_type=ScopeKeys | Text),
    ] = _key(..., "A user, or a scope with `user`, `workspace` and `project`.")
    id: Text | None = _key(None, "A name for `revoke` to use.")


class RevokeStep(Timed):
    revoke: Text = _key(..., "The id of a `share` step.")


class RestartStep(Timed):
    restart: Switch = _key(..., "Closes and reopens the engine.")


class AskStep(Scoped):
    ask: Text = _key(..., "A question.")
    id: Text | None = None
    as_of: Time | None = _key(None, "The past time that the question is about.")
    top_k: TopK | None = None
    budget: Annotated[int, Field(ge=0, le=MOST_TOKENS)] | None = _key(None, "0 means no limit.")
    padding: bool = _key(True, "With false, no padding comes between this and the last statement.")
    expect: Expects = ()


class ExportStep(Scoped):
    export: Switch = _key(..., "Reads all that the scope holds.")
    id: Text | None = None
    expect: Expects = ()


def verb_of(step: object) -> str | None:
    """The key that says what a step does."""
    return next((key for key in step if key in STEPS), None) if isinstance(step, dict) else None


_Told = Annotated[
    Annotated[SayStep, Tag("say")]
    | Annotated[WriteStep, Tag("write")]
    | Annotated[TellStep, Tag("tell")]
    | Annotated[RetryStep, Tag("retry")],
    Discriminator(verb_of),
]


class TogetherStep(Timed):
    together: tuple[_Told, ...] = _key(..., "Statements whose calls overlap.")


STEPS: dict[str, type[Timed]] = {
    "say": SayStep,
    "write": WriteStep,
    "tell": TellStep,
    "retry": RetryStep,
    "noise": NoiseStep,
    "together": TogetherStep,
    "consolidate": ConsolidateStep,
    "forget": ForgetStep,
    "share": ShareStep,
    "revoke": RevokeStep,
    "restart": RestartStep,
    "ask": AskStep,
    "export": ExportStep,
}

AnyStep = Annotated[
    Annotated[SayStep, Tag("say")]
    | Annotated[WriteStep, Tag("write")]
    | Annotated[TellStep, Tag("tell")]
    | Annotated[RetryStep, Tag("retry")]
    | Annotated[NoiseStep, Tag("noise")]
    | Annotated[TogetherStep, Tag("together")]
    | Annotated[ConsolidateStep, Tag("consolidate")]
    | Annotated[ForgetStep, Tag("forget")]
    | Annotated[ShareStep, Tag("share")]
    | Annotated[RevokeStep, Tag("revoke")]
    | Annotated[RestartStep, Tag("restart")]
    | Annotated[AskStep, Tag("ask")]
    | Annotated[ExportStep, Tag("export")],
    Discriminator(verb_of),
]


class Defaults(Table):
    """What a file may set for all its scenarios."""

    axis: Axis | None = _key(None, "The behaviour under test. It becomes a pytest mark.")
    tracks: Annotated[tuple[Track, ...], one_or_more(Track)] = _key(
        (), "The tracks to run on. Default: scripted if it only has `write` steps, else agentic."
    )
    top_k: TopK | None = None
    budget: Budget | None = None
    padding: bool = _key(False, "Surrounds the statements with four times top_k and the budget.")
    diagnose: bool = _key(True, "Calls export after questions, to tell why a value is missing.")
    values: dict[str, Text] | None = _key(
        None, "Name -> vocabulary, or a count and a vocabulary. Turns on $name and <a|b|c>."
    )
    near: Texts = _key((), "Near misses to mix into the padding.")


class Scenario(Defaults):
    id: Name | None = _key(None, "Its name in test ids.")
    about: Text | None = _key(None, "What it checks and why that matters. Failures print this.")
    smoke: bool = _key(False, "Built-in suite only: part of the smoke tier.")
    large: bool = _key(False, "Built-in suite only: also runs with thousands of events.")
    steps: tuple[AnyStep, ...]


def _as_parts(value: object) -> object:
    nested = isinstance(value, list) and all(isinstance(part, list) for part in value)
    return value if nested and value else [as_list(value)]


Vocabulary = Annotated[
    tuple[Annotated[tuple[Text, ...], Field(min_length=1)], ...],
    BeforeValidator(_as_parts, json_schema_input_type=list[Text] | list[list[Text]]),
]


class Header(Table):
    version: int = Field(FORMAT_VERSION, ge=1, description="The version of this format.")
    vocabularies: dict[str, Vocabulary] = _key({}, "Name -> words, or lists of parts to join.")


class ScenarioList(Header, Defaults):
    """A file of several scenarios."""

    scenarios: tuple[Scenario, ...]


class SingleScenario(Header, Scenario):
    """A file of one scenario."""


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a scenario file, for editors."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "pytest-memeval scenario file",
        **TypeAdapter(ScenarioList | SingleScenario).json_schema(),
    }
