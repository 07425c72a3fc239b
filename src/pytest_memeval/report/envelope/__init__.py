"""The report as it is stored."""
