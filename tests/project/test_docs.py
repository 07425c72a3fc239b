"""The docs' examples run, and their links lead somewhere.

Each page has a scratch folder. A block whose first line is `# FILENAME` is written there, any other
Python block is executed, and so is each `$ pytest` or `$ memeval` line of a console block.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")
COMMAND = re.compile(r"^\$ ((?:pytest|memeval)\b(?:.*\\\n)*.*)", re.MULTILINE)
# A command may find faults in an engine. It may not be one.
SIGNS_OF_TROUBLE = re.compile(r"Traceback|INTERNALERROR|^ERROR|probes? errored", re.MULTILINE)


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def examples(page):
    """(file name, text) for each file, and (None, command) for each thing to run."""
    for block in (token for token in tokens(page) if token.type == "fence"):
        named = FILE_NAME.match(block.content)
        if named and block.info in ("python", "yaml", "toml", "json", "jsonl"):
            has_comments = not block.info.startswith("json")
            yield named[1], block.content if has_comments else block.content[named.end() :]
        elif block.info == "python":
            yield None, [sys.executable, "-c", block.content]
        elif block.info == "console":
            yield from ((None, ["bash", "-c", line]) for line in COMMAND.findall(block.content))


def name_of(page):
    return page.name


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=name_of)
def test_examples_run(page, tmp_path):
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_ADDOPTS": "-pno:randomly -pno:asyncio -pno:hypothesispytest -pno:pytest_cov",
    }
    for name, content in examples(page):
        if name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
            continue
        run = subprocess.run(content, cwd=tmp_path, env=environment, capture_output=True, text=True)
        printed = f"{content[-1]}\n{run.stdout}\n{run.stderr}"
        has_verdict = content[0] == "bash" and "verdict:" in run.stdout.lower()
        assert run.returncode in ((0, 1) if has_verdict else (0,)), printed
        assert not SIGNS_OF_TROUBLE.search(printed), printed


def anchors(page):
    parts = tokens(page)
    titles = (parts[n + 1].content for n, part in enumerate(parts) if part.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [token.attrs["href"] for token in inline if token.type == "link_open"]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for link in (link for link in links(page) if "://" not in link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_links_to_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links(PAGES[0]))
