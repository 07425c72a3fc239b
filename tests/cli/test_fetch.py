"""`memeval fetch` against a server on loopback. No test knows a publisher's address."""

import io
import re
import tarfile
import threading
from dataclasses import replace
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from pytest_memeval import InputError
from pytest_memeval.cli.main import main
from pytest_memeval.suites.loading import all_definitions
from pytest_memeval.suites.shared import download
from pytest_memeval.suites.shared.download import is_intact
from tests.suites.shared.support import SMOKE, load

CONTENT = (SMOKE / "locomo.json").read_bytes()
# Name of a data set -> its suite's table of them.
TABLES = {name: one.data_sets for one in all_definitions().values() for name in one.data_sets}
PINNED = {name: table[name] for name, table in TABLES.items()}


class Handler(BaseHTTPRequestHandler):
    """Serves `server.content`. Each request first takes a fault from `server.faults`."""

    def do_GET(self):
        server, wanted = self.server, self.headers.get("Range")
        server.requests.append((self.path, wanted))
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int):
            self.send_response(fault)
            self.send_header("Location", "/moved")
            self.send_header("Content-Length", "0")
            return self.end_headers()
        size = len(server.content)
        start = int(wanted[len("bytes=") : -1]) if wanted and fault != "no ranges" else 0
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(size - start))
        self.end_headers()
        self.wfile.write(server.content[start : start + 1000 if fault == "cut" else None])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Every data set's address points here, with its checksums left as they are."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.content, server.faults, server.requests = CONTENT, [], []
    server.url = f"http://127.0.0.1:{server.server_port}"
    for name, data_set in PINNED.items():
        files = (replace(f, url=f"{server.url}/{f.url.rpartition('/')[2]}") for f in data_set.files)
        monkeypatch.setitem(TABLES[name], name, replace(data_set, files=tuple(files)))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def target(server):
    """Makes the bundled sample the published LoCoMo, and gives its place in the cache."""
    data_set = TABLES["locomo"]["locomo"]
    file = replace(data_set.files[0], sha256=sha256(CONTENT).hexdigest(), size=len(CONTENT))
    TABLES["locomo"]["locomo"] = replace(data_set, files=(file,))
    return data_set.folder / file.name


def ranges(server):
    return [wanted for _, wanted in server.requests]


def test_every_file_is_pinned_to_a_revision_and_a_checksum():
    for file in (file for data_set in PINNED.values() for file in data_set.files):
        assert re.match(r"https://.*/[0-9a-f]{40}\b", file.url)
        assert all(re.fullmatch(r"[0-9a-f]{64}", c) for c in file.members.values() or [file.sha256])


def test_it_shows_licence_credit_and_progress_and_then_the_suite_needs_no_path(target, capsys):
    assert main(["fetch", "LoCoMo"]) == 0
    printed = capsys.readouterr()
    assert "Licence: CC BY-NC 4.0" in printed.out
    assert "Credit: Adyasha Maharana" in printed.out
    assert "(100%)" in printed.err
    assert target.read_bytes() == CONTENT
    assert len(load("locomo", tier="full").cases) == 2


def test_the_real_locomo_and_its_audit_have_the_pinned_checksums(server, real_file):
    for name, file in (("locomo", "data/locomo10.json"), ("locomo-audit", "errors.json")):
        server.content = real_file(f"data/{name}/{file}").read_bytes()
        assert main(["fetch", name]) == 0
    suite = load("locomo", tier="full", errata=True)
    assert (suite.whole, suite.details["errata_applied"]) == (True, 156)


def test_a_file_is_fetched_again_only_if_it_is_damaged(server, target):
    assert main(["fetch", "locomo"]) == main(["fetch", "locomo"]) == 0
    assert len(server.requests) == 1
    target.write_bytes(b"x" + CONTENT[1:])
    assert main(["fetch", "locomo"]) == 0
    assert target.read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("faults", "asked"),
    [
        (["cut"] * 4, [None, "bytes=1000-", "bytes=2000-", "bytes=3000-", "bytes=4000-"]),
        (["cut", "no ranges"], [None, "bytes=1000-"]),
        (["cut", 302], [None, "bytes=1000-", "bytes=1000-"]),
        (["cut", 416], [None, "bytes=1000-", None]),
        ([503, 429], [None] * 3),
    ],
    ids=str,
)
def test_it_gets_past_faults(server, target, faults, asked):
    server.faults = list(faults)
    assert main(["fetch", "locomo"]) == 0
    assert ranges(server) == asked
    assert target.read_bytes() == CONTENT


def test_a_second_command_goes_on_where_the_first_gave_up(server, target, capsys):
    server.faults = ["cut", 500, 500, 500]
    assert main(["fetch", "locomo"]) == 1
    assert "500 Internal Server Error. Run the command again" in capsys.readouterr().err
    with pytest.raises(InputError, match="memeval fetch locomo"):
        load("locomo", tier="full")
    assert main(["fetch", "locomo"]) == 0
    assert ranges(server)[-1] == "bytes=1000-"
    assert target.read_bytes() == CONTENT


@pytest.mark.parametrize("content", [b"<html>Sign in</html>", CONTENT[::-1], CONTENT * 50], ids=len)
def test_other_content_is_discarded(server, target, capsys, content):
    server.content = content
    assert main(["fetch", "locomo"]) == 1
    assert "does not have the pinned checksum" in capsys.readouterr().err
    assert not list(target.parent.glob("locomo*"))


