"""The built-in engines: baselines, transports and real memory systems."""
