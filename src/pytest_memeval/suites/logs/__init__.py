"""People's own chat logs. A format, not a suite."""
