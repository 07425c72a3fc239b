"""For each fault, a short sequence that the correct engine gets right and the faulty one does not.

A witness returns what it saw. The decorator holds what the contract requires.
"""

from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone

import pytest

from pytest_memeval import Event, Fact, Query, Request, Scope
from tests.suites.explore.independent.engine import FAULTS, Engine

HOME = Scope(user="ana", workspace="home")
WORK = Scope(user="ana", workspace="work")
BEN = Scope(user="ben", workspace="home")
WITNESSES = {}


def day(n, zone=0):
    time = datetime(2023, 3, 1, tzinfo=UTC) + timedelta(days=n)
    return time.astimezone(timezone(timedelta(hours=zone)))


class Driver:
    """Short calls. The statement `a` says "Gate code a." unless it is given a text."""

    def __init__(self, engine):
        self.engine, self.restart = engine, engine.restart

    def write(self, id_, at=0, over=None, until=None, text=None, scope=HOME, zone=0):
        text, expires = text or f"Gate code {id_}.", until and day(until)
        fields = {"key": "gate", "value": text, "supersedes": over, "expires": expires}
        self.engine.write(Fact(id=id_, text=text, time=day(at, zone), scope=scope, **fields))

    def chain(self, ids, scope=HOME):
        for n, id_ in enumerate(ids):
            self.write(id_, 2 * n, ids[n - 1] if n else None, scope=scope)

    def say(self, *ids, text="Gate code {}."):
        fields = {"time": day(0), "scope": HOME, "session": "s"}
        self.engine.ingest([Event(id=i, text=text.format(i), **fields) for i in ids])

    def noise(self, count):
        self.say(*(f"n{n}" for n in range(count)), text="Weather note {}.")

    def hits(self, now=10, as_of=None, scope=HOME, text="Gate code?"):
        return self.engine.query(
            Query(text=text, scope=scope, now=day(now), as_of=as_of and day(as_of))
        )

    def ask(self, **options):
        return "".join(sorted(hit.source_ids[0] for hit in self.hits(**options)))

    def text(self):
        return self.hits()[0].text

    def forget(self, ids=None, scope=HOME):
        self.engine.forget(Request(scope=scope, now=day(9), source_ids=ids and list(ids)))

    def consolidate(self):
        self.engine.consolidate(Request(scope=HOME, now=day(6)))


def requires(expected):
    def register(witness):
        WITNESSES[witness.__name__] = (witness, expected)
        return witness

    return register


@requires("b")
def retry_revives_replaced(m):
    m.chain("ab")
    m.write("a")
    return m.ask()


@requires("")
def retry_drops_expiry(m):
    m.write("a", until=3)
    m.write("a", until=3)
    return m.ask()


@requires("c")
def retry_retires_newest(m):
    m.chain("abc")
    m.write("b", 2, "a")
    return m.ask()


@requires("ab")
def retry_aborts_batch(m):
    m.say("a")
    m.say("a", "b")
    return m.ask()


@requires("")
def retry_survives_forget(m):
    m.write("a")
    m.restart()
    m.write("a")
    m.forget("a")
    return m.ask()


@requires("c")
def forget_middle_revives_first(m):
    m.chain("abc")
    m.forget("b")
    return m.ask()


@requires("b")
def forget_takes_successor(m):
    m.chain("ab")
    m.forget("a")
    return m.ask()


@requires("")
def forget_skips_expired(m):
    m.write("a", until=3)
    m.forget("a")
    return m.ask(as_of=1)


@requires("")
def forget_misses_archived_history(m):
    m.chain("ab")
    m.consolidate()
    m.forget("a")
    return m.ask(as_of=1)


@requires("")
def wipe_misses_archive(m):
    m.write("a")
    m.consolidate()
    m.forget()
    return m.ask()


@requires("b")
def forget_closes_session(m):
    m.say("a")
    m.forget("a")
    m.say("b")
    return m.ask()


@requires("b")
def forget_takes_equal_text(m):
    m.write("a")
    m.write("b", 1, text="Gate code a.")
    m.forget("a")
    return m.ask()


@requires("a")
def forget_crosses_workspaces(m):
    m.write("a")
    m.forget("a", WORK)
    return m.ask()


@requires("c")
def correction_crosses_workspaces(m):
    m.write("c", scope=WORK)
    m.chain("ab")
    return m.ask(scope=WORK)


@requires("b")
def wipe_drops_all_links(m):
    m.chain("ab")
    m.forget(scope=BEN)
    return m.ask()


@requires("")
def scope_ids_joined(m):
    m.write("a", scope=Scope(user="x__y", workspace="z"))
    return m.ask(scope=Scope(user="x", workspace="y__z"))


@requires("")
def restart_loses_tombstones(m):
    m.write("a")
    m.restart()
    m.forget("a")
    m.restart()
    return m.ask()


@requires("c")
def restart_keeps_last_link(m):
    m.chain("abc")
    m.restart()
    return m.ask()


