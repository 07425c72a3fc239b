"""The entry point of `memeval`."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from pytest_memeval.errors import EngineError, InputError, StopRun
from pytest_memeval.redact import redact, remember_environment_secrets
from pytest_memeval.text import printable
from pytest_memeval.version import __version__

# Each is a module here with `configure(parser)` and `run(arguments)`, which gives the exit code.
COMMANDS = {
    "init": "write a conftest.py and settings to start from",
    "list": "show the suites and the engines",
    "fetch": "download a public benchmark",
    "construct": "make a suite from your own chat log or transcript",
    "runs": "list the stored runs, or show one",
    "table": "put the engines of several reports in one table",
    "report": "render reports as one HTML page",
    "compare": "show what changed between two reports",
    "accept": "record baselines from a stored report",
    "rescore": "answer or judge a stored run again, without the engine",
    "export": "write a run's answers in a benchmark's own format",
    "calibrate": "measure how often the judge accepts wrong answers",
    "prune": "remove the recorded model calls that runs no longer use",
    "serve": "expose a Python adapter over stdio or HTTP",
    "schema": "print the JSON Schema of a format",
}

# As in pytest.
USAGE_ERROR = 4
INTERRUPTED = 2


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="memeval", description="Tools around pytest-memeval. pytest runs the tests."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if words[:1] == [name]:
            module = import_module(f"pytest_memeval.cli.{name}")
            module.configure(command)
            command.set_defaults(run_command=module.run)
    arguments = parser.parse_args(words)
    remember_environment_secrets()
    try:
        return int(arguments.run_command(arguments))
    except (InputError, EngineError, StopRun, OSError) as error:
        if not isinstance(error, BrokenPipeError):
            print(f"memeval: {printable(redact(str(error)))}", file=sys.stderr)
        return USAGE_ERROR if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return INTERRUPTED
