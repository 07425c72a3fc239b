"""The behaviours under test. Each is a pytest mark."""

AXES = {
    "write_quality": "keeps what matters, once, and leaves out noise",
    "structured_semantics": "keeps sources, times and links between facts",
    "correction": "serves the corrected value, not the old one",
    "contradiction": "surfaces claims that conflict",
    "temporal": "knows what was true when",
    "consolidation": "loses and invents nothing during maintenance",
    "decay": "lets short-lived facts expire, and only those",
    "core_memory": "keeps standing facts however much follows",
    "multi_hop": "brings together facts that were told apart",
    "abstention": "returns nothing when it knows nothing",
    "negative_retrieval": "leaves out near misses",
    "privacy_scope": "keeps users, workspaces and projects apart",
    "source_type": "handles chat, email, documents and summaries",
    "operational": "copes with retries, odd text and load",
    "forgetting": "erases what it is told to, and only that",
    "durability": "keeps its state across a restart",
    "sharing": "shares what was granted, and nothing once that is revoked",
}

TRACKS = {
    "scripted": "facts are written explicitly",
    "agentic": "raw events go in, and the engine decides what to keep",
}
