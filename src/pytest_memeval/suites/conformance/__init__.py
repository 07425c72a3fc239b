"""Checks of an adapter, not of its engine."""
