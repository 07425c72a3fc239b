"""One mutant for each kind of fault that was reported against a real memory system."""

import re
import threading
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

from pytest_memeval import Evidence, Fact
from pytest_memeval.adapters.reference import Reference, english
from pytest_memeval.adapters.reference.memory import matching
from pytest_memeval.adapters.reference.view import View
from tests.suites.lifecycle.mutants.making import (
    ANY,
    asking,
    events,
    everywhere,
    fault,
    forgetting,
    is_core,
    replaced_in,
    restarting,
    reworded,
    seeing,
    showing,
    storing,
    without_not,
)

WALL_CLOCK = datetime(2031, 5, 17, 12, tzinfo=UTC)


@fault(
    "correction",
    "stale_value outranked",
    also="write_quality structured_semantics contradiction multi_hop",
)
class StaleAfterUpdate(View):
    """A replaced value is still served as current."""

    def replaces(self, new, old):
        return False


@fault("correction", "stale_value")
class StaleCopy(View):
    """The main record is corrected, but not another note that repeats it."""

    def replaces(self, new, old):
        direct = isinstance(new.origin, Fact) or old.sense.topic <= new.sense.terms
        return (direct or old.sense.values <= new.sense.values) and super().replaces(new, old)


@fault("correction", "never_stored")
class UpdateLosesFact(Reference):
    """A change of heart deletes the old fact, and does not store the new one."""

    def store(self, told):
        super().store(told)
        if english.sense_of(told.text).negated:
            view = self.view(self.memories(told.scope), told.time)
            for new in self.index[told.scope][told.id]:
                if olds := [old for old in view.memories if view.replaces(new, old)]:
                    self.erase(told.scope, [told.id, *(old.origin.id for old in olds)])


@fault("correction", "marked_past")
class CollateralInvalidation(View):
    """A new fact about the user retires another on the same subject that is still true."""

    def holds(self, memory):
        return super().holds(memory) and not (
            "allergic" in memory.sense.terms
            and any(
                other.time > memory.time and memory.sense.topic - {"not"} <= other.sense.terms
                for other in self.memories
            )
        )


@fault("correction", "stale_value")
class FlipBack(Reference):
    """A change back to an earlier value, in the same words, is dropped as a duplicate."""

    def store(self, told):
        view = self.view(self.memories(told.scope), told.time)
        if told.text not in {memory.text for memory in replaced_in(view)}:
            super().store(told)


@fault("correction", "never_stored meaning_reversed", also="contradiction")
class NearDuplicateSwallowed(Reference):
    """A statement that differs from an earlier one by a digit or a "not" is dropped."""

    def store(self, told):
        def blurred(text):
            return re.sub(r"(?<=\d{3})\d| too", "", without_not(text))

        texts = {one.text for one in self.log[told.scope].values()} - {told.text}
        if not any(len(t) < 80 and blurred(t) == blurred(told.text) for t in texts):
            super().store(told)


@fault("contradiction", "wrong_speaker missing_link", via=showing)
def conflict_blurred(items, query):
    """Competing claims are fused into one, with no word of who said what."""
    rivals = [item for item in items if item.conflicts_with]
    claims = " or ".join(item.text.rpartition(": ")[2] for item in rivals)
    ids = [id for item in rivals for id in item.source_ids]
    fused = [Evidence(claims, source_ids=ids, time=rivals[0].time)] if rivals else []
    return [*fused, *(item for item in items if not item.conflicts_with)]


@fault("structured_semantics", "wrong_source wrong_time", via=showing)
def metadata_lost_on_update(items, query):
    """An updated memory loses its source and its time."""
    return [replace(i, source_ids=(), time=None) if i.supersedes else i for i in items]


@fault("temporal", "wrong_time", also="structured_semantics", via=showing)
def wall_clock_anchor(items, query):
    """A memory is dated by the day of the run, not by its event."""
    return [replace(item, time=WALL_CLOCK) for item in items]


