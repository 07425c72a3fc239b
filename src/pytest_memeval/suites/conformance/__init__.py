"""The conformance suite: whether an adapter is wired correctly, not how good its engine is."""
