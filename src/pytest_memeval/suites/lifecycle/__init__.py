"""The built-in lifecycle suite. Its scenarios are in the top-level folder `suites/`."""
