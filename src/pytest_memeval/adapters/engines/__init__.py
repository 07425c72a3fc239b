"""Adapters for real memory systems, one file each, and the little that they share."""
