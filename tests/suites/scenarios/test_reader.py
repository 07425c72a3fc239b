"""Reading scenario files: what people type, their mistakes, and the published schema."""

import json
from datetime import UTC, datetime, timedelta, timezone

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pytest_memeval.adapters.reference import Reference
from pytest_memeval.cases.axes import AXES
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.suites.scenarios import spec
from pytest_memeval.suites.scenarios.files import load_files
from pytest_memeval.suites.scenarios.script import told_in
from pytest_memeval.times import parse_duration, parse_time
from tests.paths import FORMATS, ROOT
from tests.suites.lifecycle.support import not_passed, own_case, own_suite, run

SAMPLE = FORMATS / "scenarios-1.yaml"
ASK = "  - {ask: Where, expect: {present: Oxmere}}\n"


def load(path):
    return load_files([path], SuiteRequest(name="scenarios"))


def test_format_1_still_reads_and_keeps_its_hash():
    suite = load(SAMPLE)
    outcomes = run(Reference(), [ref.load() for ref in suite.cases])
    assert (len(outcomes), not_passed(outcomes)) == (11, [])
    # Users' baselines hold their cases' hashes.
    assert suite.hash == "f5b60d38264f7d47"


@pytest.mark.parametrize("typed", ["no", "007", "1.10", "12:30", "null", "~", "0x1F", "2024-03-09"])
def test_a_value_stays_the_text_that_was_typed(tmp_path, typed):
    text = f"steps:\n  - say: {typed}\n  - ask: What\n    expect:\n      present: {typed}\n"
    case = own_case(tmp_path, text)
    assert told_in(case.steps[0])[0].text == typed
    assert case.probes[0].expect.each[0].present == (typed,)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mark_and_windows_line_ends_change_nothing(tmp_path, encoding):
    path = tmp_path / SAMPLE.name
    path.write_text(SAMPLE.read_text("utf-8"), encoding=encoding, newline="\r\n")
    assert load(path).hash == load(SAMPLE).hash


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9)
)
MISTAKES = [
    ("steps:\n  - sya: Hello\n", 2, "unknown key 'sya'. Did you mean 'say'?"),
    ("steps:\n  - ask: Where\n    expect:\n      presnet: x\n", 4, "Did you mean 'present'?"),
    ("steps:\n  - ask: Where\n    present: x\n", 3, "Indent it under `expect:`"),
    ("steps:\n  - say: a\n    say: b\n", 3, "repeats the one on line 2"),
    ("steps:\n  - say: a\n    ask: b\n", 3, "a step does one thing"),
    ("steps:\n  - say: a\n    at: 03/09/2024\n" + ASK, 3, "Write 2024-03-09 or 2024-09-03"),
    ("steps:\n  - say: a\n    at: 30 February 2024\n" + ASK, 3, "is not a date"),
    ("steps:\n  - say: a\n    after: soon\n" + ASK, 3, "is not a duration"),
    ("steps:\n  - say: a\n    after: 9000 years\n" + ASK, 2, "past the year 9000"),
    ("steps:\n  - {say: a, id: job}\n  - forget: jbo\n" + ASK, 3, "Did you mean 'job'?"),
    ("# é\nsteps:\n  - say: Zoë 🙂 has Room #17.\n" + ASK, 3, "this '#' starts a comment"),
    ("steps:\n  - say: Note: a\n", 2, "put quotes around text"),
    ("steps:\n\t- say: a\n", 2, "Indent with spaces"),
    ("steps:\n  - say: !!python/object:os.system x\n", 2, "needs quotes"),
    ("steps:\n  - say: a\n", 1, "nothing is checked"),
    ("steps:\n  - {ask: Where, expect: {present: x, absent: X}}\n", 2, "wanted and unwanted"),
    ("steps:\n  - {ask: Where, expect: {probe: p}}\n", 2, "expects nothing"),
    ("axis: corection\nsteps:\n" + ASK, 1, "Did you mean 'correction'?"),
    ("values: {a: plcae}\nsteps:\n" + ASK, 1, "Did you mean 'place'?"),
    ("vocabularies: {a: $a}\nvalues: {b: a}\nsteps:\n" + ASK, 2, "Does one name itself?"),
    ("steps:\n  - noise: 100001\n" + ASK, 2, "100000"),
    ("version: 2\nsteps: []\n", 1, "Upgrade pytest-memeval"),
    ("steps:\n" + ASK + "---\nsteps: []\n", 4, "a second document"),
    ("", 1, "not a scenario file"),
    ("steps: " + "[" * 10_000, 1, "more than 16 levels"),
    ("steps: &a [*a]", 1, "has no anchor"),
    (BOMB, 6, "Use fewer aliases"),
]


@pytest.mark.parametrize(("text", "line", "says"), MISTAKES, ids=[m[2] for m in MISTAKES])
def test_a_mistake_names_file_line_and_remedy(tmp_path, text, line, says):
    with pytest.raises(InputError) as caught:
        own_suite(tmp_path, text)
    assert str(caught.value).startswith(f"{tmp_path / 'own.memeval.yaml'}:{line}: ")
    assert says in str(caught.value)


