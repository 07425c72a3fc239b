"""The embedding baselines: search over verbatim events, or over facts that a model extracts."""

from pytest_memeval.adapters.rag.engine import open_rag

# The catalog's names. The request's own name says which of the two it is.
open_rag_raw = open_rag_extracted = open_rag

__all__ = ["open_rag_extracted", "open_rag_raw"]
