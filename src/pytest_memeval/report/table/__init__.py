"""Several runs in one table: engines down, and suites, axes or metrics across."""
