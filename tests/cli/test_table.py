"""`memeval table`."""

import csv
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from pytest_memeval.cli.main import main
from pytest_memeval.report.envelope.storage import write_report
from pytest_memeval.report.statistics.comparability import mismatches, why_incomparable
from tests.report.runs import metric, report_of, results

HOSTILE = r'=1+1 <b>|a_b & 50% \input{x} "é"'
JUDGED = {"answer": {"mode": "harness"}, "judge": {"model": {"model": "a"}}}


def run_of(engine="mine", correction="PP PF FF PP", decay="PF PP", **more):
    probes = results(correction, engine=engine, track="agentic")
    probes += results(decay, "d", engine=engine, axis="decay", track="scripted")
    return report_of(probes, **more)


def benchmark(engine="mine", hash="#", **more):
    scores = {"turn.recall@10": 0.5}
    probes = results("PF PP", suite="talks", engine=engine, scores=scores, case_hash=hash)
    return report_of(probes, suite={"headline": "turn.recall@10"}, **more)


@pytest.fixture
def table(tmp_path, monkeypatch, capsys):
    """Writes each report under its keyword, and gives what the command prints or writes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def table(*options, to=None, status=0, **reports):
        for name, report in reports.items():
            write_report(report, tmp_path / f"{name}.json")
        paths = [f"{name}.json" for name in reports]
        assert main(["table", *paths, *options, *([f"-o{to}"] if to else [])]) == status
        printed = "".join(capsys.readouterr())
        return (tmp_path / to).read_text("utf-8-sig") if to and not status else printed

    return table


def rows(text):
    return {row["engine"]: row for row in csv.DictReader(text.splitlines())}


def test_figures_are_the_reports_own_and_differences_are_paired(table):
    a, b = run_of(), run_of("other", "PP PP PF UU")
    found = rows(table("--across=axes", "--against=mine", to="t.csv", a=a, b=b))

    for report, engine in ((a, "mine"), (b, "other")):
        for axis in ("correction", "decay"):
            want, name = metric(report, axis=axis), f"lifecycle pass_rate {axis}"
            got = [float(found[engine][f"{name}{end}"]) for end in ("", " low", " high", " n")]
            assert got == [want.value, *want.interval, want.n]
    other, name = found["other"], "lifecycle pass_rate correction"
    # 5 of 6 against 3 of the same 6, and not against 5 of 8.
    assert float(other[f"{name} difference from mine"]) == pytest.approx(2 / 6)
    assert other[f"{name} pairs"] == "6"
    assert "could be scored for only one" in other[f"{name} notes"]
    assert other["lifecycle pass_rate decay notes"] == ""
    assert other["lifecycle status"] == "preliminary"


def test_an_engine_has_one_row_for_its_suites_and_one_for_each_variant(table):
    tuned = benchmark(settings={"engines": {"mine": {"k1": 2}}})
    assert list(rows(table(to="t.csv", a=run_of(), b=benchmark()))) == ["mine"]
    assert list(rows(table(to="t.csv", a=run_of(), c=tuned))) == ["mine (a)", "mine (c)"]
    assert list(rows(table("k=2=c.json", "k=2=a.json", "b.json", to="t.csv"))) == ["k=2", "mine"]


def test_the_terminal_shows_a_slice_and_what_was_left_out(table):
    text = table("--where=track=agentic", a=run_of(), b=run_of("other", "PP PF FF EE"))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    assert lines[0] == "lifecycle, track agentic (95% intervals in brackets)"
    assert lines[2].startswith("mine 0.625 (") and lines[2].endswith("n=8")
    assert lines[3].startswith("other 0.500 (") and lines[3].endswith("n=6 [1,2]")
    assert "[2]: Probes that errored are left out." in lines
    across = table("a.json", "b.json", "--transpose", "--brief")
    assert across.splitlines()[1].split() == ["mine", "other"]
    assert "Status and cost" in text and "Status and cost" not in across


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda: run_of(suite={"top_k": 9}), "top_k was 5 and is now 9"),
        (lambda: run_of(suite={"budget": 50}), "budget was 400 and is now 50"),
        (lambda: run_of(settings={"seed": 3}), "seed was 0 and is now 3"),
        (lambda: run_of(models=JUDGED), "judge was not set"),
        (lambda: run_of(decay=""), "other probes were asked (12 and 8, with 8 in common)"),
        (lambda: run_of().model_copy(update={"schema_version": 1}), "by different rules"),
    ],
)
def test_what_is_not_comparable_is_marked_with_the_reason(table, other, reason):
    assert reason in next(mismatches(run_of(), other()))
    assert (
        reason
        in rows(table(to="t.csv", a=run_of(), b=other()))["mine (b)"]["lifecycle pass_rate notes"]
    )


def test_only_what_bears_on_a_figure_counts():
    assert not why_incomparable(
        run_of(), run_of(decay=""), "lifecycle", where={"axis": "correction"}
    )
    assert not why_incomparable(
        benchmark(), benchmark(models=JUDGED), "talks", metric="turn.recall@10"
    )
    assert why_incomparable(benchmark(), benchmark(hash="new"), "talks") == [
        "the data differs for 4 probes"
    ]


def test_text_stays_text_in_every_format(table):
    reports = {"a": run_of(HOSTILE), "b": run_of("\x1b[2J*x", suite={"top_k": 9})}

    assert "\x1b" not in table(**reports)
    assert list(rows(table(to="t.csv", **reports))) == [f"'{HOSTILE}", r"\x1b[2J*x"]
    tokens = MarkdownIt("commonmark").enable("table").parse(table(to="t.md", **reports))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert [HOSTILE] in [[child.content for child in cell] for cell in cells]
    chart = ElementTree.fromstring(table(to="t.SVG", **reports))
    assert HOSTILE in [text.text for text in chart.findall("{*}text")]
    assert [dot.get("fill") == "white" for dot in chart.findall("{*}circle")] == [False, True]
    assert (
        r"=1+1 \textless{}b\textgreater{}\textbar{}a\_b \& 50\% \textbackslash{}input\{x\}"
    ) in table(to="t.tex", **reports)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--against=mien", "Did you mean 'mine'?"),
        ("--suite=locomo", "no suite 'locomo'"),
        ("--metric=passrate", "Did you mean 'pass_rate'?"),
        ("--across=axs", "no dimension 'axs'"),
        ("--where=track", "as in track=agentic"),
        ("--where=track=agent", "Did you mean 'agentic'?"),
        ("--output=t.xlsx", "Use one of .md"),
    ],
)
def test_mistakes_get_a_remedy(table, option, message):
    assert message in table(option, status=4, a=run_of())
