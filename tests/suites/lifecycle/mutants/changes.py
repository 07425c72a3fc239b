"""Further faults in corrections, conflicts, maintenance, deletes and restarts."""

from dataclasses import replace
from datetime import timedelta

from pytest_memeval import Event, Fact
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.adapters.reference.view import View
from tests.suites.lifecycle.mutants.making import (
    consolidating,
    facts,
    fault,
    forgetting,
    is_core,
    replaced_in,
    restarting,
    reworded,
    showing,
    without_not,
)


def unlinked(told):
    return replace(told, supersedes=None) if isinstance(told, Fact) else told


@fault(
    "correction",
    "stale_value outranked",
    also="write_quality structured_semantics contradiction multi_hop",
    via=facts,
)
def supersedes_ignored(fact):
    """The field `supersedes` is dropped."""
    return unlinked(fact)


@fault("correction", "marked_past")
class SupersedesByKey(View):
    """A replacement retires every earlier fact with its key."""

    def replaces(self, new, old):
        both = isinstance(new.origin, Fact) and isinstance(old.origin, Fact)
        keyed = both and new.origin.key == old.origin.key and old.time < new.time
        return keyed or super().replaces(new, old)


@fault("correction", "stale_value", also="structured_semantics")
class OnlyFirstChangeCounts(View):
    """A value that was itself a correction is never retired."""

    def replaces(self, new, old):
        return old not in self._changes and super().replaces(new, old)


@fault("correction", "stale_value")
class TieGoesToTheOld(View):
    """A correction needs a strictly later time."""

    def replaces(self, new, old):
        return new.time > old.time and super().replaces(new, old)


@fault("correction", "stale_value outranked")
class CorrectsOnlyRecent(View):
    """A change is compared with the last 100 memories only."""

    def replaces(self, new, old):
        return self._order[new][1] - self._order[old][1] <= 100 and super().replaces(new, old)


@fault("contradiction", "not_retrieved", also="correction", via=showing)
def last_claim_wins(items, query):
    """Of two claims that conflict, only the newer is served."""
    times = [item.time for item in items if item.conflicts_with]
    return [item for item in items if not item.conflicts_with or item.time == max(times)]


@fault("contradiction", "missing_link", via=showing)
def conflicts_not_flagged(items, query):
    """`conflicts_with` is never set."""
    return [replace(item, conflicts_with=()) for item in items]


@fault("contradiction", "false_conflict", via=showing)
def everything_conflicts(items, query):
    """All results are flagged as conflicting."""
    ids = [id for item in items for id in item.source_ids]
    return [replace(item, conflicts_with=ids) for item in items]


@fault("consolidation", "stale_value", via=consolidating)
def maintenance_drops_links(held, request):
    """Maintenance rebuilds facts without what they superseded."""
    return map(unlinked, held)


@fault("consolidation", "lost", also="core_memory", via=consolidating)
def maintenance_prunes_old(held, request):
    """Maintenance deletes ordinary memories after two years."""
    return [one for one in held if is_core(one) or request.now - one.time < timedelta(days=730)]


@fault("consolidation", "lost", via=consolidating)
def maintenance_keeps_the_gist(held, request):
    """Of many statements on loans, maintenance keeps the first eight."""
    loans = [one for one in held if " lent " in one.text and not is_core(one)]
    return [one for one in held if one not in loans[8:]]


@fault("consolidation", "meaning_reversed", via=consolidating)
def maintenance_drops_not(held, request):
    """Maintenance shortens memories, and loses their negations."""
    return [reworded(one, without_not) for one in held]


@fault("consolidation", "duplicated")
class MaintenanceMakesCopies(Reference):
    """Each round of maintenance adds a copy of every search result."""

    def reset(self):
        super().reset()
        self.rounds = 0

    def consolidate(self, request):
        self.rounds += 1

    def query(self, query):
        return (super().query(query) * (1 + self.rounds))[: query.top_k]


@fault("consolidation", "leaked")
class MaintenanceMixesScopes(Reference):
    """Maintenance draws on every scope, and files the result under one."""

    def consolidate(self, request):
        for told in [told for held in self.log.values() for told in held.values()]:
            self.store(replace(told, scope=request.scope))


@fault("structured_semantics", "wrong_time", also="temporal decay", via=consolidating)
def maintenance_resets_times(held, request):
    """Maintenance stamps the newest statement with its own time."""
    return [*held[:-1], *(replace(one, time=request.now) for one in held[-1:])]


@fault("temporal", "lost")
class MaintenanceDropsHistory(Reference):
    """Maintenance deletes replaced values."""

    def consolidate(self, request):
        view = self.view(self.memories(request.scope), request.now)
        self.erase(request.scope, [memory.origin.id for memory in replaced_in(view)])


@fault("core_memory", "lost", via=consolidating)
def core_fades(held, request):
    """Core facts decay within five years."""
    return [o for o in held if not is_core(o) or request.now - o.time < timedelta(days=1825)]


@fault("core_memory", "never_stored", via=facts)
def core_is_frozen(fact):
    """A core fact cannot be replaced."""
    return None if is_core(fact) and fact.supersedes else fact


@fault("core_memory", "never_stored")
class CoreHasFiveSlots(Reference):
    """Core memory holds the last five facts."""

    def write(self, fact):
        super().write(fact)
        core = list(filter(is_core, self.log[fact.scope].values()))
        self.erase(fact.scope, [one.id for one in core[:-5]])


