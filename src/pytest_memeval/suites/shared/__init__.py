"""What several benchmarks use: readers, downloads, tiers, and making cases."""
