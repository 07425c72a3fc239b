"""StreamMemBench's reader, simulated user and metrics."""
