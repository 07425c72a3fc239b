"""`memeval calibrate`: how often the configured judge accepts each kind of answer."""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_memeval.cli.model_options import add_model_options, settings_of
from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.models.bill import dollars
from pytest_memeval.models.calls import Load
from pytest_memeval.models.client import Meter, ModelError, Models
from pytest_memeval.models.prices import require_price
from pytest_memeval.run.estimate import price
from pytest_memeval.scoring.answers.calibration import KINDS, Trial, trials
from pytest_memeval.scoring.answers.judge import Judge
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import judge_model
from pytest_memeval.suites.loading import all_definitions, definition_of
from pytest_memeval.suites.prompts import judge_prompts
from pytest_memeval.text import plural, printable


def configure(parser: argparse.ArgumentParser) -> None:
    names = [name for name, suite in all_definitions().items() if suite.example]
    parser.add_argument(
        "--suite",
        type=str.lower,
        choices=names,
        default=names[0],
        help="whose judge prompt to try (default: %(default)s)",
    )
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    _, settings = settings_of(arguments)
    if not settings.judge.enabled:
        raise InputError("The judge is switched off. Remove enabled = false from [judge].")
    as_gold = definition_of(arguments.suite).example
    assert as_gold
    examples = list(trials(as_gold))
    model, prompts, meter = judge_model(settings.judge), judge_prompts(settings.judge), Meter()
    print(_introduction(settings, examples), flush=True)
    with TemporaryDirectory(prefix="memeval-") as folder:
        models = Models(settings.models, Path(folder), settings.max_cost)
        judge = Judge(
            model=models.open(model, role="judge", meter=meter) if model else None, prompts=prompts
        )

        def verdict(trial: Trial) -> bool | ModelError:
            try:
                return trial.gold.verdict(judge, trial.question, trial.answer).correct
            except ModelError as error:
                return error

        try:
            verdicts = models.map(verdict, examples)
        except StopRun:
            raise StopRun("The calls reached the cost limit. Raise it with --max-cost.") from None
    _print_table(examples, verdicts)
    for use in meter.rows():
        calls = plural(use["calls"], "call")
        print(f"\n{calls}, {use['cache_hits']} from the cache, cost {dollars(use['cost'])}")
    errors = [found for found in verdicts if isinstance(found, ModelError)]
    if errors:
        print(printable(f"{plural(len(errors), 'error')}. The first: {errors[0]}"))
    return int(bool(errors))


def _introduction(settings: Settings, examples: list[Trial]) -> str:
    model = judge_model(settings.judge)
    if model is None:
        return "Judge: the local one, which goes by shared words. Set [judge.model] for another."
    prompts, name = judge_prompts(settings.judge), examples[0].gold.prompt_name
    load = Load()
    for trial in examples:
        load.add(trial.gold.judging_load(trial.question, "phrase", prompts), 1)
    require_price(model, settings.models.prices, settings.max_cost)
    cost = price(settings, model, load)
    if cost and cost > settings.max_cost:
        raise InputError(
            f"The calls would cost about {dollars(cost)}, and the limit is "
            f"{dollars(settings.max_cost)}. Raise it with --max-cost."
        )
    return printable(
        f"Judge: {model.model}, prompt {name} (sha256 {prompts[name].identity()['sha256'][:12]})\n"
        f"Estimate, before the cache: {load.calls:.0f} calls, "
        f"{load.input_tokens + load.output_tokens:,.0f} tokens, cost {dollars(cost)}"
    )


def _print_table(examples: list[Trial], verdicts: list[bool | ModelError]) -> None:
    counts = Counter(
        (trial.kind, found if isinstance(found, bool) else None)
        for trial, found in zip(examples, verdicts, strict=True)
    )
    layout = "{:<9} {:<40} {:>9} {:>5} {:>6}"
    print(f"\n{layout.format('answer', '', 'accepted', 'rate', 'errors')}")
    for kind, meaning in KINDS.items():
        accepted, judged = counts[kind, True], counts[kind, True] + counts[kind, False]
        rate = f"{accepted / judged:.0%}" if judged else "-"
        print(layout.format(kind, meaning, f"{accepted} of {judged}", rate, counts[kind, None]))
    print("\nA sound judge accepts the right answers and no others.")
