import json
import shutil

import pytest

from pytest_memeval import InputError
from pytest_memeval.files import builtin_suites_folder
from tests.suites.streammembench.support import (
    GATE,
    SAFE,
    SHED,
    VAN,
    anchor,
    load,
    segment,
    write_day,
)

SMOKE = builtin_suites_folder() / "streammembench"
SEGMENTS, TASKS = "segments/LABEL_who/DAY1.json", "evidence_tasks/LABEL_who/DAY1.clean.json"


def events_of(suite):
    return [event for step in suite.cases[0].load().steps for event in step.events]


def edit(path, change):
    content = json.loads(path.read_text(encoding="utf-8"))
    change(content)
    path.write_text(json.dumps(content), encoding="utf-8")


def test_the_smoke_tier_has_both_languages_and_says_what_it_is():
    suite = load()
    assert [(case.id, len(case.probes)) for case in suite.cases] == [
        ("en-S1_MIRA", 5),
        ("en-S2_OSKAR", 5),
        ("zh-S1_MIRA", 5),
        ("zh-S2_OSKAR", 5),
    ]
    assert set(suite.warnings) == {"loader_unverified", "smoke_data"}
    assert not suite.whole


@pytest.mark.parametrize(
    ("language", "speaker", "text"),
    [
        ("English", "Tobin", "Morning. The kiln is still warm from last night."),
        ("zh", "托宾", "早。窑从昨晚到现在还是温的。"),
    ],
)
def test_dialog_has_a_speaker_and_narration_has_none(language, speaker, text):
    events = events_of(load(language=language))
    assert (events[2].speaker, events[2].text) == (speaker, text)
    assert events[0].speaker is None


def test_days_and_segments_are_put_in_time_order(tmp_path):
    write_day(tmp_path, [segment(1, ["day ten"], [anchor("a")])], day="DAY10")
    day = [
        segment(9, ["past midnight"], time_range="00:00:00 - 00:05:00"),
        segment(8, ["to midnight"], time_range="23:55:00 - 00:00:00"),
        segment(5, ["noon"], time_range="12:00 – 12:05"),
        segment(6, ["morning", "later"], time_range="9:00:00-9:05:00"),
    ]
    write_day(tmp_path, day, day="DAY2")
    assert [(event.text, f"{event.time:%d %H:%M:%S}") for event in events_of(load(tmp_path))] == [
        ("morning", "02 09:00:00"),
        ("later", "02 09:02:30"),
        ("noon", "02 12:00:00"),
        ("to midnight", "02 23:55:00"),
        ("past midnight", "03 00:00:00"),
        ("day ten", "10 11:00:00"),
    ]


def test_anchors_with_one_evidence_id_stay_apart(tmp_path):
    write_day(tmp_path, [segment(0, ["x"], [anchor("a"), anchor("a")])])
    assert [probe.id for probe in load(tmp_path).cases[0].probes] == [SHED, SAFE]


def test_a_segment_without_observations_is_read_from_its_text(data):
    before = load(data).hash
    edit(data / SEGMENTS, lambda day: day["segments"][0]["stream_segment"].pop("observations"))
    assert load(data).hash == before


def test_the_hash_follows_the_content_and_not_its_encoding(data):
    before = load(data).hash
    text = json.dumps(json.loads((data / TASKS).read_text()), indent=2)
    (data / TASKS).write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert load(data).hash == before
    (data / TASKS).write_text(text.replace("LABEL_later", "other"))
    assert load(data).hash != before


def test_a_repository_with_both_releases_needs_a_choice(tmp_path):
    shutil.copytree(SMOKE / "smoke_zh", tmp_path / "data/streammembench_v1")
    shutil.copytree(SMOKE / "smoke_en", tmp_path / "data/streammembench_v1_en")
    with pytest.raises(InputError, match=r"streammembench_v1 \(zh\), streammembench_v1_en \(en\)"):
        load(tmp_path)
    assert load(tmp_path, language="zh").details["languages"] == ["zh"]
    with pytest.raises(InputError, match="sets language = 'en'"):
        load(tmp_path / "data/streammembench_v1", language="en")


