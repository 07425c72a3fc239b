"""A whole run without pytest: its plan, its cases and its checkpoints."""
