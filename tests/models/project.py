"""A user's project: a small data set, settings that name the scripted server, and its commands."""

import json
import re
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from importlib import import_module

from pytest_memeval.cli.main import main
from pytest_memeval.scoring.answers.prompts import ABSTENTION

CONTROLS = ["no_context", "gold_evidence", "full_transcript"]


def competent(request):
    """Reads a vault's password out of the memories, and judges by looking for the reference."""
    if request.model == "judge":
        return "CORRECT" if request.tag("reference") in request.tag("response") else "INCORRECT"
    vault = re.search(r"vault\w+", request.tag("question"))[0]
    found = re.search(rf"{vault} opens with (\w+)", request.tag("memories"))
    return found[1] if found else ABSTENTION


def vaults(cases, questions):
    """Conversations in which vault1x2 opens with word1x2, each told on a day of its own."""
    lines = []
    for case in range(cases):
        names = [f"{case}x{number}" for number in range(questions)]
        sessions = [
            {
                "time": f"{date(2024, 1, 1) + timedelta(day)}T09:00:00Z",
                "turns": [{"id": name, "text": f"The vault{name} opens with word{name}."}],
            }
            for day, name in enumerate(names)
        ]
        asked = [
            {"id": name, "question": f"What opens vault{name}?", "answer": f"word{name}"}
            | {"evidence": [name]}
            for name in names
        ]
        record = {"version": 1, "id": f"c{case}", "sessions": sessions, "questions": asked}
        lines.append(json.dumps(record) + "\n")
    return "".join(lines)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {as_toml(item)}' for key, item in value.items()) + "}"
    return json.dumps(value)


@cache
def import_beforehand():
    """The packages that only runs with models need, which pytester would forget after each."""
    for name in ("genai_prices", "nltk.stem.porter"):
        import_module(name)
    import_module("openai").OpenAI(api_key="none", base_url="http://127.0.0.1").close()


@dataclass
class Command:
    code: int
    out: str
    err: str


class Project:
    def __init__(self, pytester, server, capsys):
        self.pytester, self.server, self._capsys = pytester, server, capsys
        self.path = pytester.path
        self.data(cases=2, questions=3)
        self.settings = {
            "suite": "custom",
            "data": "vaults.jsonl",
            "top_k": 2,
            "answer": {"mode": "harness", "model": server.table("reader")},
            "judge": {"model": server.table("judge")},
        }

    def data(self, cases, questions):
        (self.path / "vaults.jsonl").write_text(vaults(cases, questions))

    def choose(self, suite):
        self.settings |= {"suite": suite, "data": []}
        del self.settings["top_k"]

    def pytest(self, *more, sut="bm25", apart=False):
        """`apart` runs it in a process of its own."""
        self._save()
        run = self.pytester.runpytest_subprocess if apart else self.pytester.runpytest_inprocess
        quiet = ("-p", "no:randomly", "-p", "no:asyncio", "-p", "no:hypothesispytest")
        return run(*quiet, f"--memeval-sut={sut}", "--memeval-report=out.json", *more)

    def memeval(self, *words):
        self._save()
        self._capsys.readouterr()
        return Command(main(words), *self._capsys.readouterr())

    def report(self, name="out.json"):
        return Figures(json.loads((self.path / name).read_text()))

    def calls(self, model):
        return [request for request in self.server.requests if request.model == model]

    def _save(self):
        lines = [f"{key} = {as_toml(value)}\n" for key, value in self.settings.items()]
        (self.path / "memeval.toml").write_text("".join(lines))


class Figures(dict):
    """A report, as its JSON."""

    def metric(self, name, arm="sut", **part):
        (row,) = [
            row
            for row in self["metrics"]
            if (row["name"], row["arm"], row["slice"]) == (name, arm, part)
        ]
        return row["value"], row["n"]

    def probes(self, arm="sut"):
        """By the last part of their ids."""
        return {p["id"].split("::")[-1]: p for p in self["probes"] if p["arm"] == arm}

    def use(self, *fields):
        return {(u["arm"], u["role"]): tuple(u[f] for f in fields) for u in self["model_use"]}

    def warnings(self):
        return {warning["code"] for warning in self["warnings"]}
