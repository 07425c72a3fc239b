"""Which requests count as the same, and what becomes of the values in a reply."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import uuid4

import pytest

from pytest_memeval import Event, Scope
from pytest_memeval.errors import EngineError
from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.play.aliases import Aliases
from tests.models.gateway.upstream import KEY, Raw

WRITTEN = [
    *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%Y%m%d%H%M"),
    *("%Y-%m-%dT%H:%M:%S.%f+00:00", "%Y-%m-%d %H:%M:%S UTC", "%Y-%m-%dT%H:%M:%SZ"),
    *("%B %d, %Y", "%A, %B %d, %Y at %I:%M %p", "%d %b %Y", "%a %b %d %H:%M:%S %Y"),
    *("%a, %d %b %Y %H:%M:%S GMT", "%I:%M %p on %d %B, %Y", "%Y-%m-%d (%A)", "%Y年%m月%d日"),
    *("%H:%M:%S", "%s", "%s.%f", "%s000", "%m/%d/%Y, %I:%M:%S\u202f%p"),
]


def counting(upstream):
    numbers = count(1)
    upstream.script = lambda _: f"reply {next(numbers)}"


def missed(door, prompt, **more):
    assert door.ask(prompt, **more).status_code == 400
    with pytest.raises(EngineError, match="was not recorded") as caught:
        door.tab.check()
    return str(caught.value)


def telling(text, time=datetime(2023, 3, 6, tzinfo=UTC)):
    tab = Tab("case")
    tab.calling("ingest", [Event(id="1", text=text, time=time, scope=Scope(user="u"), session="s")])
    return tab


def test_today_may_be_written_in_many_ways(run, at):
    for replay, now in (("auto", at.first), ("only", at.later)):
        door = run(replay)
        with at(now):
            for number, form in enumerate(WRITTEN):
                prompt = f"Form {'x' * number}. It is {now.strftime(form)}, so think."
                assert door.say(prompt) == prompt


def test_a_reply_may_write_the_values_otherwise(run, upstream, at):
    old, new = uuid4(), uuid4()
    upstream.script = lambda _: f"{old.hex}: Thursday, January 30th, 2031, 30/01/2031, 2023-03-06"
    with at(at.first):
        run().say(f"{old} on {at.first.isoformat()}")
    with at(at.later):
        reply = run("only").say(f"{new} on {at.later.isoformat()}")
    assert reply == f"{new.hex}: Wednesday, March 5th, 2031, 05/03/2031, 2023-03-06"


def test_a_timestamp_is_renewed_beside_a_date_that_is_not(run, at):
    for replay, seconds in (("auto", 0), ("only", 90)):
        with at(at.first + timedelta(seconds=seconds)) as now:
            prompt = f"Today is {now:%F}. Stamp it with {now.isoformat()}."
            assert run(replay).say(prompt) == prompt


def test_our_own_ids_and_scopes_are_renewed(run):
    for replay in ("auto", "only"):
        aliases = Aliases("case")
        scope = aliases.scope(Scope(user="ann", workspace="home", project="hives"))
        prompt = f'{{"id": "{aliases.id("a")}"}}\\n{aliases.id("b")} {scope.key} {scope.project}'
        assert run(replay).say(prompt) == prompt


def test_ids_keep_their_places(run, upstream):
    upstream.script = lambda prompt: f"Delete {prompt.split()[1]}"
    run().say(f"{uuid4()} {uuid4()}")
    first, second = uuid4(), uuid4()
    assert run("only").say(f"{first} {second}") == f"Delete {second}"
    assert "ids are equal" in missed(run("only"), f"{first} {first}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Due on 2023-03-06.", "Due on 2023-03-07."),
        ("Said on 2031-01-30.", "Said on 2023-03-06."),
        ("We meet at 09:30.", "We meet at 10:30."),
        ("We meet on Thursday.", "We meet on Friday."),
        ("Call 1700000000.", "Call 1700000001."),
        ("The code is 4471.", "The code is 4472."),
    ],
)
def test_a_changed_value_is_a_miss(run, at, old, new):
    with at(at.first):
        run().say(old)
        message = missed(run("only"), new)
    gone, come = message.splitlines()[-2:]
    assert gone.startswith("- ") and old.split()[-1].rstrip(".") in gone
    assert come.startswith("+ ") and new.split()[-1].rstrip(".") in come


def test_a_changed_model_or_parameter_is_a_miss(run):
    run().say("Hello", model="m-2031-01-30")
    assert '+ model: "m-2031-01-31"' in missed(run("only"), "Hello", model="m-2031-01-31")
    assert "+ temperature: 1" in missed(run("only"), "Hello", model="m-2031-01-30", temperature=1)


def test_a_miss_shows_the_difference_from_the_nearest_request(run):
    rules = "".join(f"Rule {n} is long enough to be worth keeping once.\n" for n in range(60))
    door = run()
    for text in ("I keep bees in Oxmere.", "I work at Brindle now.", "My cat is Pellam."):
        door.say(f"{rules}Be brief.\n{text}")
    message = missed(run("only"), f"{rules}Be very brief.\nI work at Brindle now.")
    assert message.splitlines()[2:] == ["- Be brief.", "+ Be very brief."]


def test_a_miss_says_when_there_is_nothing_or_damage(run, folder):
    assert f"{folder} holds no recordings" in missed(run("only"), "Hello")
    run().say("Hello")
    [path] = folder.glob("v1/*/*")
    path.write_bytes(path.read_bytes()[:40])
    assert f"{path} is damaged" in missed(run("only"), "Hello")
    assert run().say("Hello") == run("only").say("Hello")


@pytest.mark.parametrize("days", [(0, 40), (-40, 0)], ids=["when recorded", "when replayed"])
def test_a_date_of_the_case_may_happen_to_be_today(run, upstream, at, days):
    upstream.script = lambda prompt: prompt[:20]
    for replay, offset in zip(("auto", "only"), days, strict=True):
        with at(at.first + timedelta(offset)) as now:
            door = run(replay, telling("Hello", at.first))
            assert door.say(f"Said on 2031-01-30. Today is {now:%F}.").startswith(
                "Said on 2031-01-30"
            )


def test_what_a_case_says_is_never_chance(run, upstream, at):
    with at(at.first):
        for text in (uuid4(), uuid4(), "2031-02-03", "2031-02-04"):
            run(tab=telling(f"Mine is {text}")).embed(f"Mine is {text}")
    assert len(upstream.requests) == 4


def test_further_values_can_be_ignored(run):
    ignore = [r"req_\w+"]
    run(ignore=ignore).say("Trace req_a1 here")
    assert run("only", ignore=ignore).say("Trace req_zz99 here") == "Trace req_zz99 here"


def test_asking_again_in_a_case_gives_a_new_reply(run, upstream):
    counting(upstream)
    for replay in ("auto", "auto", "only"):
        door = run(replay)
        assert [door.say("Again?"), door.say("Again?")] == ["reply 1", "reply 2"]
    assert door.say("Again?") == "reply 2"


def test_each_repeat_has_its_own_replies(run, upstream):
    counting(upstream)
    assert [run(tab=Tab("a", n)).say("Hi") for n in (1, 2, 1)] == ["reply 1", "reply 2", "reply 1"]
    assert "not for run 3" in missed(run("only", Tab("a", 3)), "Hi")


def test_a_confirming_play_is_fresh_when_live_and_is_replayed(run, upstream):
    counting(upstream)
    plays = [("auto", 0), ("auto", 1), ("auto", 1), ("only", 0), ("only", 1), ("only", 2)]
    replies = [run(replay, Tab("a", take=take)).say("Hi")[-1] for replay, take in plays]
    assert "".join(replies) == "123131"


def test_off_neither_replays_nor_records(run, upstream):
    counting(upstream)
    replies = [run(replay).say("Hi")[-1] for replay in ("off", "auto", "off", "only")]
    assert "".join(replies) == "1232"


def test_another_server_is_called_anew_but_replayed_anywhere(run, upstream):
    counting(upstream)
    run().say("Hi")
    assert run(base_url=upstream.url.replace("/v1", "/other/v1")).say("Hi") == "reply 2"
    assert run("only", base_url="https://models.example/v1").say("Hi").startswith("reply")


@pytest.mark.parametrize("stream", [False, True])
def test_parallel_writers_all_get_the_reply_that_is_kept(run, upstream, folder, stream):
    counting(upstream)
    doors = [run() for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        replies = set(threads.map(lambda door: door.ask("Hi", stream=stream).text, doors))
    assert len(upstream.requests) == 1
    assert replies == {run("only").ask("Hi", stream=stream).text}
    assert [path.suffix for path in folder.glob("v1/*/*")] == [".gz"]


def test_recordings_are_small_and_hold_no_secret(run, upstream, folder):
    rules = "".join(f"{os.urandom(9).hex()} is rule {n}. " for n in range(1000))
    upstream.script = lambda _: f"Your key is {KEY}"
    door = run()
    for number in range(20):
        door.say(f"Note {number}. {rules} Key: {KEY} {door.gateway.api_key}", api_key="hunter2")
    files = list(folder.glob("v1/*/*"))
    assert sum(path.stat().st_size for path in files) < len(rules) + 20 * 600
    text = b"".join(gzip.decompress(path.read_bytes()) for path in files).decode().lower()
    for secret in (KEY, door.gateway.api_key[8:], "hunter2", "authorization", "127.0.0.1"):
        assert secret not in text


def test_a_vector_may_hold_the_digits_of_a_secret(run, upstream):
    upstream.script = lambda _: Raw([b'{"data": [{"embedding": [0.0918273645]}]}'])
    assert run(api_key="91827364").embed("Hi") == run("only").embed("Hi") == [[0.0918273645]]