@pytest.mark.parametrize(("tier", "sizes"), [("smoke", [3]), ("mini", [3, 3]), (None, [5, 5])])
def test_a_smaller_tier_is_the_start_of_the_stream(tier, sizes):
    assert [len(case.probes) for case in load(SMOKE / "smoke_en", tier).cases] == sizes


def test_a_part_of_the_release_is_not_taken_for_the_whole(suite):
    assert not suite.whole
    assert "5 segments and 4 anchors" in suite.warnings["stream_partial_release"]
    assert "loader_unverified" in suite.warnings


def test_an_anchor_that_is_left_out_is_a_departure(data):
    suite = load(data, leave_out=[f"en-LABEL_who::{SAFE}"])
    assert [probe.id for probe in suite.cases[0].probes] == [SHED, GATE, VAN]
    assert SAFE in suite.departures[-1]
    assert suite.hash != load(data).hash


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        (
            TASKS,
            lambda day: day["items"][1]["evidence_anchors"][0]["tasks"].pop("followup_task"),
            r"items\[1\]\.evidence_anchors\[0\]\.tasks\.followup_task is missing",
        ),
        (
            TASKS,
            lambda day: day["items"][0]["evidence_anchors"][0].update(evidence_statement=" "),
            "evidence_statement is empty",
        ),
        (TASKS, lambda day: day["items"][0].update(segment_id=77), "about segment 77"),
        (TASKS, lambda day: day.update(items=[]), "no evidence anchors"),
        (SEGMENTS, lambda day: day["segments"][1].update(segment_id=0), "two segments have"),
        (SEGMENTS, lambda day: day["segments"][1].update(time_range="noon"), "time_range 'noon'"),
        (SEGMENTS, lambda day: day["segments"][0].update(stream_segment={}), "has tasks, but"),
        (SEGMENTS, lambda day: day["segments"][0].update(stream_segment=3), "must be an object"),
    ],
)
def test_a_bad_record_is_named(data, file, change, message):
    edit(data / file, change)
    with pytest.raises(InputError, match=message):
        load(data)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"items": [\n{"segment_id"', "DAY1.clean.json:2:14: not JSON"),
        ("[" * 100_000, "nested too deeply"),
        ("[]", "the top level must be an object"),
        ("version https://git-lfs.github.com/spec/v1", "git lfs pull"),
    ],
    ids=["cut", "deep", "list", "lfs"],
)
def test_a_bad_file_is_named(data, content, message):
    (data / TASKS).write_text(content)
    with pytest.raises(InputError, match=message):
        load(data)


def test_bad_choices_say_what_to_do(data):
    for arguments, message in [
        ({"tier": "full"}, "needs the release"),
        ({"tier": "stress"}, "Choose from: smoke, mini, full"),
        ({"data": data / TASKS}, "Give the folder that holds `segments`"),
        ({"data": data / "absent"}, "no such folder"),
        ({"profile": "official"}, "has no official profile"),
        ({"votes": 2}, "must be odd"),
        ({"langauge": "en"}, "Did you mean 'language'"),
        ({"leave_out": ["day1"]}, "no anchor 'day1'"),
    ]:
        with pytest.raises(InputError, match=message):
            load(**arguments)


def test_tasks_without_their_stream_are_refused(data):
    (data / SEGMENTS).unlink()
    with pytest.raises(InputError, match=r"its stream, segments/LABEL_who/DAY1\.json, is missing"):
        load(data)


def test_data_that_changes_after_collection_is_refused(data, suite):
    edit(data / SEGMENTS, lambda day: day["segments"].pop())
    with pytest.raises(InputError, match="changed after collection"):
        suite.cases[0].load()
