"""Faults behind a window, a cap, a special string, or a second copy of something."""

import re
from dataclasses import replace
from itertools import pairwise

from pytest_memeval import Event, Evidence, Refused
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.adapters.reference.memory import matching
from tests.suites.lifecycle.mutants.making import (
    asking,
    batches,
    events,
    facts,
    fault,
    forgetting,
    keying,
    restarting,
    reworded,
    seeing,
    showing,
    storing,
)

WINDOW = 500


@fault("operational", "not_retrieved", via=asking)
def top_k_capped_at_100(query):
    """No query gets more than a hundred items."""
    return replace(query, top_k=min(query.top_k, 100))


@fault("operational", "wrong_score", via=showing)
def distances_as_scores(found, query):
    """The order is right, but a lower score is better."""
    return [replace(item, score=1 - item.score) for item in found]


@fault("operational", "never_stored not_retrieved", via=storing)
def ends_at_a_special_token(told):
    """A text ends where a tokenizer's end mark stands in it."""
    return reworded(told, lambda text: text.partition("<|endoftext|>")[0])


@fault("operational", "never_stored not_retrieved", via=storing)
def sql_comment(told):
    """A quote ends the text, and the rest is a comment."""
    return reworded(told, lambda text: text.partition("'); --")[0])


@fault("operational", "never_stored not_retrieved", via=storing)
def template_tag_swallows(told):
    """An open template block takes the rest of the text."""
    return reworded(told, lambda text: text.partition("{% raw")[0])


@fault("operational", "refused")
class HalfAnEmojiSinksTheBatch(Reference):
    """The batch is encoded as a whole."""

    def ingest(self, events):
        if any("\ud83d" in event.text for event in events):
            raise Refused("not valid Unicode")
        super().ingest(events)


@fault("operational", "never_stored", via=batches)
def equal_texts_shorten_the_batch(events):
    """Vectors are made for the distinct texts, and zipped with the events."""
    twice = any(a.text == b.text for a, b in pairwise(events))
    return events[: len(events) - twice]


@fault("operational", "not_retrieved", via=asking)
def query_cut_at_2000(query):
    """Only the start of a query is embedded."""
    return replace(query, text=query.text[:2000])


@fault("operational", "duplicated")
class RecentIdsOnly(Reference):
    """A retry is known only while its id is among the latest."""

    def write(self, fact):
        if fact.id in list(self.log[fact.scope])[:-WINDOW]:
            fact = replace(fact, id=f"{fact.id}-again", key=f"{fact.key} copy")
        super().write(fact)


@fault("forgetting", "not_erased", via=forgetting)
def forgets_only_the_recent(ids, held):
    """Ids are looked up in one page of the latest memories."""
    return list(held) if ids is None else [id for id in list(held)[-WINDOW:] if id in ids]


@fault("forgetting", "lost", via=forgetting)
def forgets_by_text(ids, held):
    """All that has the same text goes too."""
    texts = {told.text for id, told in held.items() if ids is None or id in ids}
    return [id for id, told in held.items() if told.text in texts]


@fault("forgetting", "not_erased")
class CopyKeepsTheFirstId(Reference):
    """While a copy is left, the first id goes and the memory stays under it."""

    def forget(self, request):
        held = self.log[request.scope]
        texts = [told.text for told in held.values()]
        for id in request.source_ids or ():
            if id in held and texts.count(held[id].text) > 1:
                self.store(replace(held[id], id="merged"))
        super().forget(request)


@fault("forgetting", "not_erased")
class DailySummary(Reference):
    """Maintenance sums up each session of over five statements, under no source."""

    def reset(self):
        super().reset()
        self.summaries = {}

    def consolidate(self, request):
        sessions = {}
        for told in self.log[request.scope].values():
            if isinstance(told, Event) and len(told.text) < 60:
                sessions.setdefault(told.session, []).append(told.text)
        days = [" ".join(texts) for texts in sessions.values() if len(texts) > 5]
        self.summaries[request.scope] = days

    def export(self, request):
        return [*super().export(request), *map(Evidence, self.summaries.get(request.scope, ()))]


