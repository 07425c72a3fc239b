"""The names of the built-in suites. Light enough to import in every pytest run."""

# Name -> the module, below `pytest_memeval.suites`, whose `load` is its SuiteLoader.
BUILTIN_SUITES = {
    "lifecycle": "lifecycle.loader",
    "conformance": "conformance.loader",
    "locomo": "locomo.loader",
    "longmemeval": "longmemeval.loader",
    "rhelm": "rhelm.loader",
    "beam": "beam.loader",
    "custom": "custom.loader",
    "streammembench": "streammembench",
}

# These are made from files that ship with us, and take no --memeval-data.
SUITES_WITHOUT_DATA = ("lifecycle", "conformance")