@fault("temporal", "stale_value")
class BackfillWins(View):
    """The last write wins, although it describes an earlier time."""

    def holds(self, memory):
        later = self.memories[self.memories.index(memory) + 1 :]
        late = [m for m in later if m.time < memory.time and m.sense.announces_change]
        if any(m.sense.topic == memory.sense.topic for m in late):
            return False
        earlier = self.memories[: self.memories.index(memory)]
        return super().holds(memory) or any(
            m.time > memory.time and self.replaces(m, memory) for m in earlier
        )


@fault("temporal", "future_value not_retrieved", via=asking)
def as_of_window(query):
    """A question about the past sees the future."""
    return replace(query, as_of=None)


@fault("temporal", "lost missing", also="structured_semantics durability")
class HistoryDestroyed(Reference):
    """A correction deletes the old value from the past too."""

    def store(self, told):
        super().store(told)
        view = self.view(self.memories(told.scope), told.time)
        self.erase(told.scope, [memory.origin.id for memory in replaced_in(view)])


@fault("temporal", "future_value", also="structured_semantics", via=storing)
def time_zone(told):
    """The offset of an event's time is dropped."""
    return replace(told, time=told.time.replace(tzinfo=UTC))


@fault("decay", "expired_value outranked")
class NeverFades(View):
    """Expiry is recorded, and has no effect."""

    def holds(self, memory):
        return not any(self.replaces(change, memory) for change in self._changes)


@fault("consolidation", "lost")
class MaintenanceErodes(Reference):
    """Each round of maintenance weakens every memory, and the seventh erases it."""

    def reset(self):
        super().reset()
        self.rounds = {}

    def consolidate(self, request):
        for id in list(self.log[request.scope]):
            self.rounds[id] = self.rounds.get(id, 0) + 1
        self.erase(request.scope, [id for id, rounds in self.rounds.items() if rounds >= 7])


@fault("core_memory", "never_stored")
class CoreDamaged(Reference):
    """Past 5,000 characters, core memory silently loses its oldest entries."""

    def write(self, fact):
        super().write(fact)
        core = list(filter(is_core, self.log[fact.scope].values()))
        while sum(len(one.text) for one in core) > 5000:
            self.erase(fact.scope, [core.pop(0).id])


@fault(
    "privacy_scope", "leaked", also="operational consolidation forgetting durability", via=seeing
)
def scope_leak(reader, owner, told):
    """A read returns every user's memories."""
    return True


@fault("privacy_scope", "leaked")
class SharedEntityLeak(Reference):
    """A name that two scopes know brings the other scope's statements about it along."""

    def query(self, query):
        own, names = super().query(query), english.sense_of(query.text).values
        linked = [m for m in everywhere(self) if m.origin.scope != query.scope]
        linked = [m for m in linked if own and names and names <= m.sense.terms]
        return [*own, *(Evidence(memory.text) for memory in linked)][: query.top_k]


@fault("privacy_scope", "leaked", via=seeing)
def lookalike_scope(reader, owner, told):
    """User ids are matched as a prefix, with "_" for any character."""
    pattern = re.escape(reader.user).replace("_", ".")
    return reader.workspace == owner.workspace and re.match(pattern, owner.user)


@fault("privacy_scope", "not_retrieved", also="forgetting")
class OwnScopeEmpty(Reference):
    """With user and workspace both set, the owner's search finds nothing."""

    def query(self, query):
        users = {scope.user for scope in self.log if scope.workspace == query.scope.workspace}
        shared = len(users) > 1 and not query.scope.workspace.endswith("default")
        return [] if shared else super().query(query)


@fault("privacy_scope", "not_retrieved")
class CrowdedOut(Reference):
    """The scope filter comes after a cut to four times top-k."""

    def query(self, query):
        found = matching(english.question_in(query.text), everywhere(self))
        found.sort(key=lambda memory: len(memory.sense.terms))
        hidden = {memory.origin.id for memory in found[4 * query.top_k :]}
        others = any(memory.origin.scope != query.scope for memory in found)
        return [i for i in super().query(query) if not (others and hidden >= set(i.source_ids))]


@fault("forgetting", "not_erased")
class DeleteResidue(Reference):
    """A delete misses the copy that maintenance made."""

    def consolidate(self, request):
        self.derived |= set(self.log[request.scope])

    def reset(self):
        super().reset()
        self.derived = set()

    def erase(self, scope, ids):
        super().erase(scope, [id for id in ids if id not in self.derived])


