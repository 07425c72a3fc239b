"""Judging a recording against a scenario's checks."""
