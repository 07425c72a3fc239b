"""A written scenario, read again, gives the engine the same calls and is judged the same way."""

from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pytest_memeval.cases.case import Ask, Export, Forget, Ingest, Revoke, Share, Together
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.contract import Event, Fact
from pytest_memeval.shrink.pieces import draft_of, is_for_diagnosis
from pytest_memeval.suites.scenarios.files import load_files
from pytest_memeval.suites.scenarios.script import told_in
from pytest_memeval.suites.scenarios.writer import scenario_text
from tests.suites.lifecycle.support import cases, own_case

EVERY_KEY = """
    axis: operational
    about: "All of it: #1"
    steps:
      - {say: One, id: a, session: s, at: "2024-03-09 14:30:05.25 +05:30", speaker: "no"}
      - {say: Two, role: assistant, dated: 2020-01-01, source: email, id: aside}
      - {say: "007", user: "1.10", workspace: Home}
      - {retry: a}
      - {say: Three, session: s}
      - {write: Old, id: old, key: k, value: v, kind: core}
      - together: [{say: Four}, {write: New, supersedes: old, expires: 3 days}, {retry: a}]
      - {export: true, user: kim}
      - {share: [a, old], reader: {workspace: Home, project: north}, id: grant}
      - {share: all, user: kim, project: south, reader: sam}
      - {retry: grant}
      - {revoke: grant}
      - {consolidate: 2}
      - {forget: [a, old]}
      - {forget: all, user: kim}
      - {restart: true}
      - {ask: Unjudged}
      - ask: What
        as_of: 2022-01-01
        top_k: 7
        budget: 0
        expect:
          - {probe: p, paired: [[One, Two], [Old, New]], conflict: false, needs: expiry}
          - {probe: p, present: Four, dated: always, first: true, rests_on: aside}
      - {export: true, expect: {probe: p, absent: Three}}
"""


def meaning(case, probe):
    """The calls and checks, with ids and sessions numbered as they first appear."""
    names = {}

    def name(kind, original):
        return original and names.setdefault((kind, original), len(names))

    def plain(one):
        match one:
            case Event():
                return replace(one, id=name(0, one.id), session=name(1, one.session))
            case Fact():
                return replace(one, id=name(0, one.id), supersedes=name(0, one.supersedes))
            case Ask() | Export():
                return replace(one, id=name(2, one.id))
            case Forget(request=request) if request.source_ids:
                return replace(request, source_ids=[name(0, id) for id in request.source_ids])
            case Share(grant) | Revoke(grant):
                ids = grant.source_ids and [name(0, id) for id in grant.source_ids]
                return type(one), replace(grant, id=name(3, grant.id), source_ids=ids)
        return (isinstance(one, Together), [*map(plain, told_in(one))]) if told_in(one) else one

    steps = [plain(step) for step in case.steps if not is_for_diagnosis(step, probe)]
    checks = [replace(check, read=name(2, check.read)) for check in probe.expect.each]
    rests_on = {name(0, id) for id in probe.expect.rests_on}
    return steps, checks, rests_on, probe.needs, probe.ref, probe.expect.about


def rewritten(folder, case, probe):
    draft, path = draft_of(case, probe), folder / "written.memeval.yaml"
    text = scenario_text("written", draft.steps(), draft.probe(), diagnose=draft.diagnose)
    path.write_text(text, encoding="utf-8")
    [ref] = load_files([path], SuiteRequest(name="scenarios")).cases
    again = ref.load()
    return again, *again.probes


@pytest.mark.parametrize("diagnose", ["true", "false"])
def test_every_key_survives(tmp_path, diagnose):
    case = own_case(tmp_path, f"{EVERY_KEY}    diagnose: {diagnose}")
    again, probe = rewritten(tmp_path, case, case.probes[0])
    assert meaning(again, probe) == meaning(case, case.probes[0])
    assert len(again.steps) == len(case.steps)


@pytest.mark.parametrize("tier", ["smoke", pytest.param("mini", marks=pytest.mark.slow)])
def test_every_built_in_case_survives(tmp_path, tier):
    for case in cases(tier):
        for probe in case.probes if tier == "mini" else case.probes[:1]:
            assert meaning(*rewritten(tmp_path, case, probe)) == meaning(case, probe), case.id


@given(st.text(min_size=1).filter(str.strip))
@example("a\x85b\u2028c\r\n\ufeff\x1b[2J $x <a|b> ")
@example("2024-03-09 14:30:00")
@example("~")
def test_any_text_survives(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp()
    case = own_case(folder, "steps: [{say: x}, {ask: y, expect: {abstain: true}}]")
    first, *rest = case.steps
    case = replace(case, steps=[Ingest((replace(first.events[0], text=text),)), *rest])
    again, _ = rewritten(folder, case, case.probes[0])
    assert again.steps[0].events[0].text == text
