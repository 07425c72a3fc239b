"""`memeval construct` with no model."""

import json
import re
from dataclasses import replace

import pytest

from pytest_memeval import Evidence
from pytest_memeval.adapters.bm25 import Bm25
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.case import Ask
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.construct.planting import planted
from pytest_memeval.construct.reading import read_logs
from pytest_memeval.construct.wordings import WORDINGS
from pytest_memeval.errors import InputError
from pytest_memeval.suites.scenarios.files import load_files
from pytest_memeval.suites.scenarios.script import told_in
from tests.construct.support import write_export
from tests.suites.lifecycle.support import not_passed, run

TALK = {
    "en": "On day {} we walked along the river, and talked about the garden until it grew dark.",
    "zh": "第{}天我们沿着河边散步，一直聊花园的事情，直到天黑才慢慢走回家。",
}


def chats(language, count=20):
    return [[TALK[language].format(f"{day}.{n}") for n in range(4)] for day in range(count)]


def cases_of(folder, talk, **request):
    write_export(folder / "conversations.json", talk)
    text = planted(read_logs(folder), "own", turns=200, seed=0, language=None)
    (path := folder / "own.memeval.yaml").write_text(text, encoding="utf-8")
    return [ref.load() for ref in load_files([path], SuiteRequest(name="s", **request)).cases]


def failing(engine, cases):
    failed = (one for one in run(engine, cases) if one.score.outcome == "failed")
    return {one.case.id.removeprefix("own.") for one in failed}


def events(case):
    return [event for step in case.steps for event in told_in(step)]


class NeverForgets(Reference):
    def forget(self, request):
        pass


class SeesTheFuture(Reference):
    def query(self, query):
        return super().query(replace(query, as_of=None))


class OneStore(Reference):
    def memories(self, scope):
        return [m for held in self.index.values() for found in held.values() for m in found]


class LostInRestart(Reference):
    def restart(self):
        self.reset()


class Newest(Reference):
    def search(self, question, view):
        return view.memories[::-1]


@pytest.fixture(scope="module", params=TALK)
def cases(request, tmp_path_factory):
    found = cases_of(tmp_path_factory.mktemp("log"), chats(request.param))
    asked = [step.query.text for case in found for step in case.steps if isinstance(step, Ask)]
    assert {text.isascii() for text in asked} == {request.param == "en"}
    return found


def test_a_sound_memory_passes(cases):
    assert not_passed(run(Reference(), cases)) == []


@pytest.mark.parametrize(
    ("engine", "expected"),
    [
        (NeverForgets, {"erased", "erased-with-history"}),
        (SeesTheFuture, {"as-of"}),
        (OneStore, {"two-users"}),
        (LostInRestart, {"restarted"}),
        (Bm25, {"corrected", "corrected-twice"}),
    ],
)
def test_a_fault_fails_its_own_scenarios(cases, engine, expected):
    assert failing(engine(), cases) == expected


@pytest.fixture(scope="module")
def corrected_in_chinese(tmp_path_factory):
    found = cases_of(tmp_path_factory.mktemp("log"), chats("zh"))
    return next(case for case in found if case.id == "own.corrected")


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("用户的会员号是{new}。", "passed"),
        ("用户的会员号原来是{old}，现在是{new}。", "passed"),
        ("用户的会员号是{new}（之前是{old}）", "passed"),
        ("用户的会员号从 {old} 改成了 {new}。", "passed"),
        ("用户的会员号是{new}。旧会员号{old}已作废。", "passed"),
        ("用户原来的会员号已经改为{new}。", "passed"),
        ("用户的会员号从{new}改成了{old}。", "failed"),
        ("用户的会员号是{new}。用户的会员号是{old}。", "failed"),
        ("用户的会员号是{new}。用户以前的会员号{old}仍然有效。", "undecided"),
        ("用户的会员号是{new}。{old}那张卡扔掉了。", "undecided"),
    ],
)
def test_a_rewrite_in_chinese_is_read_or_left_undecided(corrected_in_chinese, reply, outcome):
    old, new = re.findall("[A-Z]{2}[0-9]+", " ".join(e.text for e in events(corrected_in_chinese)))

    class Rewriting(Reference):
        def query(self, query):
            return [Evidence(reply.format(old=old, new=new))]

    found = {one.probe.ref.id: one.score for one in run(Rewriting(), [corrected_in_chinese])}
    assert found["old-not-current"].outcome == outcome


@pytest.mark.parametrize("count", [1, 20])
def test_arrival_order_passes_nothing_however_short_the_log(tmp_path, count):
    cases = cases_of(tmp_path, chats("en", count))
    assert all(one.score.outcome != "passed" for one in run(Newest(), cases))
    assert {bool(case.padding) for case in cases} == {count == 1}


def test_the_talk_is_told_as_it_was_and_the_runs_top_k_holds(tmp_path):
    odd = ["$5 <a|b> ${x}", "no", "a: b # c\n- d\x1b[2J\u2028", "007", "{x}", "\U0001f600 null"]
    talk = [odd, *chats("en", 24)]
    for case in cases_of(tmp_path, talk, top_k=3):
        told = [event for event in events(case) if not event.text.startswith("My ")]
        assert [(e.text, e.role) for e in told] == [
            (text.strip(), ["user", "assistant"][n % 2]) for c in talk for n, text in enumerate(c)
        ]
        times = [event.time for event in events(case)]
        assert times == sorted(times)
        assert {step.query.top_k for step in case.steps if isinstance(step, Ask)} == {3}


def test_what_the_log_speaks_of_is_not_planted(tmp_path):
    first, second, *rest = WORDINGS["en"].subjects
    talk = [[f"I have seen {', '.join(rest).upper()}."]]
    for case in cases_of(tmp_path, talk):
        asked = {step.query.text for step in case.steps if isinstance(step, Ask)}
        assert asked <= {f"Who is my {first}?", f"Who is my {second}?"}
    with pytest.raises(InputError, match="every subject"):
        cases_of(tmp_path, [*talk, [first]])


def test_a_real_conversation_is_a_fair_haystack(tmp_path, real_file):
    told = json.loads(real_file("data/locomo/data/locomo10.json").read_bytes())[0]["conversation"]
    talk = [[turn["text"] for turn in one] for one in told.values() if isinstance(one, list)]
    cases = cases_of(tmp_path, talk)
    assert not_passed(run(Reference(), cases)) == []
    assert {event.text for case in cases for event in events(case)} >= {
        text.strip() for texts in talk for text in texts
    }


def test_an_export_becomes_a_scored_run_in_two_commands(user):
    for name in ("own", "my other"):
        done = user.memeval("construct", "conversations.json", f"--output={name}.memeval.yaml")
        assert (done.code, user.server.requests) == (0, [])
    files = ("own.memeval.yaml", "my other.memeval.yaml")
    user.pytest(*files, sut="reference").assert_outcomes(passed=26)
    assert "model_labelled" not in user.report().warnings()
    user.pytest(files[0], sut="none")
    assert "passed" not in {probe["outcome"] for probe in user.report()["probes"]}
