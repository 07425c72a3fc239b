"""The `memeval` command."""
