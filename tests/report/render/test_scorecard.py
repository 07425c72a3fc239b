"""The scorecard in the terminal, and the same in Markdown."""

import re

import pytest
from markdown_it import MarkdownIt

from pytest_memeval.cases.axes import AXES
from pytest_memeval.report.render import markdown
from pytest_memeval.report.render.blocks import Grid, share
from pytest_memeval.report.render.terminal import render, scorecard
from tests.report.runs import report_of, result, results

HOSTILE = (
    "a|b `c` *d* _e_ [f](g) <img src=x onerror=alert(1)> &amp; ~~h~~ $i$ \\ @team #12 "
    "https://example.com \x1b[31m\n# heading"
)


def timeless(lines):
    text = "\n".join(lines)
    return re.sub(r"(?m)(latency in ms, p50/p95:).*", r"\1 ...", text)


def test_the_scorecard_of_scenarios(scratch, installed, snapshot):
    scratch.pytest("notes", "--snapshot-update")
    options = ["--memeval-against=none", "--memeval-fail-under=correction=0.9"]
    run = scratch.pytest("notes", *options, "--memeval-markdown=out/summary.md")
    assert timeless(run.scorecard) == snapshot(name="terminal")
    written = (scratch.path / "out/summary.md").read_text(encoding="utf-8")
    assert timeless(written.splitlines()) == snapshot(name="markdown")


def test_the_scorecard_of_a_benchmark(scratch, installed, monkeypatch, snapshot):
    monkeypatch.setenv("MISSES", "topic_1")
    run = scratch.pytest("talks", "--memeval-against=none", "--memeval-top-k=5", "--memeval-runs=2")
    assert timeless(run.scorecard) == snapshot


def test_the_built_in_suite_with_three_controls_fits_80_columns(scratch):
    controls = "--memeval-against=bm25,none,full_context"
    run = scratch.pytest("lifecycle:smoke", controls, "--tb=no")
    assert max(map(len, run.scorecard)) <= 80
    named = {line.split()[0] for line in run.scorecard if line}
    assert {probe["axis"] for probe in run.report["probes"]} <= named


def test_full_context_is_said_to_be_unranked(scratch):
    assert "unranked_control" in scratch.pytest("talks", "--memeval-against=full_context").warnings


def test_a_run_of_skips_says_that_nothing_was_scored(scratch):
    run = scratch.pytest("notes", "-m", "forgetting")
    assert run.passed() and run.scorecard[-1] == "verdict: passed, but no probe was scored"


def test_long_names_and_every_column_fit_80_columns():
    name = "an_engine_with_a_name_that_goes_on_" * 4
    probes = []
    for axis in AXES:
        probes += results("PFEU PPF", prefix=axis, axis=axis, engine=name, cause="stale_value")
        for control in ("bm25", "none", "full_context", name + "x"):
            probes += results("PFFF FFF", prefix=axis, axis=axis, engine=control, arm=control)
    lines = scorecard(report_of(probes, baseline={(name, probes[0].id): "passed"}))
    assert max(map(len, lines)) <= 80
    header = " ".join(line for line in lines if line.startswith("axis")).split()
    assert {"pass", "fail", "error", "skip", "baseline", "bm25", "full_context"} <= set(header)


def test_columns_that_do_not_fit_go_on_below():
    grid = Grid(
        ["name", "a" * 16, "b" * 16, "c" * 16], [["x", "1", "2", "3"], ["y", "4", "5", "-"]]
    )
    assert [line.split() for line in render([grid], 40)] == [
        ["name", "a" * 16, "b" * 16],
        ["x", "1", "2"],
        ["y", "4", "5"],
        [],
        ["name", "c" * 16],
        ["x", "3"],
    ]


@pytest.mark.parametrize(
    ("value", "shown"), [(0.9999, "0.999"), (0.0001, "0.001"), (1, "1.000"), (None, "-")]
)
def test_rounding_never_makes_a_score_perfect_or_zero(value, shown):
    assert share(value) == shown


def hostile_report():
    fields = {"suite": "talks", "engine": HOSTILE, "tags": {"kind": HOSTILE}}
    probes = [result("F", warnings={"code": HOSTILE}, cause=HOSTILE, **fields)]
    return report_of(probes, suite={"stratum": "kind"})


def test_text_cannot_steer_the_terminal():
    assert all(line.isprintable() for line in scorecard(hostile_report()))


def test_text_stays_text_in_markdown():
    source = markdown.summary(hostile_report())
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(source)
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} == {"text", "strong_open", "strong_close"}
    assert [token.type for token in tokens].count("heading_open") == 3
    texts = [child.content for child in inline]
    assert not any(live in "".join(texts) for live in ("@team", "#12", "://"))
    expected = " ".join(HOSTILE.replace("\x1b", "\\x1b").split())
    assert expected in [text.replace("\u200b", "") for text in texts]
