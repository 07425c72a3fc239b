"""The settings tables [engines.rag_raw] and [engines.rag_extracted]."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from pytest_memeval.settings.models import ModelSettings
from pytest_memeval.tables import Table, read_table

_LOCAL_KEYS = {"local_model", "pooling", "download"}


class RawOptions(Table):
    # A repository on huggingface.co, or a folder, with an ONNX model and its tokenizer.json.
    local_model: str = Field("Xenova/all-MiniLM-L6-v2", min_length=1)
    pooling: Literal["mean", "cls"] = "mean"
    download: bool = False
    # An endpoint, in place of the local model.
    embedder: ModelSettings | None = None
    # A longer text is found by its start, and returned whole.
    max_input_tokens: int = Field(256, ge=8, le=32_768)

    @model_validator(mode="after")
    def _one_embedder(self) -> Self:
        if self.embedder and (local := _LOCAL_KEYS & self.model_fields_set):
            raise ValueError(f"{min(local)} is for a local model, but embedder is set. Keep one")
        return self


class ExtractedOptions(RawOptions):
    extractor: ModelSettings

    @model_validator(mode="before")
    @classmethod
    def _needs_an_extractor(cls, values: Any) -> Any:
        if isinstance(values, dict) and "extractor" not in values:
            raise ValueError(
                "it needs a model to extract facts. Add the table "
                "[engines.rag_extracted.extractor], with the key model"
            )
        return values


def table_of(engine: str) -> str:
    return f"settings table [engines.{engine}]"


def read_options(engine: str, values: Mapping[str, Any]) -> RawOptions:
    kind = ExtractedOptions if engine == "rag_extracted" else RawOptions
    return read_table(kind, values, table_of(engine))
