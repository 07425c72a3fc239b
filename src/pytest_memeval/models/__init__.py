"""Calls to reader and judge models, with their cache and cost."""
