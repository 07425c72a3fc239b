"""The whole path against a real llama-server, and with older openai clients."""

import subprocess

import pytest

from tests.adapters.engines.servers import answers, free_port, running

KEY = "plum-9f27c1d04b6e"


@pytest.fixture
def llama(engine_environment, tmp_path):
    environment, port = engine_environment("llama"), free_port()
    command = [environment / "cpp/bin/llama-server", "-m", environment / "model.gguf"]
    command += ["--offline", "--host", "127.0.0.1", "--port", port, "--api-key", KEY]
    command += ["--threads", 1, "--parallel", 1, "--ctx-size", 1024]
    url = f"http://127.0.0.1:{port}"
    with running(command, tmp_path / "llama.log", lambda: answers(f"{url}/health")):
        yield {"provider": "llama.cpp", "model": "smol", "base_url": f"{url}/v1", "api_key": KEY}


@pytest.mark.heavy
def test_llama_server(project, llama):
    """A model this small proves the wiring. It is made to keep to a form, and not to be right."""
    project.data(cases=1, questions=2)
    brief = {"extra_body": {"grammar": "root ::= [a-zA-Z] [a-zA-Z0-9 ]{0,40}"}}
    verdict = {"extra_body": {"grammar": 'root ::= "CORRECT" | "INCORRECT"'}}
    project.settings["answer"] |= {"model": llama | brief, "controls": ["no_context"]}
    project.settings["judge"]["model"] = llama | verdict
    project.settings["models"] = {"prices": {"smol": {"input": 1, "output": 1}}, "concurrency": 2}
    assert project.pytest().ret == 0
    first = project.report()
    assert first.metric("answer.accuracy")[1] == first.metric("answer.f1", "no_context")[1] == 2
    calls, read, written, cost = first.use("calls", "input_tokens", "output_tokens", "cost")[
        "sut", "reader"
    ]
    assert (calls, cost) == (2, pytest.approx((read + written) / 1e6))
    assert 300 < read < 900

    project.pytest()
    assert project.report()["probes"] == first["probes"]
    assert set(project.report().use("calls").values()) == {(0,)}

    def error(*settings):
        options = [f"--set=judge.model.{setting}" for setting in settings]
        done = project.memeval("rescore", "out.json", "--keep-answers", "--report=e.json", *options)
        assert done.code == 1
        return project.report("e.json").probes()["0x0"]["reason"]

    assert "cut off" in error("max_output_tokens=1")
    assert "HTTP 401" in error("max_output_tokens=9", "api_key=not-the-key")
    (project.path / "long.txt").write_text("word " * 2000 + "{response}")
    project.settings["judge"]["prompts"] = {"general": "long.txt"}
    assert "HTTP 400" in error()
    assert project.server.requests == []


@pytest.mark.engine
@pytest.mark.parametrize("major", [1, 2])
def test_an_older_openai_client(major, engine_environment, pytestconfig):
    python = engine_environment(f"openai{major}") / "bin" / "python"
    version = subprocess.check_output([python, "-c", "import openai; print(openai.__version__)"])
    assert version.startswith(b"%d." % major)
    tests = [
        "tests/models/test_client.py",
        "tests/cli/test_model_commands.py::test_no_key_reaches_a_file_or_the_screen",
        "tests/run/test_answering.py::test_faults_are_errors_and_never_scores",
    ]
    done = subprocess.run(
        [python, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests],
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-4000:]
