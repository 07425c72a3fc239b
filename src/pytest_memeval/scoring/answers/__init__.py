"""Answering questions from evidence, and judging the answers."""
