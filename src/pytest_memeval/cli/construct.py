"""`memeval construct`: make a suite from a user's own log."""

import argparse
import json
import re
import shlex
import sys
from collections import Counter
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_memeval.cli.model_options import add_model_options, settings_of
from pytest_memeval.construct.candidates import BAD_REPLY
from pytest_memeval.construct.labelling import Labelling
from pytest_memeval.construct.planting import MOST_TURNS, TURNS, planted
from pytest_memeval.construct.plots import PLOTS
from pytest_memeval.construct.reading import files_of, read_logs
from pytest_memeval.construct.wordings import WORDINGS
from pytest_memeval.errors import InputError, StopRun
from pytest_memeval.files import same_file, write_atomic
from pytest_memeval.models.bill import CostLimit, dollars
from pytest_memeval.models.client import ModelError, Models
from pytest_memeval.run.estimate import check_rows
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import ModelSettings, judge_model, reader_model
from pytest_memeval.suites.loading import all_definitions
from pytest_memeval.suites.shared.labelled import Layout, Log
from pytest_memeval.text import encodable, plural, printable

_SCENARIOS = (".memeval.yaml", ".memeval.yml")
_FOR_LABELS = ("model", "sample", "estimate", "set", "max_cost")
_FOR_PLANTING = ("turns", "seed", "language")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", metavar="LOG", type=Path, help="a chat log or a timed transcript")
    parser.add_argument("--output", "-o", metavar="FILE", type=Path, required=True, help=_outputs())
    parser.add_argument("--force", action="store_true", help="replace the output if it exists")
    planting = parser.add_argument_group("planted scenarios")
    planting.add_argument(
        "--turns", metavar="N", type=int, help=f"of the log in each scenario (default: {TURNS})"
    )
    planting.add_argument("--seed", metavar="N", type=int, help="plant other facts (default: 0)")
    planting.add_argument(
        "--language", type=str.lower, choices=WORDINGS, help="of the facts (default: the log's)"
    )
    labels = parser.add_argument_group("labels from a model")
    labels.add_argument("--model", metavar="NAME", help="in place of the model in the settings")
    labels.add_argument("--sample", metavar="N", type=int, help="label only this many segments")
    labels.add_argument(
        "--estimate", action="store_true", default=None, help="print the cost, and call no model"
    )
    add_model_options(parser)


def run(arguments: argparse.Namespace) -> int:
    output: Path = arguments.output
    if output.name.endswith(_SCENARIOS):
        _refuse(arguments, _FOR_LABELS, "needs no model")
        return _plant(arguments)
    for suite, layout in _layouts().items():
        if output.suffix.lower() in (layout.suffixes or ("",)):
            _refuse(arguments, _FOR_PLANTING, "is labelled by a model")
            return _label(arguments, suite, layout)
    raise InputError(f"--output {output}: its name says what to write. Give {_outputs()}.")


def _layouts() -> dict[str, Layout]:
    return {name: suite.layout for name, suite in all_definitions().items() if suite.layout}


def _outputs() -> str:
    kinds = (
        f"{'NAME' + layout.suffixes[0] if layout.suffixes else 'a folder'} for {suite}"
        for suite, layout in _layouts().items()
    )
    return f"NAME{_SCENARIOS[0]} for planted scenarios or, with a model, {' or '.join(kinds)}"


def _refuse(arguments: argparse.Namespace, options: tuple[str, ...], because: str) -> None:
    for option in options:
        if getattr(arguments, option) not in (None, []):
            raise InputError(
                f"--{option.replace('_', '-')} does not apply, since {arguments.output} {because}. "
                f"The output is {_outputs()}."
            )


def _read(arguments: argparse.Namespace, *beside: Path) -> list[Log]:
    output: Path = arguments.output
    for file in files_of(arguments.log):
        if any(same_file(path, file) for path in (output, *beside)):
            raise InputError(f"{file}: this is the log, and would be replaced. Change --output.")
    taken = any(output.iterdir()) if output.is_dir() else output.exists()
    if taken and not (arguments.force or arguments.estimate):
        raise InputError(f"{output}: exists. Choose another name, or replace it with --force.")
    logs = read_logs(arguments.log)
    sessions = [session for log in logs for session in log.sessions]
    turns = plural(sum(len(session.messages) for session in sessions), "turn")
    _say(f"Read {turns} in {plural(len(sessions), 'session')}.")
    return logs


