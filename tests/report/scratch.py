"""A scratch project in which to run pytest and `memeval` as a user would."""

import json
import shlex
import shutil
from pathlib import Path

from pytest_memeval.cli.main import main

PROJECT = Path(__file__).parent / "project"
OTHER_PLUGINS = ["-p", "no:randomly", "-p", "no:asyncio", "-p", "no:cacheprovider"]


def many_scenarios(**sizes):
    """For each axis, that many scenarios. The Nth asks about the words AXIS and AXIS_N."""
    scenarios = [
        {
            "id": f"{axis}-{n}",
            "axis": axis,
            "steps": [
                {"say": f"{axis}_{n} is Oxmere."},
                {"ask": f"{axis} {axis}_{n}?", "expect": {"probe": "kept", "present": "Oxmere"}},
            ],
        }
        for axis, size in sizes.items()
        for n in range(size)
    ]
    return json.dumps({"scenarios": scenarios})


def conversations(count, questions=4, turns=12):
    """JSONL in which question N of each conversation is about the word topic_N."""
    sessions = [
        {"time": f"2024-01-{n + 1:02}", "turns": [{"id": f"t{n}", "text": f"topic_{n} came up."}]}
        for n in range(turns)
    ]
    asked = [
        {"question": f"topic_{n}?", "evidence": [f"t{n}"], "type": ("even", "odd")[n % 2]}
        for n in range(questions)
    ]
    talks = ({"id": f"talk{n}", "sessions": sessions, "questions": asked} for n in range(count))
    return "\n".join(map(json.dumps, talks))


class Run:
    def __init__(self, result, path):
        self.result, self.path, self.status = result, path, result.ret
        self.text = " ".join(" ".join([*result.outlines, *result.errlines]).split())

    @property
    def report(self):
        return json.loads(self.path.read_text(encoding="utf-8"))

    @property
    def scorecard(self):
        lines = self.result.outlines
        start = next(n for n, line in enumerate(lines) if "= memeval =" in line)
        end = next(n for n, line in enumerate(lines) if line.startswith("Report: "))
        return lines[start + 1 : end]

    @property
    def warnings(self):
        return {warning["code"] for warning in self.report["warnings"]}

    def rows(self, table, **fields):
        return [row for row in self.report[table] if fields.items() <= row.items()]

    def row(self, table, **fields):
        (row,) = self.rows(table, **fields)
        return row

    def passed(self):
        """The verdict, once it is seen that the screen, the report and the exit code agree."""
        passed = self.report["verdict"]["passed"]
        assert self.status == (0 if passed else 1)
        assert ("verdict: passed" if passed else "verdict: FAILED") in self.text
        return passed


class Scratch:
    def __init__(self, pytester, capsys):
        self.pytester, self.capsys, self.path = pytester, capsys, pytester.path
        shutil.copy(PROJECT / "engines.py", self.path / "conftest.py")
        (self.path / "suites").mkdir()
        self.add_suite("notes.yaml", (PROJECT / "notes.yaml").read_text())
        self.add_suite("talks.jsonl", conversations(6))

    def add_suite(self, name, text):
        (self.path / "suites" / name).write_text(text, encoding="utf-8")

    def pytest(self, suite, *more, engine="mine", report="report.json", isolated=False):
        run = self.pytester.runpytest_subprocess if isolated else self.pytester.runpytest_inprocess
        chosen = [f"--memeval-sut={engine}", f"--memeval-suite={suite}"]
        result = run(*OTHER_PLUGINS, "-q", *chosen, f"--memeval-report={report}", *more)
        return Run(result, self.path / report)

    def paste(self, command):
        program, *arguments = shlex.split(command)
        assert program == "pytest"
        return self.pytester.runpytest_inprocess(*OTHER_PLUGINS, *arguments)

    def memeval(self, *arguments):
        """The exit code, and all that was printed."""
        self.capsys.readouterr()
        status = main(list(arguments))
        return status, "".join(self.capsys.readouterr())
