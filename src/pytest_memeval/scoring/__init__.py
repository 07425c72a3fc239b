"""Turning a recording into results."""
