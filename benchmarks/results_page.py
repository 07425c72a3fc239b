"""The figures that are kept from each report, and the tables that docs/results.md makes of them."""

import re
from collections import Counter

from pytest_memeval.cases.axes import AXES
from pytest_memeval.text import plural

LOCOMO_METRICS = ["turn.recall@10", "turn.recall@1", "turn.ndcg_any@10", "session.recall@5"]


def figures_of(report):
    """All that the page needs from the report of one engine on one suite."""
    [suite], [engine] = report.suites, report.engines
    figures = {
        "suite": {
            key: getattr(suite, key) for key in ("version", "hash", "probes", "top_k", "budget")
        },
        "engine": {key: engine.metadata.get(key) for key in ("version", "mode")},
    }
    if suite.kind == "lifecycle":
        tally = Counter((p.track, p.axis, p.outcome) for p in report.probes)
        outcomes = ("passed", "failed", "errored", "unsupported")
        figures["outcomes"] = {
            f"{track} {axis}": {outcome: tally[track, axis, outcome] for outcome in outcomes}
            for track, axis, _ in sorted(tally)
        }
        return figures
    whole = {metric.name: metric for metric in report.metrics if not metric.slice}
    by_type = {
        metric.slice[suite.stratum]: metric.value
        for metric in report.metrics
        if metric.name == suite.headline and list(metric.slice) == [suite.stratum]
    }
    return figures | {
        "n": whole[suite.headline].n,
        "interval": whole[suite.headline].interval,
        "metrics": {name: whole[name].value for name in LOCOMO_METRICS},
        "by_type": by_type,
    }


def rewritten(page, figures):
    """`page`, with new text between each <!-- NAME --> and the next <!-- end -->."""
    parts = {
        "engines": _engines(figures),
        "lifecycle": _lifecycle(figures["lifecycle"]),
        "locomo": _locomo(figures["locomo"]),
    }
    return re.sub(
        rf"<!-- ({'|'.join(parts)}) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n{parts[found[1]]}\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


def _engines(figures):
    rows = []
    for name in figures["locomo"]:
        engine = _shared([runs[name]["engine"] for runs in figures.values()], f"The runs of {name}")
        if engine["version"]:
            rows.append([f"`{name}`", engine["version"], engine["mode"] or ""])
    return _table(["Engine", "Version", "Mode, as its report names it"], rows)


def _lifecycle(runs):
    suite = _shared([run["suite"] for run in runs.values()], "The lifecycle runs")
    parts = [
        f"Preliminary. Suite version {suite['version']}, hash `{suite['hash']}`: "
        f"{suite['probes']:,} probes, split `dev`, seed 0, one run."
    ]
    for track in ("scripted", "agentic"):
        rows = []
        for axis in AXES:
            cells = [run["outcomes"].get(f"{track} {axis}") for run in runs.values()]
            if cells[0]:
                rows.append([f"`{axis}`", str(sum(cells[0].values())), *map(_share, cells)])
        parts.append(_table([f"{track.title()} track", "Probes", *runs], rows, numbers=True))
    return "\n\n".join(parts)


def _share(outcomes):
    scored = outcomes["passed"] + outcomes["failed"]
    errors = f", {plural(outcomes['errored'], 'error')}" if outcomes["errored"] else ""
    return (f"{outcomes['passed']}/{scored}" if scored else "–") + errors


def _locomo(runs):
    suite = _shared([run["suite"] | {"n": run["n"]} for run in runs.values()], "The LoCoMo runs")
    overall, by_type = [], []
    for name, run in runs.items():
        first, *rest = (f"{value:.3f}" for value in run["metrics"].values())
        overall.append([name, first, "{:.3f} to {:.3f}".format(*run["interval"]), *rest])
        by_type.append([name, *(f"{value:.3f}" for value in run["by_type"].values())])
    headline, *others = (f"`{name}`" for name in LOCOMO_METRICS)
    types = [name.partition("-")[2] for name in next(iter(runs.values()))["by_type"]]
    return "\n\n".join(
        [
            f"Preliminary. Hash `{suite['hash']}`: {suite['n']:,} of {suite['probes']:,} questions "
            f"have evidence to score against. Top-k {suite['top_k']}, no budget, one run.",
            _table(["Engine", headline, "95% interval", *others], overall, numbers=True),
            _table([f"{headline} by type", *types], by_type, numbers=True),
        ]
    )


def _shared(values, whose):
    if other := next((value for value in values if value != values[0]), None):
        raise ValueError(f"{whose} differ: {values[0]} and {other}. Measure the older ones again.")
    return values[0]


def _table(head, rows, numbers=False):
    rule = "|---" + ("|--:" if numbers else "|---") * (len(head) - 1) + "|"
    first, *rest = (f"| {' | '.join(row)} |" for row in [head, *rows])
    return "\n".join([first, rule, *rest])
