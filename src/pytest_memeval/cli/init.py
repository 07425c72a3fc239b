"""`memeval init`: a conftest.py and settings to start from. It never changes an existing file."""

import argparse
import keyword
import os
from contextlib import suppress
from pathlib import Path

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES
from pytest_memeval.errors import InputError
from pytest_memeval.settings.toml import read_toml

_CONFTEST = '''\
"""Connects a memory engine to pytest-memeval: pytest memeval --memeval-sut=ENGINE_NAME"""

import re

import pytest

from pytest_memeval import Evidence


class Adapter:
    """Works as it is, by counting shared words. Replace the bodies with calls to your engine.

    Any method may be `async def`. More methods enable more probes: write(fact),
    consolidate(request), forget(request), export(request), answer(query), restart(),
    share(grant) and revoke(grant).
    If your engine indexes in the background, add settle(), which waits for it.
    """

    # Also: "as_of", "expiry", "conflicts", "concurrent", "projects". Name only what it does.
    features = {"scopes", "source_ids"}

    def reset(self):
        """Before each case. Afterwards, nothing stored through this adapter may be visible."""
        self.events = {}

    def ingest(self, events):
        """Events of one chat session. Use event.time, never the wall clock."""
        for event in events:
            self.events.setdefault(event.scope.key, []).append(event)

    def query(self, query):
        """At most query.top_k memories, best first."""
        asked = words(query.text)
        scored = [(len(asked & words(e.text)), e) for e in self.events.get(query.scope.key, [])]
        scored.sort(key=lambda pair: pair[0], reverse=True)
        return [
            Evidence(event.text, source_ids=[event.id], score=score, time=event.time)
            for score, event in scored[: query.top_k]
            if score > 0
        ]


def words(text):
    return set(re.findall(r"\\w{3,}", text.lower()))


@pytest.fixture
def ENGINE_NAME():
    return Adapter()
'''

_SETTINGS = """\
# Settings of pytest-memeval. Options on the command line win. ${VAR} reads a variable.

# What runs without --memeval-suite. The tiers are smoke, mini, full and stress.
suite = ["lifecycle:mini"]

# Seconds that one call of the adapter may take.
timeout = 600

# Fail the run if an axis or a metric falls below a floor.
[fail_under]
# correction = 0.9
"""

# Names that the file above, or pytest itself, already uses.
_TAKEN = (
    *("re", "pytest", "words", "Adapter", "Evidence", "set", "len"),
    *("memeval", "request", "cache", "monkeypatch", "snapshot", "tmp_path"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Run it in your project's top folder, where it writes memeval.toml."
    parser.add_argument("--name", default="myengine", help="of the fixture (default: %(default)s)")
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path("tests", "memory"),
        help="for conftest.py (default: %(default)s)",
    )
    parser.add_argument(
        "--mcp",
        nargs="?",
        const="",
        metavar="SERVER",
        help="draft the settings for the MCP server with this command or URL, and no conftest.py",
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.mcp is not None:
        return _run_for_mcp(arguments.mcp.strip())
    name = _checked(arguments.name)
    conftest = arguments.folder.expanduser() / "conftest.py"
    wrote_conftest = _create(conftest, _CONFTEST.replace("ENGINE_NAME", name))
    if _has_tool_table(Path("pyproject.toml")):
        print("Kept [tool.memeval] in pyproject.toml.")
    else:
        _create(Path("memeval.toml"), _SETTINGS)
    if not wrote_conftest:
        print("\nFor a new adapter beside it, choose another folder with --folder.")
        return 0
    print(
        f"\nPut your engine's calls in {conftest}, check the adapter, then test the engine:\n"
        f"  pytest memeval --memeval-sut={name} --memeval-suite=conformance\n"
        f"  pytest memeval --memeval-sut={name}"
    )
    return 0


def _run_for_mcp(server: str) -> int:
    from pytest_memeval.cli.init_mcp import drafted

    table = drafted(server)
    settings = Path("pyproject.toml")
    if _has_tool_table(settings):
        table = table.replace("[engines.mcp", "[tool.memeval.engines.mcp")
    elif not os.path.lexists(settings := Path("memeval.toml")):
        _create(settings, f"{_SETTINGS}\n{table}")
        table = ""
    if table:
        print(f"Kept {settings}, which exists already. Put this in it:\n\n{table}")
    print(
        "\nRead the draft, check it against the server, then test the server:\n"
        "  pytest memeval --memeval-sut=mcp --memeval-suite=conformance\n"
        "  pytest memeval --memeval-sut=mcp"
    )
    return 0


def _checked(name: str) -> str:
    if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name):
        raise InputError(f"--name {name}: use letters, digits and _, as in a function's name.")
    if name in _TAKEN or name.startswith("pytest_"):
        raise InputError(f"--name {name}: that name is taken. Choose another, such as my_{name}.")
    if name in BUILTIN_ENGINES:
        raise InputError(
            f"--name {name}: that engine is built in, so --memeval-sut={name} needs no fixture. "
            "For an adapter of your own, choose another name."
        )
    return name


def _create(path: Path, text: str) -> bool:
    """Whether it was written, which it is not if anything has its name."""
    if os.path.lexists(path):
        print(f"Kept {path}, which exists already.")
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}: {error.filename}). Check the folder."
        ) from None
    print(f"Wrote {path}")
    return True


def _has_tool_table(path: Path) -> bool:
    # Settings in both places are an error. A file that cannot be read is pytest's to report.
    with suppress(InputError, TypeError):
        return "memeval" in read_toml(path).get("tool", {})
    return False
