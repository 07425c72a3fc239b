"""The columns of a table, as the user asks for them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.report.envelope.grouping import axis_order, grouped, natural_order
from pytest_memeval.report.render.overview import is_main
from pytest_memeval.report.statistics.comparability import Where, labels_of, within
from pytest_memeval.report.statistics.metrics import ANSWER_ACCURACY, ANSWER_PREFIX, PASS_RATE
from pytest_memeval.report.table.rows import Played, Row

# What may go across, besides a tag. `types` is each benchmark's own tag for its questions.
ACROSS = ("suites", "metrics", "axes", "tracks", "types")
_DIMENSIONS = {"axes": "axis", "tracks": "track"}
_SINGULARS = {"suite": "suites", "metric": "metrics", "type": "types"}
# A tag may give every question a value of its own.
MOST_COLUMNS = 200


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Empty means all suites, and their usual metrics."""

    across: str = "suites"
    suites: Sequence[str] = ()
    metrics: Sequence[str] = ()
    where: Where = field(default_factory=dict)
    # The name of the row from which differences are taken.
    against: str | None = None


@dataclass(frozen=True)
class Column:
    suite: str
    metric: str
    where: Where
    # The value of the dimension that goes across, if one does.
    part: str = ""

    @property
    def title(self) -> str:
        return " ".join(filter(None, [self.suite, self.metric, self.part]))


def columns_of(rows: Sequence[Row], choice: Choice) -> list[Column]:
    suites = grouped((one for row in rows for one in row.played.values()), lambda p: p.suite.name)
    _require("suite", choice.suites, suites)
    suites = {name: suites[name] for name in choice.suites or suites}
    every = [one for played in suites.values() for one in played]
    _require("metric", choice.metrics, {name for one in every for name in one.metrics})
    across = _SINGULARS.get(choice.across, choice.across)
    labels = {pair for one in every for r in one.results for pair in labels_of(r).items()}
    dimensions = {dimension for dimension, _ in labels}
    _require("tag", choice.where, dimensions)
    for dimension, value in choice.where.items():
        _require(dimension, [value], {v for d, v in labels if d == dimension})
    _require("dimension", [across], {*ACROSS, *dimensions})
    columns = [
        Column(suite, metric, {**choice.where, **part}, *part.values())
        for suite, played in suites.items()
        for metric in _metrics(played, choice.metrics, across)
        for part in _parts(played, across, choice.where)
    ]
    if not 0 < len(columns) <= MOST_COLUMNS:
        raise InputError(
            f"That table would have {len(columns):,} columns, and may have 1 to {MOST_COLUMNS}. "
            "Change --across, --suite, --metric or --where."
        )
    return columns


def _require(noun: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"The reports have no {noun} {name!r}. {suggest(name, known)}")


def _metrics(played: Sequence[Played], chosen: Sequence[str], across: str) -> list[str]:
    have = dict.fromkeys(name for one in played for name in one.metrics)
    if chosen:
        return [name for name in dict.fromkeys(chosen) if name in have]
    headlines = dict.fromkeys(name for one in played for name in _headlines(one))
    if across == "suites":
        return list(headlines)
    if across != "metrics":
        return list(headlines)[:1]
    main = (
        name
        for one in played
        for name, row in one.metrics.items()
        if row.value is not None and is_main(name, one.suite)
    )
    return list(dict.fromkeys([*headlines, *main]))


def _headlines(played: Played) -> Iterator[str]:
    """Where questions were answered, that comes first, and the benchmark's own scores last."""
    if played.suite.deciding_metric != played.suite.headline:
        yield ANSWER_ACCURACY if ANSWER_ACCURACY in played.metrics else PASS_RATE
    yield played.suite.headline
    for name, row in played.metrics.items():
        if name.startswith(ANSWER_PREFIX) and row.protocol != "ours":
            yield name


def _parts(played: Sequence[Played], across: str, where: Where) -> list[dict[str, str]]:
    results = within((result for one in played for result in one.results), where)
    if across in ("suites", "metrics"):
        return [{}] if results else []
    by_type = played[0].suite.stratum or "axis"
    dimension = by_type if across == "types" else _DIMENSIONS.get(across, across)
    values = {value for result in results if (value := labels_of(result).get(dimension))}
    order = sorted(
        sorted(values, key=natural_order),
        key=lambda value: axis_order(value)[0] if dimension == "axis" else 0,
    )
    return [{dimension: value} for value in order]
