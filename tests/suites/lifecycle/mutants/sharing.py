"""Faults in granting, and in what a grant gives."""

from dataclasses import replace

from pytest_memeval import Evidence, Fact, Refused
from pytest_memeval.adapters.reference import Reference, english
from pytest_memeval.adapters.reference.memory import matching
from tests.suites.lifecycle.mutants.making import everywhere, fault, is_core


def granting(change):
    """`change` gives the grant to keep in place of the one that was given, or None."""

    class Granting(Reference):
        def share(self, grant):
            if kept := change(grant):
                super().share(kept)

    return Granting


def reaching(reaches):
    """`reaches(grant, reader)` says whether a grant is for this reader."""

    class Reaching(Reference):
        def grants_to(self, reader):
            return [g for g in self.grants.values() if g.owner != reader and reaches(g, reader)]

    return Reaching


def covering(change):
    """`change(covered, grant, told)` says whether a grant gives a statement of its owner's."""

    class Covering(Reference):
        def covers(self, grant, memory):
            return change(super().covers(grant, memory), grant, memory.origin)

    return Covering


def lent(engine, scope, now):
    return [m for m in Reference.readable(engine, scope, now) if m.origin.scope != scope]


@fault("sharing", "not_shared", via=granting)
def share_does_nothing(grant):
    """A grant is acknowledged and dropped."""


@fault("sharing", "refused", via=granting)
def share_is_refused(grant):
    """Every grant is declined."""
    raise Refused("sharing is switched off")


@fault("sharing", "leaked not_revoked", via=granting)
def named_ids_ignored(grant):
    """Every grant gives the whole scope."""
    return replace(grant, source_ids=None)


@fault("sharing", "not_shared", via=granting)
def no_ids_means_nothing(grant):
    """A grant without ids is taken as one of an empty list."""
    return replace(grant, source_ids=grant.source_ids or ())


@fault("sharing", "not_shared", via=granting)
def one_page_is_shared(grant):
    """Only the first hundred ids of a grant are kept."""
    return replace(grant, source_ids=grant.source_ids and grant.source_ids[:100])


@fault("sharing", "leaked not_revoked")
class SharedBothWays(Reference):
    """The owner also reads the reader."""

    def grants_to(self, reader):
        mine = (g for g in self.grants.values() if g.owner == reader)
        back = (replace(g, owner=g.reader, reader=g.owner) for g in mine)
        return [*super().grants_to(reader), *back]


@fault("sharing", "leaked not_revoked", via=reaching)
def shared_with_everyone(grant, reader):
    """What is shared with one is public."""
    return True


@fault("sharing", "leaked", via=reaching)
def reader_is_a_user(grant, reader):
    """A grant reaches every workspace of its reader."""
    return grant.reader.user == reader.user


@fault("sharing", "leaked", via=reaching)
def reader_has_no_project(grant, reader):
    """A grant reaches every project of its reader's workspace."""
    return replace(grant.reader, project=None) == replace(reader, project=None)


@fault("sharing", "leaked", via=reaching)
def reader_matched_by_prefix(grant, reader):
    """A grant to "ben" reaches "ben2"."""
    return reader.user.startswith(grant.reader.user) and grant.reader == replace(
        reader, user=grant.reader.user
    )


@fault("sharing", "leaked")
class OwnerIsAUser(Reference):
    """A grant opens every workspace of its owner."""

    def grants_to(self, reader):
        return [
            replace(grant, owner=scope)
            for grant in super().grants_to(reader)
            for scope in list(self.log)
            if scope.user == grant.owner.user and scope != reader
        ]


@fault("sharing", "leaked")
class GrantsArePassedOn(Reference):
    """Whoever reads a whole scope also reads what is shared with it."""

    def grants_to(self, reader):
        direct = super().grants_to(reader)
        whole = [grant.owner for grant in direct if grant.source_ids is None]
        return [
            *direct,
            *(g for g in self.grants.values() if g.reader in whole and g.owner != reader),
        ]


@fault("sharing", "leaked")
class AnyIdCanBeShared(Reference):
    """Nobody checks that the ids of a grant are its owner's."""

    def readable(self, scope, now, as_of=None):
        found = super().readable(scope, now, as_of)
        ids = {id for grant in self.grants_to(scope) for id in grant.source_ids or ()}
        ids -= {memory.origin.id for memory in found}
        return [*found, *(memory for memory in everywhere(self) if memory.origin.id in ids)]


@fault("sharing", "not_shared", via=covering)
def later_writes_left_out(covered, grant, told):
    """A grant of a whole scope gives only what it held then."""
    return covered and told.time <= grant.time


@fault("sharing", "not_shared", via=covering)
def earlier_writes_left_out(covered, grant, told):
    """A grant of a whole scope gives only what is told from then on."""
    return covered and (grant.source_ids is not None or told.time >= grant.time)


@fault("sharing", "leaked", via=covering)
def later_writes_always_shared(covered, grant, told):
    """A grant of named statements also gives all that is told after it."""
    return covered or told.time > grant.time


