"""A report's commands, pasted into the project that made it."""

import pytest

from pytest_memeval.report.envelope.storage import load_report
from pytest_memeval.report.render.commands import Commands
from tests.report.runs import report_of, result

OWN_TEST = """
import pytest

@pytest.mark.parametrize("mail", ["a@b c"])
def test_mail(memeval, mail):
    memeval.tell("My pet is Brindle.")
    memeval.ask("Which town?").expect("Brindle")
"""
OWN_SCENARIO = """
id: pet
steps:
  - {say: My pet is Brindle., at: 2024-01-01}
  - {ask: "Which town?", expect: {probe: kept, present: Brindle}}
"""


def failure(report, **fields):
    found = (p for p in report.probes if fields.items() <= vars(p).items())
    return next(probe for probe in found if probe.outcome == "failed")


def replayed(scratch, command):
    """The one probe that `command` plays, and what was printed."""
    printed = scratch.paste(f"{command} --memeval-report={scratch.path / 'again.json'}").stdout
    [probe] = load_report(scratch.path / "again.json").probes
    return (probe.id, probe.engine, probe.seed, probe.outcome), printed


def test_each_kind_of_probe_from_a_subfolder_with_two_engines_and_runs(scratch, monkeypatch):
    scratch.pytester.makeini("[pytest]")
    own = scratch.pytester.mkdir("own tests")
    (own / "test_mail.py").write_text(OWN_TEST)
    (own / "pet.memeval.yml").write_text(OWN_SCENARIO)
    monkeypatch.chdir(own)
    options = ["--memeval-sut=other", "--memeval-runs=2", "--memeval-against=none"]
    scratch.pytest("notes", "memeval::notes::hometown", ".", *options, "--memeval-seed=3")
    report = load_report(own / "report.json")
    commands = Commands(report)
    assert list(commands.caveats()) == ["Run these in the project's folder own tests."]
    for suite in ("notes", "scenarios", "tests"):
        probe = failure(report, suite=suite, engine="other", run=2)
        played, printed = replayed(scratch, commands.shrink(probe))
        assert played == (probe.id, "other", 4, "failed")
        printed.fnmatch_lines(["*Shrunk    From *"])
    control = failure(report, suite="notes", engine="none", run=2)
    assert replayed(scratch, commands.rerun(control))[0] == (control.id, "none", 4, "failed")


def test_a_waived_failure_is_explained_and_shrunk(scratch):
    (scratch.path / "memeval.toml").write_text('[[waive]]\nmatch = "hometown"\nreason = "words"')
    report = load_report(scratch.pytest("notes", "-k", "hometown").path)
    [probe] = report.probes
    assert probe.excuse == "waived: words"
    scratch.paste(Commands(report).rerun(probe)).assert_outcomes(failed=1)
    scratch.paste(Commands(report).shrink(probe)).stdout.fnmatch_lines(["Shrunk    From *"])


def test_a_report_without_options_or_node_ids_gets_them_inferred(scratch):
    report = load_report(scratch.pytest("talks", "--memeval-top-k=3", "-k", "talk0").path)
    probe = report.probes[0]
    report.run.options = probe.node_id = None
    command = Commands(report).rerun(probe)
    assert "--memeval-top-k=3" in command and "inferred" in next(Commands(report).caveats())
    assert replayed(scratch, command)[0] == (probe.id, "mine", 0, "passed")


@pytest.mark.parametrize(
    "probe",
    [
        result("P"),
        result("F", suite="talks", cause="not_retrieved"),
        result("F", cause="batch_cut"),
    ],
    ids=["a pass", "a benchmark", "conformance"],
)
def test_what_cannot_be_shrunk_has_no_command_for_it(probe):
    commands = Commands(report_of([probe]))
    assert commands.rerun(probe) and commands.shrink(probe) is None
