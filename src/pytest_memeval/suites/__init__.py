"""Cases and probes, and the loaders that make them."""