def _plant(arguments: argparse.Namespace) -> int:
    output: Path = arguments.output
    turns = TURNS if arguments.turns is None else arguments.turns
    if not 1 <= turns <= MOST_TURNS:
        raise InputError(f"--turns: give a number from 1 to {MOST_TURNS:,}.")
    name = re.sub(r"[^\w.-]+", "-", output.name.rpartition(".memeval")[0])[:60] or "log"
    logs, seed = _read(arguments), arguments.seed or 0
    write_atomic(output, planted(logs, name, turns=turns, seed=seed, language=arguments.language))
    _say(f"Planted {len(PLOTS)} scenarios in {output}. It holds text from your log.")
    _say(f"Next: pytest {shlex.quote(str(output))} --memeval-sut=bm25")
    return 0


def _label(arguments: argparse.Namespace, suite: str, layout: Layout) -> int:
    output: Path = arguments.output
    if arguments.sample is not None and arguments.sample < 1:
        raise InputError("--sample: give a number from 1 up.")
    # An estimate, like a replay, needs no key.
    _, settings = settings_of(arguments, labels={}, replay="only" if arguments.estimate else "auto")
    model = _model(settings, arguments.model)
    trace = output.absolute().with_name(f"{output.absolute().name}.trace.ndjson")
    logs = _read(arguments, trace)
    layout.check(logs, output)
    work = Labelling(logs, model, settings.labels.reviewer or model, arguments.sample)
    if not work.chosen:
        raise InputError(f"{arguments.log}: only an assistant or a tool speaks in this log.")
    _say(f"Labelling {work.chosen:,} of {plural(work.segments, 'segment')}.")
    with TemporaryDirectory(prefix="memeval-") as folder:
        remedy = "Raise the limit with --max-cost, or label less with --sample."
        _say(check_rows(settings, work.estimate(), Path(folder), remedy))
        if arguments.estimate:
            return 0
        _call(work, Models(settings.models, Path(folder), settings.max_cost))
    lines = (json.dumps(line, ensure_ascii=False) + "\n" for line in work.trace())
    write_atomic(trace, map(encodable, lines))
    _summarise(work, output.with_name(trace.name) if output.name else trace)
    if not (labelled := list(work.labelled())):
        raise StopRun("No anchor was kept, so nothing else was written.")
    layout.write(labelled, work.labels(), output)
    _say(f"Wrote {output}, model-labelled by {model.model}. It holds all of your log.")
    data = shlex.quote(f"--memeval-data={output}")
    _say(f"Next: pytest memeval --memeval-sut=bm25 --memeval-suite={suite} {data}")
    return 0


def _model(settings: Settings, name: str | None) -> ModelSettings:
    model = settings.labels.model or judge_model(settings.judge) or reader_model(settings.answer)
    if name and name.strip():
        # At the address of the table that it stands in for, which may be the user's own server.
        return (model or ModelSettings(model=name)).model_copy(update={"model": name.strip()})
    if model is None:
        raise InputError(
            "Labels need a model. Give --model NAME, or set [labels.model] in memeval.toml. "
            f"With no model, --output own{_SCENARIOS[0]} plants scenarios in the log."
        )
    return model


def _call(work: Labelling, models: Models) -> None:
    finished = count(1)

    def done() -> None:
        if sys.stderr.isatty():
            print(f"{next(finished):,} of {work.chosen:,}", end="\r", file=sys.stderr, flush=True)

    cached = " The replies so far are cached, and cost nothing again." if models.cache else ""
    try:
        work.run(models, done)
    except CostLimit:
        raise StopRun(
            f"The calls reached the cost limit, at {dollars(models.bill.spent())}. Nothing was "
            f"written. Run this again with a higher --max-cost.{cached}"
        ) from None
    except ModelError as error:
        raise StopRun(f"{error} Nothing was written. Run this again to go on.{cached}") from None


def _summarise(work: Labelling, trace: Path) -> None:
    for use in work.meter.rows():
        calls = f"{plural(use['calls'], 'call')}, {use['cache_hits']:,} from the cache"
        _say(f"The {use['role']} {use['model']}: {calls}, cost {dollars(use['cost'])}")
    found = [one for candidates in work.candidates for one in candidates]
    kept, proposed = sum(bool(one.anchor) for one in found), sum(bool(one.written) for one in found)
    _say(f"Kept {kept:,} of {plural(proposed, 'proposed anchor')}. The trace is {trace}.")
    dropped = [one.dropped for one in found if one.dropped]
    for reason, times in Counter(one.reason for one in dropped).most_common():
        _say(f"{times:>7,}  {reason}")
    if bad := [one for one in dropped if one.reason == BAD_REPLY]:
        _say(f"Another run asks again where the reply was bad. The first: {bad[0]}")


def _say(text: str) -> None:
    print(printable(text), flush=True)
