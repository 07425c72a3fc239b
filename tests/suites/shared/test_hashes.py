"""A case's hash follows what is told, asked and expected, and not how its file is laid out."""

import json
import shutil

import pytest

from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.files import builtin_suites_folder
from pytest_memeval.suites.loading import load_suite

SAMPLES = {
    "locomo": "locomo.json",
    "longmemeval": "longmemeval.json",
    "custom": "custom.jsonl",
    "beam": "beam",
    "rhelm": "rhelm",
}


def compact(path, text):
    if path.suffix == ".json":
        return json.dumps(json.loads(text), separators=(",", ":"), sort_keys=True)
    if path.suffix == ".jsonl":
        return "\n\n".join(
            json.dumps(json.loads(line), sort_keys=True) for line in text.splitlines()
        )
    return text


def hashes_after(name, folder, change, **how):
    shutil.copytree(builtin_suites_folder() / "smoke", folder)
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        path.write_text(change(path, path.read_text("utf-8")), **{"encoding": "utf-8", **how})
    suite = load_suite(SuiteRequest(name=name, data=folder / SAMPLES[name]), {})
    return [suite.hash, *(case.hash for case in suite.cases)]


@pytest.mark.parametrize("name", SAMPLES)
def test_layout_changes_no_hash_and_content_does(tmp_path, name):
    plain = hashes_after(name, tmp_path / "plain", lambda path, text: text)
    windows = {"encoding": "utf-8-sig", "newline": "\r\n"}
    assert hashes_after(name, tmp_path / "windows", lambda path, text: text, **windows) == plain
    assert hashes_after(name, tmp_path / "compact", compact) == plain
    reworded = hashes_after(
        name, tmp_path / "other", lambda path, text: text.replace(" the ", " a ")
    )
    assert reworded[0] != plain[0]