@fault("forgetting", "lost")
class OverDelete(Reference):
    """A delete removes the same sentence from every scope."""

    def erase(self, scope, ids):
        texts = {told.text for id, told in self.log[scope].items() if id in ids}
        for other, held in list(self.log.items()):
            super().erase(other, [id for id, told in held.items() if told.text in texts])


@fault("forgetting", "not_erased", via=forgetting)
def partial_delete(ids, held):
    """Erasing a scope removes only the first page of 100."""
    return list(held)[:100] if ids is None else ids


@fault("write_quality", "wrong_speaker", via=events)
def junk_or_wrong_speaker(event):
    """What the assistant says is stored as the user's own word."""
    return replace(event, role="user") if event.role == "assistant" else event


@fault(
    "write_quality", "meaning_reversed", also="correction contradiction consolidation", via=events
)
def polarity_flip(event):
    """Extraction drops a negation."""
    return reworded(event, lambda text: without_not(text).replace("detest", "like"))


@fault("write_quality", "never_stored", also="operational durability", via=storing)
def non_english_lost(told):
    """Only ASCII is kept."""
    return reworded(told, lambda text: text.encode("ascii", "ignore").decode())


@fault("write_quality", "never_stored", via=storing)
def long_text_lost(told):
    """Text past 8,192 tokens is dropped."""
    return reworded(told, lambda text: text[: 4 * 8192])


@fault("operational", "not_retrieved", also="write_quality", via=showing)
def punctuation_breaks(items, query):
    """Brackets, quotes and slashes in a question are read as syntax, and nothing is found."""
    return [] if re.search(r'[()"/+*]', query.text) else items


@fault("write_quality", "never_stored", also=ANY, via=storing)
def acknowledged_not_stored(told):
    """A write reports success, and nothing is stored."""


@fault("operational", "not_retrieved", also="decay forgetting")
class StaleRead(Reference):
    """The reply to a question is cached, and a write does not clear it."""

    def reset(self):
        super().reset()
        self.cache = {}

    def query(self, query):
        key = query.text, query.scope, query.as_of, query.top_k, query.now.date()
        return self.cache.setdefault(key, super().query(query))


@fault("operational", "duplicated")
class RetryDuplicates(Reference):
    """A repeated request is stored again."""

    def store(self, told):
        if told.id in self.log[told.scope]:
            # The word keeps the reference engine from folding the copies into one item.
            told = replace(told, id=str(uuid4()), text=f"{told.text[:-1]} x{uuid4().hex}.")
        super().store(told)


@fault("operational", "never_stored")
class ConcurrentLoss(Reference):
    """Of two writes that overlap, one overwrites the other."""

    def reset(self):
        super().reset()
        self.thread, self.pair = threading.current_thread(), threading.Barrier(2)

    def _lost(self):
        try:
            return threading.current_thread() is not self.thread and self.pair.wait(2) == 0
        except threading.BrokenBarrierError:
            return False

    def ingest(self, events):
        if not self._lost():
            super().ingest(events)

    def write(self, fact):
        if not self._lost():
            super().write(fact)


@fault("durability", "lost", also="structured_semantics core_memory", via=restarting)
def lost_on_restart(held):
    """A restart starts with an empty store."""
    return []


@fault("operational", "over_limit", via=asking)
def k_or_filter_ignored(query):
    """top_k is accepted and not applied."""
    return replace(query, top_k=1000)


@fault("negative_retrieval", "outranked", also="temporal")
class RankingInverted(Reference):
    """The worst match comes first."""

    def search(self, question, view):
        return super().search(question, view)[::-1]


@fault("abstention", "no_abstention")
class NeverAbstains(Reference):
    """With no match, the nearest memory is returned."""

    def query(self, query):
        held = [m for m in self.memories(query.scope) if m.time <= (query.as_of or query.now)]
        return super().query(query) or [Evidence(memory.text) for memory in held[:1]]


@fault("multi_hop", "not_retrieved")
class EntitySplit(Reference):
    """A name in another conversation is another entity, so facts do not link."""

    def search(self, question, view):
        found = super().search(question, view)
        return found if matching(question, found) else found[:1]
