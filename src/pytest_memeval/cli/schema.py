"""`memeval schema`: the JSON Schema of one of our formats."""

import json
from argparse import ArgumentParser, Namespace

from pytest_memeval.adapters.wire.schema import wire_schema
from pytest_memeval.report.envelope.report import report_schema
from pytest_memeval.suites.scenarios.spec import json_schema

_SCHEMAS = {"report": report_schema, "scenario": json_schema, "wire": wire_schema}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "format",
        choices=_SCHEMAS,
        type=str.lower,
        help="the JSON report, a *.memeval.yaml file, or the messages of stdio and HTTP engines",
    )


def run(arguments: Namespace) -> int:
    print(json.dumps(_SCHEMAS[arguments.format](), indent=2))
    return 0
