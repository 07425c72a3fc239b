"""The built-in suites. Every pytest run imports this, and a suite only when it is asked for."""

# Name -> the package whose `SUITE` is its Definition.
BUILTIN_SUITES = {
    "lifecycle": "pytest_memeval.suites.lifecycle",
    "conformance": "pytest_memeval.suites.conformance",
    "explore": "pytest_memeval.suites.explore",
    "locomo": "pytest_memeval.suites.locomo",
    "longmemeval": "pytest_memeval.suites.longmemeval",
    "rhelm": "pytest_memeval.suites.rhelm",
    "beam": "pytest_memeval.suites.beam",
    "memora": "pytest_memeval.suites.memora",
    "memoryagentbench": "pytest_memeval.suites.memoryagentbench",
    "custom": "pytest_memeval.suites.custom",
    "streammembench": "pytest_memeval.suites.streammembench",
}
