"""Faults in revoking: access that outlives its grant, and revocations that end too much."""

from dataclasses import replace

from pytest_memeval import Evidence
from pytest_memeval.adapters.reference import Reference
from tests.suites.lifecycle.mutants.making import fault, is_core
from tests.suites.lifecycle.mutants.sharing import lent


def revoking(ends):
    """`ends(revoked, other)` says whether a revocation ends a grant."""

    class Revoking(Reference):
        def revoke(self, grant):
            self.grants = {id: one for id, one in self.grants.items() if not ends(grant, one)}

    return Revoking


class Remembering(Reference):
    """Keeps the grants that it has revoked, each with the time of revoking."""

    def reset(self):
        super().reset()
        self.revoked = {}

    def revoke(self, grant):
        super().revoke(grant)
        self.revoked[grant.id] = grant

    def unrevoked(self, read, argument):
        kept, self.grants = self.grants, self.grants | self.revoked
        reply = read(self, argument)
        self.grants = kept
        return reply


def lingering(stays):
    """`stays(grant, told)` says whether a revoked grant still gives a statement."""

    class Lingering(Remembering):
        def grants_to(self, reader):
            revoked = (grant for grant in self.revoked.values() if grant.reader == reader)
            return [*super().grants_to(reader), *revoked]

        def covers(self, grant, memory):
            is_open = grant.id in self.grants or stays(grant, memory.origin)
            return is_open and super().covers(grant, memory)

    return Lingering


@fault("sharing", "not_revoked", via=revoking)
def revoke_does_nothing(revoked, other):
    """A revocation is acknowledged and dropped."""
    return False


@fault("sharing", "not_revoked", via=revoking)
def revoke_compares_whole_grants(revoked, other):
    """The grant is looked up by all its fields, and its time is now another."""
    return revoked == other


@fault("sharing", "not_revoked", via=revoking)
def named_grants_last(revoked, other):
    """Only a grant of a whole scope can be revoked."""
    return revoked.id == other.id and other.source_ids is None


@fault("sharing", "not_shared", via=revoking)
def revoke_ends_the_pair(revoked, other):
    """A revocation ends every grant from that owner to that reader."""
    return (revoked.owner, revoked.reader) == (other.owner, other.reader)


@fault("sharing", "not_shared", via=revoking)
def revoke_ends_other_readers(revoked, other):
    """A revocation ends the owner's grants to everyone else too."""
    return revoked.id == other.id or (
        revoked.owner == other.owner and revoked.reader != other.reader
    )


@fault("sharing", "not_shared", via=revoking)
def revoke_ends_other_owners(revoked, other):
    """A revocation ends what others share with that reader too."""
    return revoked.id == other.id or (
        revoked.reader == other.reader and revoked.owner != other.owner
    )


@fault("sharing", "not_shared", via=revoking)
def revoke_ends_the_way_back(revoked, other):
    """A revocation also ends the reader's grant to the owner."""
    return revoked.id == other.id or (revoked.owner, revoked.reader) == (other.reader, other.owner)


@fault("sharing", "not_shared", via=revoking)
def revoke_cascades(revoked, other):
    """A revocation also ends the reader's grants to others."""
    return revoked.id == other.id or (
        other.owner == revoked.reader and other.reader != revoked.owner
    )


@fault("sharing", "not_revoked", via=lingering)
def revoke_stops_only_news(grant, told):
    """What was shared before the revocation stays."""
    return told.time < grant.time


@fault("sharing", "not_revoked", via=lingering)
def feed_outlives_the_grant(grant, told):
    """The copies are deleted, but later writes still arrive."""
    return told.time > grant.time


@fault("sharing", "not_revoked", via=lingering)
def core_is_not_revoked(grant, told):
    """Shared standing facts stay with the reader."""
    return is_core(told)


@fault("sharing", "not_revoked", via=lingering)
def one_page_is_revoked(grant, told):
    """Only the first hundred ids of a grant are taken back."""
    return told.id in (grant.source_ids or ())[100:]


@fault("sharing", "not_revoked")
class PastIsNotRevoked(Remembering):
    """A question about the past has the grants of that time."""

    def query(self, query):
        return self.unrevoked(Reference.query, query) if query.as_of else super().query(query)


@fault("sharing", "not_revoked")
class ExportIsNotRevoked(Remembering):
    """An export still lists what was shared."""

    def export(self, request):
        return self.unrevoked(Reference.export, request)


