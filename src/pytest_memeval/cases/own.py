"""The suites that a user's own files make up. No other suite may take their names."""

# Users' own *.memeval.yaml files, and their tests that use the `memeval` fixture.
OWN_SCENARIOS = "scenarios"
OWN_TESTS = "tests"
RESERVED_SUITES = (OWN_SCENARIOS, OWN_TESTS)
