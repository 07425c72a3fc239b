"""Outputs go where their path leads."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pytest_memeval.files import write_atomic


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_written_through(tmp_path, exists):
    target, link = tmp_path / "kept/report.json", tmp_path / "link.json"
    link.symlink_to("kept/report.json")
    if exists:
        write_atomic(target, "old")
    write_atomic(link, "new")
    assert (link.is_symlink(), target.read_text()) == (True, "new")


def test_a_file_keeps_its_mode_and_its_other_names(tmp_path):
    path = tmp_path / "report.json"
    path.touch(0o600)
    write_atomic(path, "old")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    (tmp_path / "other").hardlink_to(path)
    write_atomic(path, "new")
    assert (tmp_path / "other").read_text() == "new"


def test_a_pipe_is_written_into(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with ThreadPoolExecutor() as threads:
        threads.submit(write_atomic, pipe, iter(["a", "b"]))
        assert pipe.read_text() == "ab"
    assert pipe.is_fifo()


def test_a_descriptor_that_leads_to_a_file_keeps_what_is_there(tmp_path):
    with (tmp_path / "log").open("w") as log:
        print("before", file=log, flush=True)
        (tmp_path / "stdout").symlink_to(Path("/dev/fd", str(log.fileno())))
        write_atomic(tmp_path / "stdout", "report\n")
        print("after", file=log)
    assert (tmp_path / "log").read_text() == "before\nreport\nafter\n"


def test_a_failure_midway_leaves_the_old_file(tmp_path):
    def pieces():
        yield "new"
        raise OSError("full")

    write_atomic(tmp_path / "report.json", "old")
    with pytest.raises(OSError, match="full"):
        write_atomic(tmp_path / "report.json", pieces())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
