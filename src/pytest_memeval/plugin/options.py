"""The command-line options."""

import pytest

NO_ENGINE = "no memory engine is chosen: add --memeval-sut=NAME"

# Setting -> (metavar, help). Each has the option --memeval-SETTING, and is validated as a setting.
SETTING_OPTIONS = {
    "suite": ("NAME[:TIER]", "suite to run (default: lifecycle:mini). Repeatable."),
    "data": ("[SUITE=]PATH", "a benchmark's file or folder. Repeatable."),
    "split": ("NAME", "dev (default), validation or held_out."),
    "profile": ("NAME", "`official` pins a benchmark's own protocol."),
    "seed": ("N", "seed of the scenarios' variants and of a sample (default: 0)."),
    "runs": ("N", "repeat with N seeds."),
    "top_k": ("K", "cut evidence to K items."),
    "budget": ("TOKENS", "cut evidence to this many tokens."),
    "sample": ("N", "run a seeded sample of N probes, stratified by question type."),
    "sample_from": ("REPORT", "run exactly the probes of an earlier report."),
    "against": ("NAMES", "control engines to show beside yours, such as bm25,none."),
    "timeout": ("SECONDS", "time limit for each call to the engine (default: 600; 0 for none)."),
    "max_cost": ("DOLLARS", "most to spend on models (default: 50)."),
    "replay": ("MODE", "model calls: auto (default) replays and records, only, or off."),
    "padding": ("HOW", "events (default), or facts to send padding through write()."),
    "confirm": ("N", "play a case up to N more times where it differs from the baseline."),
    "baselines": ("FOLDER", "where baselines are kept (default: memeval-baselines)."),
    "fail_under": ("NAME=X", "fail if an axis or a metric is below X. Repeatable."),
    "fail_over": ("NAME=X", "fail if tokens_per_write or the like is above X. Repeatable."),
    "compare": ("REPORT", "fail on a significant drop from an earlier report."),
    "report": ("PATH", "where to write the JSON report (default: under .memeval/)."),
    "markdown": ("PATH", "also write a summary in Markdown."),
}
GATES = ("update", "baselines", "fail_under", "fail_over", "compare")
REPEATABLE = ("suite", "data", "against", "fail_under", "fail_over")


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("memeval", "tests of an AI agent's long-term memory")
    group.addoption(
        "--memeval-sut",
        action="append",
        metavar="NAME",
        help="the engine to test: your fixture, a built-in engine, stdio:COMMAND or a URL. "
        "Repeatable. Without it the plugin does nothing.",
    )
    for setting, (metavar, text) in SETTING_OPTIONS.items():
        action = "append" if setting in REPEATABLE else "store"
        group.addoption(option_for(setting), action=action, metavar=metavar, help=text)
    group.addoption(
        "--memeval-set",
        action="append",
        metavar="KEY=VALUE",
        help="set any key of memeval.toml, such as answer.mode=harness. Repeatable.",
    )
    group.addoption(
        "--memeval-update",
        action="store_true",
        help="record the results as the baseline. No other snapshot is touched.",
    )
    group.addoption(
        "--memeval-no-baseline",
        action="store_true",
        help="run as if there were no baselines.",
    )
    group.addoption(
        "--memeval-resume",
        action="store_true",
        help="go on from the last unfinished run with the same settings.",
    )
    group.addoption(
        "--memeval-shrink",
        action="store_true",
        help="reduce each failing case to the fewest steps that fail the same way.",
    )


def typed(config: pytest.Config, *settings: str) -> str | None:
    """The first of these options that is on the command line, and not only in `addopts`."""
    given = {str(argument).partition("=")[0] for argument in config.invocation_params.args}
    return next((option for option in map(option_for, settings) if option in given), None)


def option_for(setting: str) -> str:
    return f"--memeval-{setting.replace('_', '-')}"