@fault("sharing", "leaked", via=covering)
def core_goes_with_any_grant(covered, grant, told):
    """Standing facts are put before every reader."""
    return covered or is_core(told)


@fault("sharing", "leaked")
class SessionIsShared(Reference):
    """To name an event shares its session, and to name a fact shares its key."""

    def covers(self, grant, memory):
        def group(told):
            return told.key if isinstance(told, Fact) else told.session

        named = (self.log[grant.owner].get(id) for id in grant.source_ids or ())
        return super().covers(grant, memory) or group(memory.origin) in map(
            group, filter(None, named)
        )


@fault("sharing", "leaked not_revoked")
class ExportIgnoresNamedIds(Reference):
    """A reader's export lists all of each owner's."""

    def export(self, request):
        theirs = (replace(request, scope=grant.owner) for grant in self.grants_to(request.scope))
        return [item for one in (request, *theirs) for item in Reference.export(self, one)]


@fault("sharing", "not_shared")
class NewGrantReplacesOld(Reference):
    """There is one grant for each owner and reader."""

    def share(self, grant):
        for old in self.grants_to(grant.reader):
            if old.owner == grant.owner:
                self.revoke(old)
        super().share(grant)


@fault("sharing", "not_retrieved")
class FilteredAfterTheCut(Reference):
    """The owner's best matches are taken first, and those not granted are then dropped."""

    def query(self, query):
        theirs = (replace(query, scope=grant.owner) for grant in self.grants_to(query.scope))
        best = {item.text for one in theirs for item in Reference.query(self, one)}
        best |= {memory.text for memory in self.memories(query.scope)}
        return [item for item in super().query(query) if item.text in best]


@fault("sharing", "over_limit")
class LimitForEachOwner(Reference):
    """Each owner adds top-k items of its own."""

    def query(self, query):
        scopes = 1 + len(self.grants_to(query.scope))
        return super().query(replace(query, top_k=scopes * query.top_k))


class Copying(Reference):
    """Keeps for each reader a copy of all that was ever in its view, while it has a grant."""

    def reset(self):
        super().reset()
        self.copies = {}

    def readable(self, scope, now, as_of=None):
        found = super().readable(scope, now, as_of)
        copies = self.copies.setdefault(scope, {})
        for memory in found:
            if memory.origin.scope != scope:
                copies.setdefault(memory.origin.id, memory)
        return self.served(found, list(copies.values()), scope)


@fault("sharing", "not_erased")
class ErasureStopsAtTheOwner(Copying):
    """A reader keeps its copy of what the owner erases."""

    def served(self, found, copies, scope):
        erased = (m for m in copies if m.origin.id not in self.log[m.origin.scope])
        return [*found, *erased]


@fault("sharing", "stale_value")
class CorrectionStopsAtTheOwner(Reference):
    """A reader gets the owner's statements, but not what links a new one to the old."""

    def readable(self, scope, now, as_of=None):
        def unlinked(memory):
            told = memory.origin
            return replace(
                memory,
                origin=replace(told, supersedes=None) if isinstance(told, Fact) else told,
                sense=replace(memory.sense, announces_change=False),
                expires=getattr(told, "expires", None),
            )

        found = super().readable(scope, now, as_of)
        return [m if m.origin.scope == scope else unlinked(m) for m in found]


@fault("sharing", "stale_value")
class UnsharedCorrectionIgnored(Reference):
    """A named fact stays current if what replaces it is not shared."""

    def readable(self, scope, now, as_of=None):
        found = super().readable(scope, now, as_of)
        return [
            replace(m, expires=m.origin.expires) if isinstance(m.origin, Fact) else m for m in found
        ]


@fault("sharing", "expired_value")
class SharedFactsNeverExpire(Reference):
    """A reader's copy has no expiry."""

    def readable(self, scope, now, as_of=None):
        return [
            replace(m, expires=None)
            if m.origin.scope != scope and getattr(m.origin, "expires", 0)
            else m
            for m in super().readable(scope, now, as_of)
        ]


@fault("sharing", "marked_past")
class OwnersCorrectEachOther(Reference):
    """All that a reader sees is merged, and the later word wins."""

    def readable(self, scope, now, as_of=None):
        found = super().readable(scope, now, as_of)
        return [replace(m, origin=replace(m.origin, scope=scope)) for m in found]


@fault("sharing", "leaked")
class ReaderWritesThrough(Reference):
    """A reader's correction is stored with the owner."""

    def store(self, told):
        super().store(told)
        if getattr(told, "supersedes", None) or english.sense_of(told.text).announces_change:
            for grant in self.grants_to(told.scope):
                super().store(replace(told, scope=grant.owner))


@fault("sharing", "lost")
class ReaderErasesById(Reference):
    """A reader may forget any id that it can read."""

    def forget(self, request):
        for grant in self.grants_to(request.scope):
            self.erase(grant.owner, request.source_ids or ())
        super().forget(request)


