"""A child that misbehaves costs one case, gets a clear error, and is never left behind."""

import json
import sys

import pytest

from pytest_memeval import InputError
from pytest_memeval.adapters.opening import open_engine
from pytest_memeval.errors import EngineError
from tests.adapters.wire.support import (
    assert_all_end,
    b2_engine,
    conformance,
    event,
    query,
    read_lines,
    stdio,
    with_outcome,
)

FAULTS = {
    "noise": "not JSON: `Loading model...`. stdout is for replies, one per line: log to stderr",
    "json_log": r'no reply.*`\{"level": 30.*log to stderr',
    "latin1": "not UTF-8",
    "deep": "nested too deeply",
    "huge": "larger than the limit of 64 MiB",
    "exit": r"exited with status 1 before it replied to `query`.\nIts stderr ends:\n  out of \\x1b",
    "killed": "killed by SIGKILL",
    "orphan": "exited with status 5",
    "flood_and_exit": r"(?s)status 3.*\n  19999 x",
    "wrong_op": '`op` is not "query_result"',
    "wrong_id": "another `query_id`",
    "no_evidence": "`evidence` is missing or null, where it must be a list",
    "no_text": r"`evidence\[0\]` has no `content`",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_explained_and_the_next_case_gets_a_new_child(tmp_path, fault):
    with open_engine(b2_engine(tmp_path, fault, "query")) as adapter:
        adapter.ingest([event("old")])
        with pytest.raises(EngineError, match=FAULTS[fault]) as raised:
            adapter.query(query("old"))
        assert len(str(raised.value)) < 3000
        assert_all_end(read_lines(tmp_path / "pids"))
        adapter.reset()
        adapter.ingest([event("new")])
        assert [item.text for item in adapter.query(query("new"))] == ["new"]
    assert_all_end(read_lines(tmp_path / "pids"))


@pytest.mark.parametrize("fault", ["flood", "blank"])
def test_a_flood_on_stderr_or_a_blank_line_is_no_fault(tmp_path, fault):
    with open_engine(b2_engine(tmp_path, fault, "ingest")) as adapter:
        adapter.ingest([event("one")])
        assert len(adapter.query(query("one"))) == 1


def test_a_failure_that_the_child_reports_keeps_the_child(tmp_path):
    with open_engine(b2_engine(tmp_path, "fails", "query")) as adapter:
        with pytest.raises(EngineError, match=r"failed at `query` \(operation_failed: disk full\)"):
            adapter.query(query("one"))
        adapter.reset()
    assert len(read_lines(tmp_path / "pids")) == 1


def test_a_hang_costs_one_case(tmp_path):
    results = conformance(b2_engine(tmp_path, "hang", "memory_write"), timeout=3)
    assert {name.split("::")[0] for name in with_outcome(results, "errored")} == {"facts"}
    assert "did not reply to `memory_write` within 3 s" in results["facts::come_back"].reason
    assert results["restart::keeps_data"].outcome == "passed"
    assert_all_end(read_lines(tmp_path / "pids"))


@pytest.mark.slow
def test_a_child_that_ignores_shutdown_is_killed(tmp_path):
    with open_engine(b2_engine(tmp_path, "hang", "shutdown")):
        pass
    assert (tmp_path / "stalled").exists()
    assert_all_end(read_lines(tmp_path / "pids"))


def test_a_key_on_stderr_is_masked(tmp_path):
    env = {"ENGINE_API_KEY": "child-test-0123456789"}
    results = conformance(b2_engine(tmp_path, "exit", "query"), engines={"stdio": {"env": env}})
    assert with_outcome(results, "errored")
    (tmp_path / "struck").unlink()
    with pytest.raises(InputError, match=r"memory \[redacted\]"):
        conformance(b2_engine(tmp_path, "exit", "hello"), engines={"stdio": {"env": env}})


@pytest.mark.parametrize(
    ("fault", "options", "message"),
    [
        ("noise", {}, "did not start.*Loading model"),
        ("fails", {}, "refused `hello`.*disk full"),
        ("hang", {"start_timeout": 0.5}, "within 0.5 s.*`start_timeout`"),
        ("", {"start_timout": 1}, "Did you mean 'start_timeout'"),
    ],
)
def test_a_bad_start_is_a_usage_error(tmp_path, fault, options, message):
    with pytest.raises(InputError, match=message):
        conformance(b2_engine(tmp_path, fault, "hello"), engines={"stdio": options})


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("stdio:", "The command is empty"),
        ("stdio:node 'engine.js", "No closing quotation"),
        ("stdio:./no-such-engine --fast", "no-such-engine cannot be run.*No such file"),
        (stdio(sys.executable, "-S", "no-such.py"), r"(?s)status 2.*can't open file"),
    ],
)
def test_a_bad_command_is_a_usage_error(name, message):
    with pytest.raises(InputError, match=message):
        conformance(name)


def test_shisad_names_its_install_command():
    with pytest.raises(InputError, match="pipx install shisad"):
        conformance("shisad", engines={"shisad": {"program": "no-such-shisad"}})


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"ok": True, "id": 7}, "`id` is that of no open request"),
        ({"ok": True}, "`id` is missing"),
        ({"ok": False, "error": "cannot parse"}, "gave no `id`.*cannot parse"),
    ],
)
def test_a_reply_in_the_extension_must_echo_its_id(reply, message):
    hello = {"op": "hello_ack", "ok": True, "memeval": {"version": 1}}
    script = "import sys\nfor reply in sys.argv[1:]: input(); print(reply, flush=True)"
    command = stdio(sys.executable, "-Sc", script, json.dumps(hello), json.dumps(reply))
    with open_engine(command) as adapter, pytest.raises(EngineError, match=message):
        adapter.reset()
