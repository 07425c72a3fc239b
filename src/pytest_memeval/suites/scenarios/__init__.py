"""Scenarios: the YAML format, and how its expectations are judged."""
