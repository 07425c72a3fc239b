"""Finding an engine's fixture, and the folder from which it can be seen."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pytest

from pytest_memeval.adapters.catalog import BUILTIN_ENGINES, opener_path
from pytest_memeval.errors import InputError, suggest
from pytest_memeval.plugin.builtin_engines import builtin_fixture_name
from pytest_memeval.run.engines import Engine


class Home(NamedTuple):
    fixture: str
    # None if the fixture can be seen from anywhere.
    folder: Path | None
    is_builtin: bool = False


class Locator:
    def __init__(self, session: pytest.Session, folders: dict[Path, pytest.Collector]) -> None:
        self._session = session
        self._config = session.config
        # The folders that pytest has collected. A conftest's fixtures belong to that very node.
        self._folders = folders
        self._broken: list[str] = []

    def home_of(self, engine: Engine) -> Home:
        builtin = builtin_fixture_name(engine.name)
        if not engine.given.isidentifier() and opener_path(engine.given):
            return Home(builtin, None, is_builtin=True)
        for name in (engine.given, builtin):
            home = self._loaded(name)
            # Which conftests pytest has read depends on the arguments. The engine must not.
            if home is None or home.folder not in (None, self._config.rootpath):
                self._read_conftests_with(name)
            if home := self._loaded(name):
                return home
        if engine.given in BUILTIN_ENGINES:
            return Home(builtin, None, is_builtin=True)
        # The fixture may have been imported into a conftest under another spelling.
        for conftest in self._conftests:
            self.node_for(conftest.parent)
            if home := self._loaded(engine.given) or self._loaded(builtin):
                return home
        raise InputError(self._unknown(engine))

    def node_for(self, folder: Path | None) -> pytest.Collector:
        """The node of `folder`, collected first if the arguments left it out."""
        root = self._config.rootpath
        folder = folder or root
        if folder in self._folders:
            return self._folders[folder]
        if not folder.is_relative_to(root):
            return self._session
        parent = self._session if folder == root else self.node_for(folder.parent)
        node: pytest.Collector | None = parent.ihook.pytest_collect_directory(
            path=folder, parent=parent
        )
        if node is None:
            return parent
        node.ihook.pytest_collectstart(collector=node)
        if node.ihook.pytest_make_collect_report(collector=node).failed:
            self._broken.append(self._shown(folder))
        return self._folders.setdefault(folder, node)

    def _loaded(self, name: str) -> Home | None:
        found = [(folder, f) for folder, known, f in self._fixtures() if known == name]
        if not found:
            return None
        # The outermost conftest wins, then any plugin, whichever pytest happened to load first.
        folder, fixture = min(
            found, key=lambda f: (not f[0], len((f[0] or Path()).parts), f[0] or "")
        )
        for other, rival in found:
            if folder and other and rival is not fixture and not other.is_relative_to(folder):
                places = (self._shown(folder), self._shown(other))
                raise InputError(
                    f"The fixture {name!r} is defined in both {' and '.join(places)}. A report "
                    "and a baseline need one engine for each name, so rename one of them."
                )
        return Home(name, folder)

    def _fixtures(self) -> Iterator[tuple[Path | None, str, object]]:
        """The user's fixtures that pytest has loaded: folder, name and definition."""
        for plugin_name, plugin in self._config.pluginmanager.list_name_plugin():
            if plugin_name == "memeval-engines":
                continue
            folder = Path(plugin_name).parent if plugin_name.endswith("conftest.py") else None
            for holder in (plugin, *type(plugin).__mro__):
                for value in list(getattr(holder, "__dict__", {}).values()):
                    if type(value).__name__ == "FixtureFunctionDefinition":
                        yield folder, value.name, value

    def _read_conftests_with(self, name: str) -> None:
        """Reads conftests as text first, so that unrelated ones are not imported."""
        quoted = re.escape(name)
        definition = re.compile(rf"def {quoted}\(|name=[\"']{quoted}[\"']|import .*\b{quoted}\b")
        for conftest in self._conftests:
            if conftest.parent not in self._folders and definition.search(_text_of(conftest)):
                self.node_for(conftest.parent)

    def _shown(self, folder: Path) -> str:
        return os.path.relpath(folder / "conftest.py", self._config.rootpath)

    @cached_property
    def _conftests(self) -> list[Path]:
        return list(self._walk())

    def _walk(self) -> Iterator[Path]:
        root = self._config.rootpath
        starts = [
            path for pattern in self._config.getini("testpaths") for path in _matches(root, pattern)
        ]
        skipped = [*self._config.getini("norecursedirs"), "__pycache__", "site-packages"]
        for start in starts or [root]:
            for folder, children, files in os.walk(start):
                if "pyvenv.cfg" in files or "conda-meta" in children:
                    children.clear()
                children[:] = sorted(c for c in children if not any(fnmatch(c, s) for s in skipped))
                if "conftest.py" in files:
                    yield Path(folder, "conftest.py")

    def _unknown(self, engine: Engine) -> str:
        if self._broken:
            return (
                f"No fixture {engine.given!r} was found, and {self._broken[0]} cannot be imported. "
                f"Run `pytest {Path(self._broken[0]).parent}` to see why."
            )
        own = [name for folder, name, _ in self._fixtures() if folder and name[0] != "_"]
        return (
            f"Unknown engine {engine.given!r}: no conftest.py or plugin has such a fixture. "
            f"{suggest(engine.given, {*BUILTIN_ENGINES, *own[:20]})} "
            "Or give stdio:COMMAND or an http:// URL."
        )


def _matches(root: Path, pattern: str) -> list[Path]:
    return sorted(root.glob(pattern)) if "*" in pattern else [root / pattern]


def _text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