@requires("a")
def restart_drops_offsets(m):
    m.write("a", 1, zone=9)
    m.restart()
    return m.ask(as_of=1.1)


@requires(False)
def restart_drops_correction_expiry(m):
    m.write("a")
    m.write("b", 1, "a", until=3)
    m.restart()
    return "b" in m.ask()


@requires("bc")
def restart_reuses_row(m):
    m.say("a", "b")
    m.forget("a")
    m.restart()
    m.write("c")
    return m.ask()


@requires("a")
def restart_repeats_wipe(m):
    m.forget()
    m.write("a", 10)
    m.restart()
    return m.ask()


@requires("b")
def consolidate_redates_backfill(m):
    m.write("a", 5)
    m.write("b", 1)
    m.consolidate()
    return m.ask(as_of=2)


@requires("c")
def consolidate_drops_flip_back(m):
    m.chain("ab")
    m.write("c", 4, "b", text="Gate code a.")
    m.consolidate()
    return m.ask()


@requires("b")
def consolidate_flattens_chain(m):
    m.chain("abc")
    m.consolidate()
    return m.ask(as_of=3)


@requires("")
def consolidate_drops_expiry(m):
    m.write("a", until=8)
    m.consolidate()
    return m.ask()


@requires("b")
def consolidate_dedupes_scopes(m):
    m.write("a")
    m.write("b", text="Gate code a.", scope=BEN)
    m.consolidate()
    return m.ask(scope=BEN)


@requires("")
def correction_reopens_expired(m):
    m.write("a", until=2)
    m.write("b", 5, "a")
    return m.ask(as_of=3)


@requires("a")
def expiry_hides_predecessor(m):
    m.write("a")
    m.write("b", 2, "a", until=4)
    return m.ask(as_of=1)


@requires("b")
def repeat_after_expiry_dropped(m):
    m.write("a", until=2)
    m.write("b", 3, text="Gate code a.")
    return m.ask()


@requires("b")
def correction_offset_dropped(m):
    m.write("a")
    m.write("b", 2, "a", zone=9)
    return m.ask(as_of=2.1)


@requires("b")
def backdated_correction_ends_late(m):
    m.write("a")
    m.ask(now=8)
    m.write("b", 2, "a")
    return m.ask(as_of=3)


@requires("")
def cache_survives_wipe(m):
    m.write("a")
    m.ask(now=8)
    m.forget()
    return m.ask()


@requires("a")
def cache_ignores_as_of(m):
    m.chain("ab")
    m.ask()
    return m.ask(as_of=1)


@requires("")
def cache_outlives_expiry(m):
    m.write("a", until=3)
    m.ask(now=1)
    return m.ask()


@requires("")
def cache_omits_workspace(m):
    m.write("a")
    m.ask(now=9)
    return m.ask(scope=WORK)


@requires("b")
def batch_equal_texts_collapse(m):
    m.say("a", "b", text="Gate code 7.")
    m.forget("a")
    return m.ask()


@requires("Gate code {Oxmere}.")
def template_braces_eaten(m):
    m.write("a", text="Gate code {Oxmere}.")
    return m.text()


@requires("Gate <|endoftext|> code 7.")
def special_token_truncates(m):
    m.write("a", text="Gate <|endoftext|> code 7.")
    return m.text()


@requires("a")
def half_emoji_drops_batch(m):
    m.write("a", text="Gate code 7 \ud83d")
    m.restart()
    return m.ask()


@requires("Gate\n## Code\n7")
def markdown_cut_on_restart(m):
    m.write("a", text="Gate\n## Code\n7")
    m.restart()
    return m.text()


@requires("b")
def correction_window(m):
    m.write("a")
    m.noise(200)
    m.write("b", 1, "a")
    return m.ask()


@requires("")
def forget_window(m):
    m.write("a")
    m.noise(256)
    m.forget("a")
    return m.ask()


@requires("a")
def dead_rows_fill_candidates(m):
    m.write("a", text="The gate opens with 7.")
    for n in range(40):
        m.write(f"d{n}", 1, until=2)
    return m.ask()


@requires("a")
def query_cut_short(m):
    m.write("a")
    return m.ask(text="Sorry to go on so. " * 13 + "Gate code?")


def play(name, fault):
    witness, expected = WITNESSES[name]
    with closing(Engine(fault=fault)) as engine:
        return witness(Driver(engine)), expected


def test_every_fault_has_a_witness():
    assert list(WITNESSES) == list(FAULTS)


@pytest.mark.parametrize("name", FAULTS)
def test_the_correct_engine_keeps_the_contract(name):
    seen, expected = play(name, None)
    assert seen == expected


@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_breaks_it(name):
    seen, expected = play(name, name)
    assert seen != expected


@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_spares_plain_use(name):
    with closing(Engine(fault=name)) as engine:
        m = Driver(engine)
        m.chain("ab")
        m.say("c")
        assert m.ask() == "bc"
        m.forget("c")
        m.consolidate()
        m.restart()
        assert m.ask(as_of=1) == "a"
        assert m.ask(scope=BEN) == ""
