"""The schema of `engine.Engine`, and its pure functions."""

import functools
import re
import unicodedata
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from pytest_memeval import Evidence

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICK = timedelta(microseconds=1)
COLUMNS = "seq, user, space, id, text, time, shift, expires, key, value, supersedes, session, who"
SCHEMA = f"""
PRAGMA synchronous = OFF;
PRAGMA journal_mode = MEMORY;
CREATE TABLE IF NOT EXISTS hot ({COLUMNS}, PRIMARY KEY (seq));
CREATE TABLE IF NOT EXISTS archive ({COLUMNS}, PRIMARY KEY (seq));
CREATE TABLE IF NOT EXISTS links (user, space, old, new, time);
CREATE TABLE IF NOT EXISTS seen (user, space, id, PRIMARY KEY (user, space, id));
"""
OWN = "user = ? AND space = ?"
STOP = "a an and are at did do does for i in is it me my of on the to was what where which who"
STOP_WORDS = frozenset(STOP.split())


def ticks(time):
    return None if time is None else (time - EPOCH) // TICK


@functools.lru_cache(maxsize=20_000)
def words(text):
    folded = unicodedata.normalize("NFKC", text).casefold()
    found = set(re.findall(r"[^\W_]+", folded)) - STOP_WORDS
    for run in re.findall(r"[\u3040-\u9fff]+", folded):
        found.update(run[i : i + 2] for i in range(len(run)))
    return frozenset(w[:-1] if len(w) > 3 and w.endswith("s") else w for w in found)


def decode(cursor, row):
    values = (v.decode("utf-8", "surrogatepass") if isinstance(v, bytes) else v for v in row)
    return SimpleNamespace(**{c[0]: v for c, v in zip(cursor.description, values, strict=True)})


def locked(method):
    @functools.wraps(method)
    def call(self, *args):
        with self.lock:
            return method(self, *args)

    return call


def expired(row, at):
    return row.expires is not None and row.expires <= at


def over(row, at):
    return expired(row, at) or (row.ended is not None and row.ended <= at)


def holds(row, at):
    return row.time <= at and not over(row, at)


def shown(row):
    return f"{row.who}: {row.text}" if row.who else row.text


def evidence(row, live, score, current):
    rivals = live if current and row.key else ()
    return Evidence(
        shown(row),
        source_ids=[row.id],
        score=score,
        time=EPOCH + row.time * TICK,
        current=current,
        supersedes=[row.supersedes] if row.supersedes else [],
        conflicts_with=[r.id for r in rivals if r.key == row.key and r.value != row.value],
    )
