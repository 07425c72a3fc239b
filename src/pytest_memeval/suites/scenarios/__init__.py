"""Scenarios: the YAML format, and the lifecycle suite written in it."""
