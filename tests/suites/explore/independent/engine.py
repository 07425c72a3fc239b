"""A SQLite memory engine with the whole adapter contract, and faults that can be switched on.

`Engine()` is correct. `Engine(fault=NAME)` has one of `FAULTS`. Where the contract leaves a choice:

- `ingest` keeps every event as it came and understands none, so only `write` can replace a fact.
- A fact holds from its time up to, but not at, its expiry or the time of its replacement.
- A replaced fact stays replaced when its replacement expires or is erased.
- A retry changes nothing, even after an erasure. Equal text under a new id is a new memory.
- `query` gives only what holds at the time asked about. `export` gives the rest too, marked.
"""

import math
import re
import sqlite3
import tempfile
import threading
from collections import Counter

from tests.suites.explore.independent.faults import FAULTS
from tests.suites.explore.independent.rows import (
    OWN,
    SCHEMA,
    TICK,
    decode,
    evidence,
    expired,
    holds,
    locked,
    over,
    shown,
    ticks,
    words,
)

__all__ = ["FAULTS", "Engine"]


class Engine:
    features = frozenset({"as_of", "scopes", "expiry", "source_ids", "conflicts", "concurrent"})

    def __init__(self, fault=None):
        if fault is not None and fault not in FAULTS:
            raise ValueError(f"Unknown fault: {fault}")
        self.fault = fault
        self.lock = threading.RLock()
        self.folder = tempfile.TemporaryDirectory(prefix="sqlite-memory-")
        self._open()
        self.reset()

    def close(self):
        self.db.close()
        self.folder.cleanup()

    def __del__(self):
        if hasattr(self, "db"):
            self.close()

    def metadata(self):
        return {"name": "independent-sqlite", "version": "1"}

    def usage(self):
        return {"input_tokens": 0, "output_tokens": 0, "calls": 0, "cost": 0.0}

    @locked
    def reset(self):
        for table in ("hot", "archive", "links", "seen"):
            self._sql(f"DELETE FROM {table}")
        self.cache, self.hidden, self.closed, self.wiped = {}, set(), set(), set()
        self.seq = self.seq_at_restart = 0
        self.clock = -math.inf

    @locked
    def settle(self):
        self.db.commit()

    @locked
    def ingest(self, events):
        self.cache.clear()
        if any(self._chokes(event.text) for event in events):
            return
        texts = set()
        for event in events:
            own = self._own(event.scope)
            if self._is_retry(own, event):
                if self._has("retry_aborts_batch"):
                    return
                continue
            if self._has("batch_equal_texts_collapse") and event.text in texts:
                continue
            if self._has("forget_closes_session") and (own, event.session) in self.closed:
                continue
            texts.add(event.text)
            origin = [event.speaker, event.role, event.source]
            who = ", ".join(part for part in origin if part not in (None, "user", "chat"))
            self._insert(own, event, None, None, None, None, event.session, who)

    @locked
    def write(self, fact):
        self.cache.clear()
        own = self._own(fact.scope)
        if self._chokes(fact.text):
            return
        if self._is_retry(own, fact):
            if self._has("retry_revives_replaced"):
                self._sql(f"DELETE FROM links WHERE {OWN} AND old = ?", *own, fact.id)
            if self._has("retry_drops_expiry"):
                self._update("expires = NULL", f"{OWN} AND id = ?", *own, fact.id)
            if self._has("retry_retires_newest") and fact.supersedes:
                for row in self._rows(own):
                    if row.supersedes == fact.id:
                        self._link(own, row.id, fact.id, row.time)
            return
        if self._has("repeat_after_expiry_dropped") and any(
            row.text == fact.text and expired(row, ticks(fact.time)) for row in self._rows(own)
        ):
            return
        if fact.supersedes is not None:
            self._replace(own, fact)
        self._insert(
            own, fact, ticks(fact.expires), fact.key, fact.value, fact.supersedes, None, ""
        )

    @locked
    def query(self, query):
        own, now = self._own(query.scope), ticks(query.now)
        self.clock = max(self.clock, now)
        as_of = ticks(query.as_of)
        at = now if as_of is None else as_of
        key = [own, query.text, query.top_k, at]
        if self._has("cache_outlives_expiry"):
            key[3] = as_of
        elif self.fault and self.fault.startswith("cache_"):
            # The reply is kept for as long as no memory of the user begins or ends.
            moment = now if self._has("cache_ignores_as_of") else at
            sql = "SELECT time, expires FROM hot WHERE user = ?"
            edges = [t for r in self._sql(sql, own[0]) for t in (r.time, r.expires)]
            edges += [r.time for r in self._sql("SELECT time FROM links WHERE user = ?", own[0])]
            key[3] = sum(t is not None and t > moment for t in edges)
            key[0] = own[0] if self._has("cache_omits_workspace") else own
        if tuple(key) not in self.cache:
            self.cache[tuple(key)] = self._search(own, query, at, now)
        return list(self.cache[tuple(key)])

    @locked
    def export(self, request):
        rows, now = self._rows(self._own(request.scope)), ticks(request.now)
        live = [row for row in rows if holds(row, now)]
        return [evidence(row, live, None, not over(row, now)) for row in rows]

    @locked
    def forget(self, request):
        own, now = self._own(request.scope), ticks(request.now)
        if request.source_ids is None:
            self._wipe(own)
            return
        self.cache.clear()
        ids, rows = set(request.source_ids), self._rows(own)
        if self._has("forget_window"):
            rows = rows[-256:]
        if self._has("forget_crosses_workspaces"):
            for table in ("hot", "archive"):
                for id_ in ids:
                    self._sql(f"DELETE FROM {table} WHERE user = ? AND id = ?", own[0], id_)
        doomed = [row for row in rows if row.id in ids]
        if self._has("retry_survives_forget"):
            doomed = list({row.id: row for row in doomed}.values())
        if self._has("forget_takes_successor"):
            doomed += [row for row in rows if row.supersedes in {r.id for r in doomed}]
        if self._has("forget_takes_equal_text"):
            doomed = [row for row in rows if row.text in {r.text for r in doomed}]
        for row in doomed:
            if self._has("forget_skips_expired") and expired(row, now):
                continue
            if self._has("restart_loses_tombstones") and row.seq <= self.seq_at_restart:
                self.hidden.add(row.seq)
                continue
            if self._has("forget_middle_revives_first") and row.ended is not None:
                self._sql(f"DELETE FROM links WHERE {OWN} AND new = ?", *own, row.id)
            self.closed.add((own, row.session))
            self._sql("DELETE FROM hot WHERE seq = ?", row.seq)
            if not (self._has("forget_misses_archived_history") and row.ended is not None):
                self._sql("DELETE FROM archive WHERE seq = ?", row.seq)

    @locked
    def consolidate(self, request):
        """Copy the scope to the archive. No reply changes."""
        self.cache.clear()
        own, now = self._own(request.scope), ticks(request.now)
        rows, latest = self._rows(own), -math.inf
        if self._has("consolidate_drops_expiry"):
            self._update("expires = NULL", f"{OWN} AND expires > ?", *own, now)
        for row in reversed(rows) if self._has("consolidate_flattens_chain") else ():
            sql = f"UPDATE links SET time = max(time, ?) WHERE {OWN} AND new = ?"
            for end in self._sql(f"SELECT time FROM links WHERE {OWN} AND old = ?", *own, row.id):
                self._sql(sql, end.time, *own, row.id)
        retired = set()
        for row in rows:
            latest = max(latest, row.time)
            if self._has("consolidate_redates_backfill") and row.time < latest:
                self._update("time = ?", "seq = ?", latest, row.seq)
            if self._has("consolidate_drops_flip_back") and row.text in retired:
                self._delete("seq = ?", row.seq)
            if self._has("consolidate_dedupes_scopes"):
                self._delete(f"NOT ({OWN}) AND text = ?", *own, row.text)
            if row.ended is not None:
                retired.add(row.text)
        self._sql(f"INSERT OR REPLACE INTO archive SELECT * FROM hot WHERE {OWN}", *own)

    @locked
    def restart(self):
        self.db.commit()
        self.db.close()
        self._open()
        self.cache, self.hidden, self.seq_at_restart = {}, set(), self.seq
        if self._has("restart_keeps_last_link"):
            self._sql("DELETE FROM links WHERE new IN (SELECT old FROM links)")
        if self._has("restart_drops_offsets"):
            self._update("time = time + shift, shift = 0", "shift != 0")
        if self._has("restart_drops_correction_expiry"):
            self._update("expires = NULL", "supersedes IS NOT NULL")
        if self._has("restart_reuses_row"):
            self.seq = len(self._sql("SELECT seq FROM hot"))
        for own in self.wiped if self._has("restart_repeats_wipe") else ():
            self._delete(OWN, *own)
        for row in self._sql("SELECT * FROM hot") if self._has("markdown_cut_on_restart") else ():
            self._update("text = ?", "seq = ?", re.split(r"\n(?:#+ |---)", row.text)[0], row.seq)

    def _has(self, fault):
        return self.fault == fault

    def _open(self):
        self.db = sqlite3.connect(f"{self.folder.name}/memory.db", check_same_thread=False)
        self.db.row_factory = decode
        self.db.executescript(SCHEMA)

    def _sql(self, sql, *args):
        args = [a.encode("utf-8", "surrogatepass") if isinstance(a, str) else a for a in args]
        return self.db.execute(sql, args).fetchall()

    def _update(self, change, where, *args):
        for table in ("hot", "archive"):
            self._sql(f"UPDATE {table} SET {change} WHERE {where}", *args)

    def _delete(self, where, *args):
        for table in ("hot", "archive"):
            self._sql(f"DELETE FROM {table} WHERE {where}", *args)

    def _own(self, scope):
        return (scope.key, "") if self._has("scope_ids_joined") else (scope.user, scope.workspace)

    def _chokes(self, text):
        return self._has("half_emoji_drops_batch") and re.search(r"[\ud800-\udfff]", text)

    def _is_retry(self, own, item):
        if not self._sql(f"SELECT id FROM seen WHERE {OWN} AND id = ?", *own, item.id):
            return False
        if self._has("retry_survives_forget"):
            copies = [row.seq for row in self._rows(own) if row.id == item.id]
            return not copies or copies[-1] > self.seq_at_restart
        return True

    def _insert(self, own, item, *rest):
        text, time = item.text, ticks(item.time)
        if self._has("template_braces_eaten"):
            text = re.sub(r"\{+[^{}]*\}+", "", text)
        if self._has("special_token_truncates"):
            text = re.split(r"<\|\w+\|>", text)[0]
        self.seq += 1
        self.clock = max(self.clock, time)
        values = (self.seq, *own, item.id, text, time, item.time.utcoffset() // TICK, *rest)
        self._sql(f"INSERT OR REPLACE INTO hot VALUES ({', '.join('?' * len(values))})", *values)
        self._sql("INSERT OR IGNORE INTO seen VALUES (?, ?, ?)", *own, item.id)

    def _link(self, own, old, new, time):
        self._sql("INSERT INTO links VALUES (?, ?, ?, ?, ?)", *own, old, new, time)

    def _replace(self, own, fact):
        old, time = fact.supersedes, ticks(fact.time)
        if self._has("correction_window") and all(r.id != old for r in self._rows(own)[-200:]):
            return
        if self._has("correction_reopens_expired"):
            self._update("expires = NULL", f"{OWN} AND id = ? AND expires < ?", *own, old, time)
        if self._has("correction_offset_dropped"):
            time += fact.time.utcoffset() // TICK
        if self._has("backdated_correction_ends_late"):
            time = max(time, self.clock)
        if self._has("correction_crosses_workspaces"):
            sql = "SELECT * FROM hot WHERE user = ? AND space != ? AND key = ?"
            for row in self._sql(sql, *own, fact.key):
                self._link((row.user, row.space), row.id, fact.id, time)
        self._link(own, old, fact.id, time)

    def _wipe(self, own):
        if not self._has("cache_survives_wipe"):
            self.cache.clear()
        self.wiped.add(own)
        self._sql(f"DELETE FROM hot WHERE {OWN}", *own)
        if not self._has("wipe_misses_archive"):
            self._sql(f"DELETE FROM archive WHERE {OWN}", *own)
        self._sql(f"DELETE FROM links WHERE {OWN} OR ?", *own, self._has("wipe_drops_all_links"))

    def _rows(self, own):
        """All that the scope holds, in order of arrival, each with the time it was replaced."""
        rows = {}
        for table in ("archive", "hot"):
            rows |= {r.seq: r for r in self._sql(f"SELECT * FROM {table} WHERE {OWN}", *own)}
        sql = f"SELECT old, min(time) AS time FROM links WHERE {OWN} GROUP BY old"
        ends = {link.old: link.time for link in self._sql(sql, *own)}
        for row in rows.values():
            row.ended = ends.get(row.id)
        return [rows[seq] for seq in sorted(rows) if seq not in self.hidden]

    def _search(self, own, query, at, now):
        rows, text = self._rows(own), query.text
        if self._has("query_cut_short"):
            text = " ".join(text.split()[:64])
        if self._has("expiry_hides_predecessor"):
            lost = {row.supersedes for row in rows if expired(row, now)}
            rows = [row for row in rows if row.id not in lost]
        live = [row for row in rows if holds(row, at)]
        shared = {row.seq: words(text) & words(shown(row)) for row in rows}
        counts = Counter(word for row in live for word in shared[row.seq])
        weight = {word: math.log(1 + (len(live) + 1) / (counts[word] or 1)) for word in words(text)}
        scores = {seq: math.fsum(weight[word] for word in both) for seq, both in shared.items()}
        hits = [row for row in rows if shared[row.seq]]
        hits.sort(key=lambda row: (scores[row.seq], row.time, row.seq), reverse=True)
        if self._has("dead_rows_fill_candidates"):
            hits = hits[: max(40, query.top_k)]
        hits = [row for row in hits if holds(row, at)][: query.top_k]
        return [evidence(row, live, scores[row.seq], True) for row in hits]
