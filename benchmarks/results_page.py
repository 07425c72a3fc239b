"""The tables of docs/results.md, as `memeval table` makes them."""

import re
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_memeval.cli.main import main
from pytest_memeval.report.envelope.storage import load_figures
from pytest_memeval.report.render.markdown import escape


def _metrics(*names):
    return " ".join(f"--metric={name}" for name in names)


# Suite -> the options of each of its tables.
TABLES = {
    "lifecycle": [
        "--across=axes --where=track=scripted --transpose --brief",
        "--across=axes --where=track=agentic --transpose",
    ],
    "locomo": [
        "--across=types --brief",
        _metrics("turn.recall@10", "turn.recall@1", "turn.ndcg_any@10", "session.recall@5"),
    ],
    "memora": [
        "--across=types --brief",
        _metrics("session.recall@10", "session.current_first@10", "session.stale_first@10"),
    ],
    "memoryagentbench": [
        "--across=types --brief",
        _metrics("turn.recall@10", "turn.current_first@10", "turn.stale_first@10"),
    ],
}


def rewritten(page, reports):
    """`page`, with new text between each <!-- NAME --> and the next <!-- end -->.

    `reports` is suite -> engine -> the path of its report. Other suites keep their text.
    """
    parts = {suite: _section(suite, paths) for suite, paths in reports.items()}
    if "lifecycle" in reports:
        parts["engines"] = _engines(reports["lifecycle"])
    return filled(page, parts)


def filled(page, parts):
    return re.sub(
        r"<!-- (\w+) -->\n(.*?)\n?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n{parts.get(found[1], found[2])}\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


def _engines(paths):
    lines = ["| Engine | Version | Mode, as its report names it |", "|---|---|---|"]
    for name, path in paths.items():
        [engine] = load_figures(path).engines
        if version := engine.metadata.get("version"):
            mode = engine.metadata.get("mode") or ""
            lines.append(f"| `{name}` | {escape(str(version))} | {escape(str(mode))} |")
    return "\n".join(lines)


def _section(suite, paths):
    [info] = load_figures(next(iter(paths.values()))).suites
    budget = f"budget {info.budget}" if info.budget else "no budget"
    size = f"{info.probes:,} probes, top-k {info.top_k}, {budget}"
    start = f"Tier `{info.tier}`, hash `{info.hash}`: {size}."
    if "none" in paths:
        # Its zeros are no sample, so an interval around them would mean nothing.
        start += " `none` returns nothing, and scores 0 by construction."
        paths = {engine: path for engine, path in paths.items() if engine != "none"}
    if info.kind == "benchmark":
        paths, note = _measurements(paths)
        start += note
    rows = [f"{engine}={path}" for engine, path in paths.items()]
    return "\n\n".join([start, *(_table(*rows, *options.split()) for options in TABLES[suite])])


def _measurements(paths):
    """One row for each distinct result, and what to say of the engines that have none."""
    alike = {}
    for engine, path in paths.items():
        figures = tuple((m.name, m.value) for m in load_figures(path).metrics if not m.slice)
        rounded = tuple((name, value and round(value, 3)) for name, value in figures)
        alike.setdefault(rounded, []).append(engine)
    note = ""
    for first, *others in alike.values():
        if others:
            names = ", ".join(f"`{name}`" for name in others)
            note += f" The row `{first}` also stands for {names}: every figure agrees."
    return {first: paths[first] for first, *_ in alike.values()}, note


def _table(*arguments):
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        output = Path(folder) / "table.md"
        if status := main(["table", *arguments, f"--output={output}"]):
            raise SystemExit(status)
        return output.read_text("utf-8").strip()