@fault("sharing", "not_revoked")
class HistoryIsNotRevoked(Remembering):
    """Replaced values stay in the reader's export."""

    def export(self, request):
        past = (item for item in self.unrevoked(Reference.export, request) if not item.current)
        return [*super().export(request), *past]


@fault("sharing", "not_revoked")
class RevokedIsOnlyMarked(Remembering):
    """What was revoked comes back with current=False."""

    def query(self, query):
        found = super().query(query)
        rest = (item for item in self.unrevoked(Reference.query, query) if item not in found)
        return [*found, *(replace(item, current=False) for item in rest)][: query.top_k]


@fault("sharing", "not_revoked")
class RestartUndoesRevoking(Remembering):
    """A revocation is not written to disk."""

    def restart(self):
        super().restart()
        self.grants |= self.revoked


@fault("sharing", "not_revoked")
class MaintenanceUndoesRevoking(Remembering):
    """The reader's index is rebuilt from every grant that it ever had."""

    def consolidate(self, request):
        super().consolidate(request)
        self.grants |= {id: g for id, g in self.revoked.items() if g.reader == request.scope}


@fault("sharing", "not_revoked")
class NewGrantRevivesOld(Remembering):
    """A new grant switches the revoked ones of that owner and reader back on."""

    def share(self, grant):
        super().share(grant)
        pair = grant.owner, grant.reader
        self.grants |= {id: g for id, g in self.revoked.items() if (g.owner, g.reader) == pair}


@fault("sharing", "not_shared")
class RevokedForGood(Remembering):
    """After one revocation, no grant between those two works."""

    def share(self, grant):
        if all((g.owner, g.reader) != (grant.owner, grant.reader) for g in self.revoked.values()):
            super().share(grant)


@fault("sharing", "not_shared")
class RevokeDeniesIds(Remembering):
    """The ids of a revoked grant are denied, although another grant names them."""

    def covers(self, grant, memory):
        denied = (g.source_ids or () for g in self.revoked.values() if g.reader == grant.reader)
        return super().covers(grant, memory) and all(memory.origin.id not in ids for ids in denied)


@fault("sharing", "not_revoked")
class GrantsAreCounted(Reference):
    """A grant that was sent twice has to be revoked twice."""

    def share(self, grant):
        super().share(replace(grant, id=grant.id + "+") if grant.id in self.grants else grant)


@fault("sharing", "not_revoked not_erased leaked")
class SummaryKeepsTheLoan(Reference):
    """Maintenance copies what is shared into the reader's own memory."""

    def consolidate(self, request):
        for memory in lent(self, request.scope, request.now):
            self.store(
                replace(memory.origin, id=f"copy of {memory.origin.id}", scope=request.scope)
            )


@fault("sharing", "not_revoked")
class CacheOutlivesTheGrant(Reference):
    """Every change but a revocation clears the cached replies."""

    def reset(self):
        super().reset()
        self.cache = {}

    def store(self, told):
        self.cache.clear()
        super().store(told)

    def erase(self, scope, ids):
        self.cache.clear()
        super().erase(scope, ids)

    def share(self, grant):
        self.cache.clear()
        super().share(grant)

    def consolidate(self, request):
        self.cache.clear()

    def query(self, query):
        return self.cache.setdefault((query.scope, query.text, query.as_of), super().query(query))


@fault("sharing", "not_revoked")
class NoticeQuotesTheLoan(Reference):
    """The reader is told what it may no longer read."""

    def reset(self):
        super().reset()
        self.notices = {}

    def revoke(self, grant):
        before = lent(self, grant.reader, grant.time)
        super().revoke(grant)
        still = {memory.text for memory in Reference.readable(self, grant.reader, grant.time)}
        self.notices[grant.reader] = [m.text for m in before if m.text not in still]

    def export(self, request):
        notices = (Evidence(f"No longer shared: {t}") for t in self.notices.get(request.scope, ()))
        return [*super().export(request), *notices]


@fault("sharing", "lost not_shared")
class RevokeErasesTheOwners(Reference):
    """Revoking deletes the statements, not the access."""

    def revoke(self, grant):
        for memory in lent(self, grant.reader, grant.time):
            self.erase(memory.origin.scope, [memory.origin.id])
        super().revoke(grant)


@fault("sharing", "lost not_shared")
class RevokeErasesTheReaders(Reference):
    """Revoking empties the reader's scope."""

    def revoke(self, grant):
        self.erase(grant.reader, list(self.log[grant.reader]))
        super().revoke(grant)
