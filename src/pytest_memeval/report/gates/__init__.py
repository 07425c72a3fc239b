"""The checks that can fail a run."""
