"""The settings tables [answer], [judge], [labels] and [models]. Light: every run imports it."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    field_validator,
    model_validator,
)

from pytest_memeval.redact import redact_data, remember_secret
from pytest_memeval.tables import Keyword, Table, as_keyword

Control = Literal["no_context", "gold_evidence", "full_transcript"]

DEFAULT_MAX_COST = 50


def _as_keywords(value: object) -> object:
    items = value.split(",") if isinstance(value, str) else value
    return [as_keyword(item) for item in items] if isinstance(items, list | tuple) else value


class Address(Table):
    """A server of models, and its key."""

    base_url: str | None = Field(None, repr=False)
    api_key: SecretStr | None = None

    @field_validator("api_key")
    @classmethod
    def _remember_key(cls, key: SecretStr | None) -> SecretStr | None:
        value = key.get_secret_value().strip() if key else ""
        remember_secret(value)
        if not (value.isascii() and value.isprintable()):
            raise ValueError("holds a character that no key has. Copy the key again")
        return SecretStr(value) if value else None

    @field_validator("base_url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if not url or not url.strip():
            return None
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise ValueError("must be a URL such as http://localhost:8080/v1")
        remember_secret(unquote(parts.password or ""))
        return url.strip().rstrip("/").removesuffix("/chat/completions")


class ModelSettings(Address):
    """One model, behind any endpoint that speaks OpenAI's API."""

    provider: str = "openai"
    model: str = Field(min_length=1)
    # Generous, because a reasoning model spends these before it writes a word.
    max_output_tokens: int = Field(2048, ge=1)
    # "default" sends none, for the models that refuse any.
    temperature: Annotated[float, Field(ge=0, le=2)] | Literal["default"] = 0.0
    # Further fields of each request, such as reasoning_effort.
    extra_body: dict[str, Any] = {}
    timeout: float = Field(120, gt=0)
    retries: int = Field(5, ge=0, le=20)

    @field_validator("provider")
    @classmethod
    def _tidy_provider(cls, provider: str) -> str:
        return provider.strip().lower()

    @model_validator(mode="after")
    def _needs_an_endpoint(self) -> Self:
        if self.provider != "openai" and not self.base_url:
            raise ValueError("any provider but openai needs base_url, its OpenAI-style endpoint")
        if taken := {"model", "messages", "input", "stream", "n"} & self.extra_body.keys():
            raise ValueError(f"extra_body cannot set {min(taken)}. Remove that key")
        return self

    def identity(self) -> dict[str, Any]:
        return {
            "provider": self.provider,
            "model": self.model,
            "max_output_tokens": self.max_output_tokens,
            "temperature": self.temperature,
            "extra_body": redact_data(self.extra_body),
        }


class AnswerSettings(Table):
    mode: Annotated[Literal["none", "harness", "sut"], Keyword] = "none"
    enabled: bool = True
    # Without a model, the reader is the local one.
    model: ModelSettings | None = None
    order: Annotated[Literal["ranked", "date"], Keyword] = "ranked"
    controls: Annotated[
        list[Control], BeforeValidator(_as_keywords), AfterValidator(lambda v: sorted(set(v)))
    ] = []
    # A file that replaces the reader's prompt.
    prompt: Path | None = None

    @model_validator(mode="before")
    @classmethod
    def _settle_mode(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        if str(values.get("enabled")).lower() in ("false", "0", "no", "off"):
            return {**values, "mode": "none"}
        if "mode" not in values and values:
            raise ValueError('mode is missing. Set mode = "harness" or "sut" to have answers')
        return values


class JudgeSettings(Table):
    # With a model and no mode, the mode is llm.
    mode: Annotated[Literal["local", "llm"], Keyword] = "local"
    enabled: bool = True
    model: ModelSettings | None = None
    # Name of a built-in prompt -> a file that replaces it.
    prompts: dict[str, Path] = {}
    # Whether half marks on a rubric's item count.
    half_credit: bool = True

    @model_validator(mode="before")
    @classmethod
    def _settle_mode(cls, values: Any) -> Any:
        if isinstance(values, dict) and values.get("model") and "mode" not in values:
            return {**values, "mode": "llm"}
        return values

    @model_validator(mode="after")
    def _needs_a_model(self) -> Self:
        if self.enabled and self.mode == "llm" and self.model is None:
            raise ValueError('mode "llm" needs the table [judge.model], with the key model')
        return self


class LabelsSettings(Table):
    """The models of `memeval construct`."""

    # Default: the judge's, or else the reader's.
    model: ModelSettings | None = None
    # Default: the same model.
    reviewer: ModelSettings | None = None


class Price(Table):
    """US dollars per million tokens."""

    input: float = Field(ge=0)
    output: float = Field(0, ge=0)
    # For the tokens that a server reads from its prompt cache, and writes to it. Default: `input`.
    cached_input: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)


class ModelsSettings(Table):
    """What all model calls of a run share."""

    concurrency: int = Field(8, ge=1, le=256)
    cache: bool = True
    # Model name -> its price, in place of the published one.
    prices: dict[str, Price] = {}


def reader_model(answer: AnswerSettings) -> ModelSettings | None:
    """The model that reads, if any does. With the engine's own answers it reads for controls."""
    reads = answer.mode == "harness" or (answer.mode == "sut" and answer.controls)
    return answer.model if reads else None


def judge_model(judge: JudgeSettings) -> ModelSettings | None:
    return judge.model if judge.enabled and judge.mode == "llm" else None


def uses_models(answer: AnswerSettings, judge: JudgeSettings) -> bool:
    """Whether a reader or judge model is configured."""
    return bool(reader_model(answer) or judge_model(judge))
