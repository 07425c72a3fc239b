"""No value of a variable, or of a table of variables, reaches anything that we write."""

import json
import sys

import pytest

from pytest_memeval import redact
from tests.plugin.gated import memeval
from tests.plugin.repo import flat

SETTINGS = """
[engines.stdio.env]
DB_PASS = "s3cr3t"
NEO4J_AUTH = "neo4j/${GRAPH}"
GITHUB_PAT = "ghp_0123456789"
HF_TOKEN_READ = "${UNSET:-hf_0123456789}"
ANY_NAME = "swordfish"

[engines.stdio.config]
accessToken = "t0k3n"
dsn = ["db://${PIN}/x"]
mode = "hybrid"

[engines.http]
api_key = "${UNSET:-idle-default}"
"""
SECRETS = ["s3cr3t", "gr4ph-0123", "ghp_0123456789", "hf_0123456789", "swordfish", "t0k3n", "p1n"]
ENGINE = """
import os
from notebook import Notebook

class Telling(Notebook):
    def metadata(self):
        env = {"DB_PASS": os.environ["DB_PASS"]}
        dsn = "db://%s/x" % os.environ["PIN"]
        return {"env": env, "graph": os.environ["NEO4J_AUTH"], "dsn": dsn}

    def raises(self):
        names = ("GITHUB_PAT", "HF_TOKEN_READ", "ANY_NAME")
        raise RuntimeError([os.environ[name] for name in names])
"""
SERVE = "import sys\nfrom pytest_memeval.cli.main import main\nmain(['serve', sys.argv[1]])\n"


@pytest.fixture(autouse=True)
def _nothing_remembered(monkeypatch):
    monkeypatch.setattr(redact, "_known", set())
    monkeypatch.setattr(redact, "_private", {})
    monkeypatch.setattr(redact, "_templates", {})


@pytest.fixture
def run(repo, monkeypatch):
    repo.write("memeval.toml", SETTINGS)
    repo.write("telling.py", ENGINE)
    for name, value in {"GRAPH": "gr4ph-0123", "PIN": "p1n", "FAULT": "raises"}.items():
        monkeypatch.setenv(name, value)
    sut = f"--memeval-sut=stdio:{sys.executable} -m pytest_memeval serve telling.py:Telling"
    return lambda *more: repo.run("memeval", sut, "--memeval-suite=tiny", *more)


def test_no_file_and_no_output_has_them(repo, run):
    extra = "--memeval-set=engines.stdio.env.MORE=0pt10n"
    result = run(
        "--memeval-markdown=out/s.md", "--memeval-report=out/r.json", "--junitxml=out/j.xml", extra
    )
    result.assert_outcomes(passed=2, failed=3, skipped=1)
    assert memeval("report", "out/r.json", "--output", "out/page.html") == 0
    files = [path for folder in ("out", ".memeval") for path in (repo.path / folder).rglob("*.*")]
    written = flat(result) + "".join(path.read_text() for path in files if path.is_file())
    assert [secret for secret in [*SECRETS, "0pt10n", "idle-default"] if secret in written] == []
    stdio = json.loads((repo.path / "out/r.json").read_text())["run"]["settings"]["engines"][
        "stdio"
    ]
    assert stdio["env"]["NEO4J_AUTH"] == "[redacted]${GRAPH}"
    assert stdio["config"] == {
        "accessToken": "[redacted]",
        "dsn": ["db://${PIN}/x"],
        "mode": "hybrid",
    }


@pytest.mark.slow
def test_a_change_to_a_hidden_value_still_keeps_a_run_from_being_resumed(run, monkeypatch):
    run("-k", "dentist")
    monkeypatch.setenv("PIN", "0th3r")
    refused = run("--memeval-resume")
    assert (refused.ret, "settings_hash" in flat(refused), "0th3r" in flat(refused)) == (
        4,
        True,
        False,
    )
    monkeypatch.setenv("PIN", "p1n")
    assert "resuming" in flat(run("--memeval-resume", "-k", "dentist"))


def test_the_reason_for_a_skip(repo):
    skip = 'pytest.skip("postgres://ana:hunter2@db/x is down")'
    repo.write_fixture(more=f"@pytest.fixture\ndef down(): {skip}")
    repo.run("memeval", "--memeval-sut=down", "--memeval-suite=tiny")
    assert "[redacted]@db/x is down" in repo.report()["probes"][0]["reason"]
    assert not [file for file in repo.path.glob(".memeval/*/*") if "hunter2" in file.read_text()]


@pytest.mark.parametrize(
    "setting",
    ['engines.http.headers = {X-Who = "sh0rt"}', 'engines.stdio.config.all=[{token = "sh0rt"}]'],
)
def test_a_setting_on_the_command_line_however_it_is_spelt(repo, setting):
    result = repo.tiny("-k", "employer", f"--memeval-set={setting}")
    assert "sh0rt" not in flat(result) + json.dumps(repo.report())


def test_a_gates_advice_does_not_publish_the_engines_command(repo, monkeypatch):
    repo.write("serve.py", SERVE)
    sut = f"--memeval-sut=stdio:{sys.executable} serve.py notebook.py:Notebook fast -p hunter2"
    options = ["memeval", sut, "--memeval-suite=tiny", "-k", "dentist"]
    repo.run(*options, "--memeval-update")
    monkeypatch.setenv("FAULT", "forgets")
    repo.run(*options)
    assert "--memeval-update" in repo.report()["gates"][0]["advice"]
    assert "hunter2" not in json.dumps(repo.report())
