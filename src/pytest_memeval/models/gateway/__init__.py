"""The gateway: an engine's model calls are counted, recorded and replayed here."""
