"""Putting a run's report together."""
