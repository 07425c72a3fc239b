"""The settings of a run, from options and files."""