SPELLINGS = [
    "{t:%Y-%m-%d %H:%M}",
    "{t:%Y/%m/%d}T{t:%H:%M:%S}Z",
    "{t.day} {month} {t.year}, {t:%H:%M}",
    "{month:.3} {t.day}th, {t.year} at {hour}:{t:%M} {half}",
    "{t.year}年{t.month}月{t.day}日 {t:%H:%M}",
]
MONTHS = "January February March April May June July August September October November December"


@given(st.datetimes(datetime(1000, 1, 2), datetime(8999, 1, 1)), st.integers(-720, 840))  # noqa: DTZ001
def test_every_spelling_of_a_time_reads_the_same(naive, offset):
    time = naive.replace(second=0, microsecond=0, tzinfo=UTC)
    words = {
        "month": MONTHS.split()[time.month - 1],
        "hour": time.hour % 12 or 12,
        "half": "AM" if time.hour < 12 else "p.m.",
    }
    assert {parse_time(form.format(t=time, **words)) for form in SPELLINGS} == {time}
    assert parse_time(time.astimezone(timezone(timedelta(minutes=offset))).isoformat()) == time


@pytest.mark.parametrize(
    ("typed", "end"),
    [("90 min", "01-31T01:30"), ("1 Month", "02-29T00:00"), ("a week and 1.5 days", "02-08T12:00")],
)
def test_durations(typed, end):
    start = datetime(2024, 1, 31, tzinfo=UTC)
    assert parse_duration(typed).after(start) == datetime.fromisoformat(f"2024-{end}Z")


KEYS = sorted({key for m in (*spec.STEPS.values(), spec.Expect) for key in m.model_fields})
SCALARS = st.sampled_from(["true", "3", "all", "$x", "2024-03-09", "2 days", "a", ""]) | st.text()
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS), inner)
)


@given(st.data())
def test_a_changed_file_is_read_or_refused_clearly(tmp_path_factory, data):
    tree = yaml.load(SAMPLE.read_text("utf-8"), yaml.CBaseLoader)
    steps = [step for scenario in tree["scenarios"] for step in scenario["steps"]]
    step = steps[data.draw(st.integers(0, len(steps) - 1))]
    step[data.draw(st.sampled_from([*step, *step, *KEYS]))] = data.draw(VALUES)
    path = tmp_path_factory.getbasetemp() / "changed.yaml"
    path.write_text(yaml.dump(tree, Dumper=yaml.CSafeDumper), "utf-8")
    try:
        assert all(ref.load().probes for ref in load(path).cases)
    except InputError as error:
        assert str(error).startswith(f"{path}:")


def test_the_published_schema_is_current_and_fits_real_files():
    schema = json.loads((ROOT / "docs/schemas/scenario.schema.json").read_text())
    assert schema == spec.json_schema(), "run: memeval schema scenario"
    validator = jsonschema.Draft202012Validator(schema)

    def as_an_editor_reads(text):
        # libyaml refuses the half of an emoji that one scenario tells.
        text = text.replace(r"\ud83d", "")
        return json.loads(json.dumps(yaml.load(text, yaml.CSafeLoader), default=str))

    for path in (SAMPLE, *(ROOT / f"suites/lifecycle/{axis}.yaml" for axis in AXES)):
        validator.validate(as_an_editor_reads(path.read_text("utf-8")))
    assert not validator.is_valid(as_an_editor_reads("steps:\n  - sya: Hello\n"))


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("{share: all}", "`reader` is missing"),
        ("{share: all, reader: }", "give one user or scope"),
        ("{share: all, reader: [ben, cleo]}", "`reader`: give one user or scope"),
        ("{share: all, reader: {usr: ben}}", "Did you mean 'user'"),
        ("{share: all, reader: sam}", "the reader is the owner"),
        ("{share: [], reader: ben}", "shares nothing"),
        ("{share: cod, reader: ben}", "Did you mean 'code'"),
        ("{share: all, reader: ben, id: code}", "the id 'code' is taken"),
        ("{revoke: code}", "no earlier `share` has the id 'code'"),
    ],
)
def test_a_mistake_in_a_grant_is_explained(tmp_path, step, message):
    with pytest.raises(InputError, match=f"yaml:3: .*{message}"):
        own_suite(tmp_path, f"steps:\n  - {{say: Oxmere, id: code}}\n  - {step}\n{ASK}")


def test_a_list_of_readers_gets_a_grant_each(tmp_path):
    text = """
        values: {team: 3 person}
        steps:
          - say: The shed code is QK436.
          - {share: all, reader: $team, id: grants}
          - revoke: grants
          - {export: true, expect: {present: QK436}}
        """
    grants = [step.grant for step in own_case(tmp_path, text).steps if hasattr(step, "grant")]
    assert len({grant.reader for grant in grants}) == 3
    assert [grant.id for grant in grants] == ["grants-1", "grants-2", "grants-3"] * 2