@fault("forgetting", "never_stored")
class ErasedSessionIsClosed(Reference):
    """Once part of a session is erased, all that follows in it is taken for a replay."""

    def reset(self):
        super().reset()
        self.closed = set()

    def forget(self, request):
        held = self.log[request.scope]
        self.closed |= {getattr(held.get(id), "session", None) for id in request.source_ids or ()}
        super().forget(request)

    def ingest(self, events):
        super().ingest([event for event in events if event.session not in self.closed])


@fault("correction", "stale_value")
class CorrectsOnlyTheRecent(Reference):
    """The fact to replace is looked for among the latest."""

    def write(self, fact):
        is_old = fact.supersedes and fact.supersedes in list(self.log[fact.scope])[:-WINDOW]
        super().write(replace(fact, supersedes=None) if is_old else fact)


def _dropping_late(is_dead):
    class Late(Reference):
        def search(self, question, view):
            found = super().search(question, view)
            dead = [m for m in matching(question, view.memories) if is_dead(m, view)]
            return found if len(dead) < 100 else []

    return Late


@fault("correction", "not_retrieved", via=_dropping_late)
def history_dropped_after_the_cut(memory, view):
    """A hundred candidates are fetched, and the replaced ones then dropped."""
    return not memory.expires and not view.holds(memory)


@fault("decay", "not_retrieved", via=_dropping_late)
def expired_dropped_after_the_cut(memory, view):
    """A hundred candidates are fetched, and the expired ones then dropped."""
    return memory.expires and not view.holds(memory)


@fault("decay", "marked_past")
class ExpiredCopyBlocks(Reference):
    """A fact is taken for a duplicate of one that has expired."""

    def write(self, fact):
        held = self.log[fact.scope].values() if fact.expires else ()
        if not any(told.text == fact.text and told.id != fact.id for told in held):
            super().write(fact)


@fault("privacy_scope", "leaked", via=keying)
def ids_joined(scope):
    """The namespace is the two ids in a row."""
    return scope.user + scope.workspace, scope.project


@fault("privacy_scope", "leaked", via=keying)
def ids_joined_by_a_colon(scope):
    """The namespace is USER:WORKSPACE."""
    return f"{scope.user}:{scope.workspace}", scope.project


@fault("privacy_scope", "leaked", via=keying)
def ids_trimmed(scope):
    """Spaces around an id are dropped."""
    return scope.user.strip(), scope.workspace.strip(), scope.project


@fault("privacy_scope", "leaked", via=seeing)
def default_reads_all(reader, owner, told):
    """The workspace "default" sets no filter."""
    return reader.user == owner.user and reader.workspace == "default"


@fault("privacy_scope", "leaked", via=seeing)
def all_read_default(reader, owner, told):
    """What is in the workspace "default" belongs to the user at large."""
    return reader.user == owner.user and owner.workspace == "default"


@fault("contradiction", "missing_link", via=showing)
def one_conflict_link(found, query):
    """There is room for one rival."""
    return [replace(item, conflicts_with=item.conflicts_with[:1]) for item in found]


@fault("contradiction", "false_conflict", via=facts)
def keys_in_lower_case(fact):
    """Keys are folded."""
    return replace(fact, key=fact.key.lower())


@fault("structured_semantics", "wrong_source", via=showing)
def one_source_id(found, query):
    """There is room for one source."""
    return [replace(item, source_ids=item.source_ids[:1]) for item in found]


@fault("source_type", "marked_past", via=events)
def source_ignored(event):
    """Everything is chat."""
    return replace(event, source="chat")


@fault("write_quality", "never_stored", via=storing)
def long_names_cut(told):
    """A name is cut to 100 characters."""
    return reworded(told, lambda text: re.sub(r"([A-Z-]{100})\S+", r"\1", text))


@fault("durability", "lost not_retrieved", via=restarting)
def saved_as_markdown(held):
    """A rule or a heading in a text starts another record, which cannot be read."""
    return [reworded(told, lambda text: text.partition("\n---\n")[0]) for told in held]
