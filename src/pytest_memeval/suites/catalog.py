"""The names of the built-in suites. Light enough to import in every pytest run."""

# Name -> the module, below `pytest_memeval.suites`, whose `load` is its SuiteLoader.
BUILTIN_SUITES = {
    "lifecycle": "scenarios.lifecycle",
    "conformance": "conformance",
    "locomo": "benchmarks.locomo",
    "longmemeval": "benchmarks.longmemeval",
    "rhelm": "benchmarks.rhelm",
    "beam": "benchmarks.beam",
    "custom": "benchmarks.custom",
    "streammembench": "streammembench",
}

# These are made from files that ship with us, and take no --memeval-data.
SUITES_WITHOUT_DATA = ("lifecycle", "conformance")

# Users' own *.memeval.yaml files, and their tests that use the `memeval` fixture.
OWN_SCENARIOS = "scenarios"
OWN_TESTS = "tests"
RESERVED_SUITES = (OWN_SCENARIOS, OWN_TESTS)
