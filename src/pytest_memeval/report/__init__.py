"""The report: its envelope, statistics, gates and renderers."""
