"""The embedding baselines: search over verbatim events, or over facts that a model extracts."""

from pytest_memeval.adapters.rag.engine import open_rag_extracted, open_rag_raw

__all__ = ["open_rag_extracted", "open_rag_raw"]