def test_a_mirror_is_asked_by_file_name_and_its_password_is_not_shown(server, target, capsys):
    server.faults = [404]
    mirror = server.url.replace("//", "//me:hunter2hunter2@") + "/mirror/"
    assert main(["fetch", "locomo", "--mirror", mirror]) == 1
    assert server.requests == [("/mirror/locomo10.json", None)]
    printed = capsys.readouterr()
    assert "404" in printed.err
    assert "hunter2" not in printed.out + printed.err


def test_two_commands_do_not_write_one_file(server, target, capsys):
    target.parent.mkdir(parents=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        assert main(["fetch", "locomo"]) == 1
    assert "Another `memeval fetch`" in capsys.readouterr().err
    assert not server.requests


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [(["locomo", "locmo"], "Did you mean 'locomo'"), (["locomo", "--mirror=here"], "http://")],
)
def test_bad_arguments_download_nothing(server, capsys, arguments, problem):
    assert main(["fetch", *arguments]) == pytest.ExitCode.USAGE_ERROR
    assert problem in capsys.readouterr().err
    assert not server.requests


def archive_of(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz", compresslevel=1) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"RHELM-commit/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_rhelm_unpacks_its_data_folder_and_nothing_else(server):
    source, data_set = SMOKE / "rhelm", TABLES["rhelm"]["rhelm"]
    files = {
        p.relative_to(source).as_posix(): p.read_bytes() for p in source.rglob("*") if p.is_file()
    }
    members = {name: sha256(content).hexdigest() for name, content in files.items()}
    TABLES["rhelm"]["rhelm"] = replace(
        data_set, files=(replace(data_set.files[0], members=members),)
    )
    others = {"code.py": b"", "data/../../outside": b""}
    server.content = archive_of({f"data/{name}": data for name, data in files.items()} | others)
    server.faults = ["cut"]
    assert main(["fetch", "rhelm"]) == 0
    found = (
        path for path in data_set.folder.rglob("*") if path.is_file() and path.suffix != ".lock"
    )
    assert {path.relative_to(data_set.folder / "data").as_posix() for path in found} == set(files)
    assert load("rhelm", tier="full").hash == load("rhelm").hash


def test_a_period_of_a_fetched_memora_counts_as_published(server, monkeypatch):
    source, data_set = SMOKE / "memora", TABLES["memora"]["memora"]
    files = {p.relative_to(source).as_posix(): p.read_bytes() for p in source.rglob("*.json")}
    members = {name: sha256(content).hexdigest() for name, content in files.items()}
    archive = replace(data_set.files[0], members=members)
    TABLES["memora"]["memora"] = replace(data_set, files=(archive,))
    monkeypatch.setattr("pytest_memeval.suites.memora.loader.ARCHIVE", archive)
    files |= {name.replace("weekly", "quarterly"): data for name, data in files.items()}
    files |= {name.replace("gardener", "sailor"): data for name, data in files.items()}
    server.content = archive_of({f"data/{name}": data for name, data in files.items()})
    assert main(["fetch", "memora"]) == 0

    usual, stress = load("memora", tier="full"), load("memora", tier="stress")
    assert [case.id for case in usual.cases] == ["weekly-gardener", "weekly-sailor"]
    assert stress.cases[0].id == "quarterly-gardener"
    assert usual.whole and stress.whole
    assert not load("memora", data_set.folder / "data/weekly/sailor").whole
    (data_set.folder / "data/weekly/sailor/conversations/session_0004.json").unlink()
    assert not load("memora", tier="weekly").whole


@pytest.fixture
def archived(server):
    """The bundled sample stands for RHELM. As there, only some of it is pinned."""
    source, data_set = SMOKE / "rhelm", TABLES["rhelm"]["rhelm"]
    paths = [path for path in source.rglob("*") if path.is_file()]
    files = {path.relative_to(source).as_posix(): path.read_bytes() for path in paths}
    members = {n: sha256(data).hexdigest() for n, data in files.items() if n.startswith("QA")}
    published = replace(data_set.files[0], members=members)
    TABLES["rhelm"]["rhelm"] = replace(data_set, files=(published,))
    server.content = archive_of({f"data/{name}": data for name, data in files.items()})
    return data_set.folder / "data"


@pytest.mark.parametrize("folder", ["conversations", "emails", "attachments"])
@pytest.mark.parametrize("change", ["alter", "remove"])
def test_rhelm_with_any_file_changed_is_not_the_published_data(archived, folder, change):
    assert main(["fetch", "rhelm"]) == 0
    assert load("rhelm", archived).whole
    path = max((archived / folder).glob("*/*"))
    path.unlink() if change == "remove" else path.write_bytes(path.read_bytes() + b" ")
    suite = load("rhelm", archived)
    assert not suite.whole
    assert "unknown_data" in suite.warnings
    assert main(["fetch", "rhelm"]) == 0
    assert load("rhelm", archived).whole


def test_a_mirror_does_not_vouch_for_what_is_not_pinned(archived):
    mirror = TABLES["rhelm"]["rhelm"].files[0].url.rpartition("/")[0]
    assert main(["fetch", "rhelm", f"--mirror={mirror}/mirror"]) == 0
    assert not load("rhelm", archived).whole
    assert main(["fetch", "rhelm"]) == 0
    assert load("rhelm", archived).whole


def test_the_real_rhelm_has_the_pinned_checksums(real_file):
    assert is_intact(TABLES["rhelm"]["rhelm"].files[0], real_file("data/rhelm/data"))


@pytest.mark.parametrize("content", [b"<html>", archive_of({"data/x": b""})], ids=["page", "other"])
def test_a_wrong_archive_leaves_no_data(server, content):
    server.content = content
    assert main(["fetch", "rhelm"]) == 1
    assert TABLES["rhelm"]["rhelm"].fetched() is None
