"""Every code that a report can hold has an entry in the docs."""

import ast
import re
from pathlib import Path

import pytest_memeval
from pytest_memeval.report.compose.status import STATUS_REASONS
from tests.paths import ROOT

SOURCE = Path(pytest_memeval.__file__).parent
DOCS = ROOT / "docs"


def entries(page, heading):
    """The codes in the first cell of each row of the tables under `heading`."""
    section = page.read_text(encoding="utf-8").partition(f"\n## {heading}\n")[2]
    cells = re.findall(r"(?m)^\| ((?:`\w+`(?:, )?)+) \| \S", section.split("\n## ")[0])
    return [code for cell in cells for code in re.findall(r"\w+", cell)]


def name_of(node):
    """What a function, a call, an assignment or a keyword argument is called."""
    match node:
        case ast.FunctionDef(name=name) | ast.keyword(arg=name):
            return name or ""
        case ast.Call(func=ast.Name(id=name)):
            return name
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) | ast.AugAssign(target):
            return ast.unparse(target)
    return ""


def keys_in(node, constants):
    """Keys that are written or assigned to, the first of each yielded pair, and arguments."""
    for inner in ast.walk(node):
        match inner:
            case ast.Dict(keys=keys):
                yield from keys
            case ast.Subscript(slice=key, ctx=ast.Store()) | ast.Yield(ast.Tuple([key, _])):
                yield key
            case ast.Call(func=ast.Name(id=name), args=arguments) if "warn" in name:
                yield from arguments
            case ast.keyword(value=ast.Name(id=name) | ast.IfExp(orelse=ast.Name(id=name))):
                yield from getattr(constants.get(name), "keys", ())


def codes_in(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    constants = {name_of(node): node.value for node in tree.body if isinstance(node, ast.Assign)}
    places = [node for node in ast.walk(tree) if "warn" in name_of(node).lower()]
    for place in [tree] if path.name == "caveats.py" else places:
        for key in keys_in(place, constants):
            key = constants.get(key.id) if isinstance(key, ast.Name) else key
            if isinstance(key, ast.Constant) and key.value != "warnings":
                yield key.value


def test_the_docs_list_exactly_the_warnings_in_the_source():
    raised = {code for path in SOURCE.rglob("*.py") for code in codes_in(path)}
    assert {code for page in DOCS.glob("*.md") for code in entries(page, "Warnings")} == raised


def test_the_docs_list_exactly_the_reasons_for_a_preliminary_status():
    assert entries(DOCS / "claims.md", "Final and preliminary") == list(STATUS_REASONS)
