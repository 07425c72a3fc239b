"""The types that every other part shares: suites, cases, jobs, recordings and results."""
