"""How a run ends: its causes, the method to add, and the next command."""

import shlex

import pytest

from pytest_memeval.play.capabilities import explain_missing
from pytest_memeval.report.render import markdown
from pytest_memeval.report.render.digest import digests, why_green
from pytest_memeval.report.render.remedies import is_of_scenarios
from pytest_memeval.report.render.terminal import scorecard
from pytest_memeval.suites.scenarios.scoring.diagnosis import CAUSES
from tests.report.runs import report_of, result, results


def failing(**counts):
    return [
        probe
        for cause, count in counts.items()
        for probe in results("F" * count, prefix=cause, cause=cause, reason=f"It is {cause}.")
    ]


def test_every_diagnosis_has_a_remedy():
    assert [cause for cause in CAUSES if not is_of_scenarios(cause)] == []


def test_a_lone_leak_comes_before_many_rankings():
    counts = {"outranked": 30, "unwanted": 9, "duplicated": 2, "wrong_time": 1, "stale_value": 3}
    report = report_of(failing(**counts, not_erased=1, leaked=1))
    [digest] = digests(report)
    assert [cause.title for cause in digest.main] == [
        *("1 leaked", "1 not erased", "3 stale value"),
        *("30 outranked", "9 unwanted"),
    ]
    assert [cause.title for cause in digest.others] == ["2 duplicated", "1 wrong time"]
    text = markdown.summary(report)
    assert text.index("It is leaked.") < text.index("30 outranked") < text.index("| axis |")


def test_a_suites_own_cause_is_as_serious_as_its_axis():
    mixed = result("F", cause="users_mixed", axis="privacy_scope")
    [digest] = digests(report_of([*failing(batch_cut=4, outranked=2), mixed]))
    assert [cause.code for cause in digest.main] == ["users_mixed", "outranked", "batch_cut"]


def test_only_the_engine_under_test_and_its_unexcused_failures_count():
    known = results("FF", prefix="known", cause="leaked", excuse="known failure")
    control = results("FFF", cause="missing", engine="none", arm="none")
    text = "\n".join(scorecard(report_of([*failing(stale_value=1), *known, *control])))
    assert "why 1 probe failed on mine\n1 stale value" in text and "missing" not in text
    assert "excused failures: 2 leaked" in text


@pytest.mark.parametrize(
    ("needs", "said"),
    [
        (
            {"forget": 2, "write as_of": 5, "write": 1, "forget scopes": 1},
            "Add the method forget(request) to unlock 2 of 9 skipped probes. "
            "It is also part of what 1 more needs.",
        ),
        (
            {"write as_of": 1},
            'Add "as_of" in `features` and the method write(fact) to unlock 1 of 1 skipped probe.',
        ),
    ],
)
def test_it_promises_only_the_probes_that_one_addition_unlocks(needs, said):
    skips = [
        probe
        for names, count in needs.items()
        for probe in results("U" * count, prefix=names, reason=explain_missing(names.split()))
    ]
    assert digests(report_of(skips))[0].unlock == said


def test_a_green_run_says_why_its_failures_do_not_count():
    known = results("FFP", excuse="known failure")
    waived = results("F", prefix="w", excuse="waived: by design")
    assert why_green(report_of([*known, *waived, *results("PF", suite="talks")])) == (
        "Each probe that did not pass has an excuse: known failure (2); waived (1). A benchmark's "
        "misses (1) are measurements. Only a gate fails on them, and this run has none."
    )
    assert why_green(report_of([*known, result("F", "new")])) is None


def next_commands(run):
    lines = run.result.outlines
    ending = lines[next(n for n, line in enumerate(lines) if line.startswith("Report: ")) :]
    return [line.strip() for line in ending if line.startswith("  pytest ")]


def test_the_next_commands_shrink_the_worst_failure_and_turn_the_run_green(scratch):
    shrink, accept = next_commands(scratch.pytest("notes"))
    assert scratch.paste(accept).ret == 0
    green = scratch.pytest("notes")
    assert green.passed() and not next_commands(green)
    scratch.paste(shrink).stdout.fnmatch_lines(["*Brindle*stale_value*", "Shrunk    From *"])


def test_a_run_without_its_baseline_is_played_again_without_it_and_is_not_accepted(scratch):
    scratch.pytest("notes", "--memeval-update")
    [command] = next_commands(scratch.pytest("notes", "--memeval-top-k=3", "--memeval-no-baseline"))
    assert command.count("--memeval-no-baseline") == 1
    again = scratch.paste(command.removesuffix(" --memeval-shrink"))
    again.assert_outcomes(failed=1)
    again.stdout.no_fnmatch_line("next: *")


def test_the_explorers_findings_are_told_once_and_lead_to_a_command(scratch):
    run = scratch.pytest("explore:smoke", "-k", "scripted-12 or agentic-3", engine="bm25")
    names = {group["name"] for group in run.report["findings"]}
    assert "probes failed on" not in run.text and "findings: stale_value.replaced (" in run.text
    assert scratch.memeval("report", "report.json")[0] == 0
    assert all(f"<strong>{name}<" in (scratch.path / "report.html").read_text() for name in names)
    scratch.paste(next_commands(run)[0]).stdout.fnmatch_lines(["finding stale_value.replaced: *"])


def test_errors_come_first_and_cannot_be_accepted(scratch, monkeypatch):
    monkeypatch.setenv("RAISES", "doctor")
    [command] = next_commands(scratch.pytest("notes"))
    scratch.paste(command).stdout.fnmatch_lines(["Errored: *is locked*", "*1 failed*"])


def test_a_path_of_this_machine_stays_out_of_the_report_and_the_command_works(
    scratch, tmp_path_factory
):
    folder = tmp_path_factory.mktemp("elsewhere")
    scratch.pytest("notes", f"--memeval-baselines={folder}", "--memeval-update", "-k", "doctor")
    run = scratch.pytest("notes", f"--memeval-baselines={folder}")
    assert not any(str(folder.parent) in option for option in run.report["run"]["options"])
    local = run.report["run"]["options"][-1]
    assert (scratch.path / local[1:]).read_text() == f"--memeval-baselines={folder}\n"
    again = scratch.paste(shlex.join(["pytest", "memeval", *run.report["run"]["options"]]))
    again.stdout.fnmatch_lines(["baseline mine.ambr *"])


def test_a_secret_in_an_inline_table_is_in_no_command(scratch):
    scratch.pytest("notes", '--memeval-set=engines.stdio={env={DB="hunter2"}}')
    written = [path for path in scratch.path.rglob("*") if path.suffix in (".json", ".txt")]
    assert written and not any("hunter2" in path.read_text() for path in written)
