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
