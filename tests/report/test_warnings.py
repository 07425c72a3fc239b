"""Every code that a report can hold has an entry in docs/report.md or docs/claims.md."""

import ast
import re
from pathlib import Path

import pytest_memeval
from pytest_memeval.report.status import STATUS_REASONS

SOURCE = Path(pytest_memeval.__file__).parent
DOCS = Path(__file__).parents[2] / "docs"


def entries(page, heading):
    """The first cell of each row of the tables under `heading`."""
    section = (DOCS / page).read_text(encoding="utf-8").split(f"\n## {heading}\n")[1]
    return re.findall(r"(?m)^\| `(\w+)` \| \S", section.split("\n## ")[0])


def name_of(node):
    """What a function, an assignment or a keyword argument is called."""
    match node:
        case ast.FunctionDef(name=name) | ast.keyword(arg=name):
            return name or ""
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) | ast.AugAssign(target):
            return ast.unparse(target)
    return ""


def keys_in(node, constants):
    """The keys of dicts that are written or assigned to, and the first of each yielded pair."""
    for inner in ast.walk(node):
        match inner:
            case ast.Dict(keys=keys):
                yield from keys
            case ast.Subscript(slice=key, ctx=ast.Store()) | ast.Yield(ast.Tuple([key, _])):
                yield key
            case ast.Name(id=name) if isinstance(constants.get(name), ast.Dict):
                yield from constants[name].keys


def codes_in(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    constants = {name_of(node): node.value for node in tree.body if isinstance(node, ast.Assign)}
    places = [node for node in ast.walk(tree) if "warning" in name_of(node).lower()]
    for place in [tree] if path.name == "caveats.py" else places:
        for key in keys_in(place, constants):
            key = constants.get(key.id) if isinstance(key, ast.Name) else key
            if isinstance(key, ast.Constant) and key.value != "warnings":
                yield key.value


def test_the_docs_list_exactly_the_warnings_in_the_source():
    raised = {code for path in SOURCE.rglob("*.py") for code in codes_in(path)}
    assert sorted(entries("report.md", "Warnings")) == sorted(raised)


def test_the_docs_list_exactly_the_reasons_for_a_preliminary_status():
    assert entries("claims.md", "Final and preliminary") == list(STATUS_REASONS)
