import pytest
from syrupy.extensions.amber import AmberSnapshotExtension

from pytest_memeval import InputError
from pytest_memeval.report.gates.baseline_file import Baseline, Entry, read_baseline, write_baseline

BASELINE = Baseline(
    settings={"lifecycle": {"seed": 0, "models": {"answer": {"mode": "none"}}}},
    entries={"lifecycle::a::p": Entry("passed", "1f"), "lifecycle::a::q": Entry("failed", "1f")},
)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "baselines" / "engine.ambr"
    write_baseline(BASELINE, path)
    return path


def test_it_is_a_syrupy_snapshot_that_reads_back(path):
    assert read_baseline(path) == BASELINE
    snapshots = AmberSnapshotExtension().read_snapshot_collection(snapshot_location=str(path))
    assert snapshots.get("lifecycle::a::q").data == "failed (case 1f)"


def test_a_windows_checkout_reads_alike(path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_baseline(path) == BASELINE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  passed", "<<<<<<< HEAD\n  passed", r"ambr:10: this line is a merge conflict"),
        ("  passed", "  pased", r"ambr:9: the entry is not passed"),
        ("a::q", "a::p", r"ambr:12: this entry is there twice"),
        ("failed (case 1f)\n# ---\n", "fai", r"ambr:12: the file ends inside"),
        ("baseline 2", "baseline 99", "newer pytest-memeval"),
        ("pytest-memeval baseline", "other", "not a pytest-memeval baseline"),
        ("seed: 0", "seed: ?", r"ambr:5: these settings cannot be read"),
    ],
)
def test_damage_is_an_error_and_never_an_open_gate(path, old, new, message):
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_baseline(path)
