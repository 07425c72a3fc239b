"""Embeddings in this process, from an ONNX model."""

import json
import os
from collections.abc import Sequence
from hashlib import file_digest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_memeval.adapters.rag.options import RawOptions
from pytest_memeval.errors import InputError
from pytest_memeval.redact import redact
from pytest_memeval.text import encodable, one_line

_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_BATCH = 32


class LocalEmbedder:
    def __init__(self, options: RawOptions, table: str) -> None:
        self._options = options
        onnxruntime, tokenizers = _libraries(table)
        model, tokenizer = _files(options, table)
        try:
            self._tokenizer = _tokenizer(tokenizers, tokenizer, options.max_input_tokens)
            self._session = onnxruntime.InferenceSession(
                str(model), _session_options(onnxruntime), providers=["CPUExecutionProvider"]
            )
            self._inputs = [one.name for one in self._session.get_inputs()]
            # Now, and not in the middle of a run, is the time to find the model too short.
            self.embed(["a " * options.max_input_tokens])
        # Neither library has an exception class of its own to catch.
        except Exception as error:
            raise InputError(
                f"{table}: {options.local_model} does not work as an embedding model for "
                f"{options.max_input_tokens} tokens ({one_line(str(error), 200)}). "
                "Check its files, or lower max_input_tokens."
            ) from None
        with model.open("rb") as file:
            self._sha256 = file_digest(file, "sha256").hexdigest()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        rows = [list(self._tokenizer.encode(encodable(text)).ids) for text in texts]
        # Texts of one length go together: with no padding, a vector depends on its text alone.
        by_length: dict[int, list[int]] = {}
        for place, row in enumerate(rows):
            by_length.setdefault(len(row), []).append(place)
        vectors: dict[int, Any] = {}
        for places in by_length.values():
            for start in range(0, len(places), _BATCH):
                batch = places[start : start + _BATCH]
                vectors.update(zip(batch, self._run([rows[p] for p in batch]), strict=True))
        return np.array([vectors[place] for place in range(len(rows))], dtype=np.float32)

    def describe(self) -> dict[str, Any]:
        name = self._options.local_model
        return {
            "model": Path(name).name if Path(name).expanduser().is_dir() else name,
            "sha256": self._sha256,
            "pooling": self._options.pooling,
        }

    def _run(self, rows: list[list[int]]) -> Any:
        ids = np.array(rows, dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        if output.ndim == 2:
            return output
        return output[:, 0] if self._options.pooling == "cls" else output.mean(axis=1)


def _libraries(table: str) -> tuple[Any, Any]:
    # Both are read at import. onnxruntime would otherwise send telemetry.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        import huggingface_hub  # noqa: F401
        import onnxruntime
        import tokenizers
    except ImportError as error:
        raise InputError(
            f"{table}: local embeddings need {error.name or 'more packages'}. Install "
            "pytest-memeval with its `embeddings` extra, or set `embedder` to an endpoint."
        ) from None
    return onnxruntime, tokenizers


def _tokenizer(tokenizers: Any, path: Path, most_tokens: int) -> Any:
    # Set in the JSON, which is the same for tokenizers 0 and 1. Their methods are not.
    cut = {"direction": "Right", "max_length": most_tokens, "strategy": "LongestFirst", "stride": 0}
    settings = {**json.loads(path.read_bytes()), "padding": None, "truncation": cut}
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


def _session_options(onnxruntime: Any) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Idle threads would otherwise spin, and take the cores of other workers.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def _files(options: RawOptions, table: str) -> tuple[Path, Path]:
    folder = Path(options.local_model).expanduser()
    if not folder.is_dir():
        return _from_hub(options, _MODEL_FILES[0], table), _from_hub(
            options, _TOKENIZER_FILE, table
        )
    model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
    if model is None or not (folder / _TOKENIZER_FILE).is_file():
        raise InputError(
            f"{table}: local_model: {folder} must hold {' or '.join(_MODEL_FILES)}, "
            f"and {_TOKENIZER_FILE}."
        )
    return model, folder / _TOKENIZER_FILE


def _from_hub(options: RawOptions, name: str, table: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    repository = options.local_model
    if repository.count("/") != 1 or repository.startswith(("/", ".", "~")):
        raise InputError(
            f"{table}: local_model: {repository!r} is no folder, and no repository such as "
            "Xenova/all-MiniLM-L6-v2. Check the path."
        )
    try:
        if isinstance(cached := try_to_load_from_cache(repository, name), str):
            return Path(cached)
        if options.download:
            return Path(hf_hub_download(repository, name))
    # Its errors come from several libraries, which change between its versions.
    except Exception as error:
        raise InputError(
            f"{table}: cannot get {name} of {repository} from huggingface.co "
            f"({one_line(redact(str(error)), 200)}). Check local_model, or give a folder."
        ) from None
    raise InputError(
        f"{table}: the embedding model {repository} is not on this machine, and nothing is "
        "downloaded unasked. Set download = true there, or run once: "
        f"hf download {repository} {_MODEL_FILES[0]} {_TOKENIZER_FILE}"
    )