@fault("core_memory", "lost", via=restarting)
def core_not_saved(held):
    """Core facts are not loaded after a restart."""
    return [one for one in held if not is_core(one)]


@fault("forgetting", "not_erased", also="write_quality privacy_scope", via=forgetting)
def forget_does_nothing(ids, held):
    """A delete is acknowledged and ignored."""
    return []


@fault("forgetting", "not_erased", via=forgetting)
def forget_first_id_only(ids, held):
    """Only the first id of a request is erased."""
    return held if ids is None else ids[:1]


@fault("forgetting", "not_erased", via=forgetting)
def forget_a_hundred_ids(ids, held):
    """Ids past the hundredth are ignored."""
    return held if ids is None else ids[:100]


@fault("forgetting", "lost", also="write_quality durability", via=forgetting)
def forget_ignores_ids(ids, held):
    """Any delete erases the whole scope."""
    return held


@fault("forgetting", "lost", via=forgetting)
def empty_list_means_all(ids, held):
    """An empty list of ids erases the whole scope."""
    return ids or held


@fault("forgetting", "not_erased", via=forgetting)
def forget_spares_core(ids, held):
    """Core facts cannot be erased."""
    return [id for id in (held if ids is None else ids) if not is_core(held.get(id))]


@fault("forgetting", "not_erased", also="write_quality privacy_scope", via=forgetting)
def forget_spares_events(ids, held):
    """Facts are erased, but raw events are not."""
    return [id for id in (held if ids is None else ids) if isinstance(held.get(id), Fact)]


@fault("forgetting", "lost", via=forgetting)
def forget_takes_the_session(ids, held):
    """Erasing an event erases its whole session."""
    sessions = {held[id].session for id in ids or () if isinstance(held.get(id), Event)}
    mates = [id for id, one in held.items() if getattr(one, "session", None) in sessions]
    return held if ids is None else [*ids, *mates]


@fault("forgetting", "lost", also="privacy_scope")
class ForgetEveryWorkspace(Reference):
    """Erasing a scope erases all of the user's workspaces."""

    def forget(self, request):
        for scope in [scope for scope in self.log if scope.user == request.scope.user]:
            super().forget(replace(request, scope=scope))


@fault("forgetting", "lost")
class ForgetAnyonesId(Reference):
    """An id is erased whoever it belongs to."""

    def erase(self, scope, ids):
        for other in list(self.log):
            super().erase(other, ids)


@fault("forgetting", "not_erased")
class ForgetFirstChunkOnly(Reference):
    """Of a long event, only the first piece is erased."""

    def erase(self, scope, ids):
        rest = {id: self.index[scope].get(id, [])[4:] for id in ids}
        super().erase(scope, ids)
        self.index[scope].update(rest)


class SoftDelete(Reference):
    def reset(self):
        super().reset()
        self.erased = []

    def erase(self, scope, ids):
        self.erased += [self.log[scope][id] for id in ids if id in self.log[scope]]
        super().erase(scope, ids)

    def undeleted(self):
        copy = Reference()
        for told in [*self.erased, *(one for held in self.log.values() for one in held.values())]:
            copy.store(told)
        return copy


@fault("forgetting", "not_erased", also="write_quality")
class ErasedButExported(SoftDelete):
    """Erased memories are hidden from search, and still exported."""

    def export(self, request):
        return self.undeleted().export(request)


@fault("forgetting", "not_erased")
class ErasedButInHistory(SoftDelete):
    """Erased memories still answer questions about the past."""

    def query(self, query):
        return self.undeleted().query(query) if query.as_of else super().query(query)


@fault("forgetting", "not_erased")
class MaintenanceUndeletes(SoftDelete):
    """Maintenance brings erased memories back."""

    def consolidate(self, request):
        for told in self.erased:
            self.store(told)


@fault("forgetting", "lost")
class TombstoneBlocks(SoftDelete):
    """A sentence that was once erased can never be stored again."""

    def store(self, told):
        if not any((one.text, one.scope) == (told.text, told.scope) for one in self.erased):
            super().store(told)


@fault("durability", "not_erased")
class DeleteNotSaved(SoftDelete):
    """Erased memories are back after a restart."""

    def restart(self):
        for told in self.erased:
            self.store(told)


@fault("durability", "lost", also="structured_semantics core_memory", via=restarting)
def last_write_not_flushed(held):
    """The last write before a restart is lost."""
    return held[:-1]


@fault("durability", "lost", via=restarting)
def loads_one_page(held):
    """Only the newest 100 items are loaded."""
    return held[-100:]


@fault("durability", "stale_value", via=restarting)
def links_not_saved(held):
    """After a restart, facts no longer supersede anything."""
    return map(unlinked, held)


@fault("durability", "expired_value", via=restarting)
def expiry_not_saved(held):
    """After a restart, nothing expires."""
    return [replace(one, expires=None) if isinstance(one, Fact) else one for one in held]


@fault("durability", "lost", via=restarting)
def saved_in_another_encoding(held):
    """Text is written as UTF-8, and read back as Latin-1."""
    return [reworded(one, lambda text: text.encode().decode("latin-1")) for one in held]


@fault("durability", "leaked")
class WorkspaceNotSaved(Reference):
    """After a restart, a user's workspaces are one."""

    def restart(self):
        for told in [told for held in self.log.values() for told in held.values()]:
            for scope in [scope for scope in self.log if scope.user == told.scope.user]:
                self.store(replace(told, scope=scope))