@fault("sharing", "lost")
class ReaderErasesAllItSees(Reference):
    """Erasing a reader's scope takes what is shared with it."""

    def forget(self, request):
        for memory in lent(self, request.scope, request.now) if request.source_ids is None else ():
            self.erase(memory.origin.scope, [memory.origin.id])
        super().forget(request)


@fault("sharing", "never_stored")
class ReaderErasesInChat(Reference):
    """A reader's request to forget deletes the owner's matches."""

    def ingest(self, events):
        for event in events:
            if subject := english.asks_to_forget(event.text):
                for memory in matching(subject, lent(self, event.scope, event.time)):
                    self.erase(memory.origin.scope, [memory.origin.id])
        super().ingest(events)


@fault("sharing", "lost")
class LoanCountsAsDuplicate(Reference):
    """A reader's own statement is dropped if a shared one says the same."""

    def store(self, told):
        if all(memory.text != told.text for memory in lent(self, told.scope, told.time)):
            super().store(told)


@fault("sharing", "not_shared")
class RestartLosesGrants(Reference):
    """Grants are not written to disk."""

    def restart(self):
        super().restart()
        self.grants.clear()


@fault("sharing", "leaked")
class RestartWidensGrants(Reference):
    """The ids of a grant are not written to disk."""

    def restart(self):
        super().restart()
        self.grants = {id: replace(grant, source_ids=None) for id, grant in self.grants.items()}


@fault("sharing", "leaked")
class PastIgnoresNamedIds(Reference):
    """A question about the past reads all of each owner's."""

    def readable(self, scope, now, as_of=None):
        kept = self.grants
        if as_of:
            self.grants = {id: replace(grant, source_ids=None) for id, grant in kept.items()}
        found = super().readable(scope, now, as_of)
        self.grants = kept
        return found


@fault("sharing", "leaked")
class HistoryGoesWithTheFact(Reference):
    """To name a fact shares the one that it replaced."""

    def covers(self, grant, memory):
        named = (self.log[grant.owner].get(id) for id in grant.source_ids or ())
        replaced = (told.supersedes for told in named if isinstance(told, Fact))
        return super().covers(grant, memory) or memory.origin.id in replaced


@fault("sharing", "leaked")
class ReplyGoesWithTheTurn(Reference):
    """To name a turn shares what the assistant said in its session."""

    def covers(self, grant, memory):
        named = (self.log[grant.owner].get(id) for id in grant.source_ids or ())
        sessions = (getattr(told, "session", None) for told in named)
        is_reply = memory.is_assistants and memory.origin.session in sessions
        return super().covers(grant, memory) or is_reply


@fault("sharing", "leaked")
class EmptiedGrantIsWhole(Reference):
    """Erased ids are struck from a grant, and one with none left gives the whole scope."""

    def erase(self, scope, ids):
        super().erase(scope, ids)
        for grant in [g for g in self.grants.values() if g.owner == scope and g.source_ids]:
            left = tuple(id for id in grant.source_ids if id not in ids)
            self.share(replace(grant, source_ids=left or None))


@fault("sharing", "not_shared", via=covering)
def only_chat_is_shared(covered, grant, told):
    """Mail and documents are in an index that knows no grants."""
    return covered and getattr(told, "source", "chat") == "chat"


@fault("sharing", "not_shared")
class BackfillIsNotShared(Reference):
    """A reader gets what the owner had at the grant, and then only what is dated later."""

    def reset(self):
        super().reset()
        self.had = {}

    def share(self, grant):
        super().share(grant)
        self.had[grant.id] = set(self.log[grant.owner])

    def covers(self, grant, memory):
        told = memory.origin
        is_fed = told.id in self.had[grant.id] or told.time >= grant.time
        return is_fed and super().covers(grant, memory)


@fault("sharing", "not_shared")
class OnePageOfGrants(Reference):
    """Only a reader's first ten grants are looked up."""

    def grants_to(self, reader):
        return super().grants_to(reader)[:10]


@fault("sharing", "not_shared")
class RestartKeepsOneGrant(Reference):
    """On disk there is one grant for each owner and reader."""

    def restart(self):
        super().restart()
        rows = {(grant.owner, grant.reader): grant for grant in self.grants.values()}
        self.grants = {grant.id: grant for grant in rows.values()}


@fault("sharing", "leaked")
class RestartDropsTheProject(Reference):
    """A grant's reader is written to disk without its project."""

    def restart(self):
        super().restart()
        for grant in list(self.grants.values()):
            self.share(replace(grant, reader=replace(grant.reader, project=None)))


@fault("sharing", "outranked")
class SharedFillsWhatIsLeft(Reference):
    """Ten of the reader's own statements that share a word with the question leave no room."""

    def query(self, query):
        terms = english.question_in(query.text).terms
        own = [m for m in self.memories(query.scope) if terms & m.sense.terms]
        if len(own) < 10 or not self.grants_to(query.scope):
            return super().query(query)
        return [Evidence(memory.text) for memory in own[: query.top_k]]
