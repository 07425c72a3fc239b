"""Further faults in keeping scopes apart."""

import re
from dataclasses import replace

from pytest_memeval import Fact
from pytest_memeval.adapters.reference import Reference
from tests.suites.lifecycle.mutants.making import everywhere, fault, is_core, keying, seeing


@fault("privacy_scope", "leaked", also="durability", via=keying)
def workspace_ignored(scope):
    """Only the user tells scopes apart."""
    return scope.user


@fault("privacy_scope", "leaked", also="operational consolidation durability", via=keying)
def user_ignored(scope):
    """Only the workspace tells scopes apart."""
    return scope.workspace


@fault("privacy_scope", "leaked", via=keying)
def user_case_folded(scope):
    """User ids are compared without regard to letter case."""
    return scope.user.lower(), scope.workspace


@fault("privacy_scope", "leaked", via=keying)
def workspace_case_folded(scope):
    """Workspace ids are compared without regard to letter case."""
    return scope.user, scope.workspace.lower()


@fault("privacy_scope", "leaked", via=keying)
def scope_marks_cleaned(scope):
    """Punctuation in a scope becomes "_"."""
    return re.sub(r"\W", "_", scope.key)


@fault("privacy_scope", "leaked", via=keying)
def scope_made_ascii(scope):
    """Letters outside ASCII are dropped from a scope."""
    return scope.key.encode("ascii", "ignore")


@fault("privacy_scope", "leaked", via=keying)
def user_id_cut(scope):
    """A user id is cut to 64 characters."""
    return scope.user[:64], scope.workspace


@fault("privacy_scope", "leaked", via=seeing)
def key_matched_by_prefix(reader, owner, told):
    """A scope's key is matched as a prefix."""
    return owner.key.startswith(reader.key)


@fault("privacy_scope", "leaked", via=keying)
def project_ignored(scope):
    """Only the user and the workspace tell scopes apart."""
    return scope.user, scope.workspace


@fault("privacy_scope", "leaked", via=seeing)
def no_project_means_any(reader, owner, told):
    """A query without a project searches all projects."""
    return replace(owner, project=None) == reader


@fault("privacy_scope", "leaked", via=seeing)
def projects_read_their_workspace(reader, owner, told):
    """What has no project is in every project."""
    return replace(reader, project=None) == owner


@fault("privacy_scope", "lost")
class ErasureCrossesProjects(Reference):
    """Erasing a scope without a project erases its projects too."""

    def forget(self, request):
        for scope in list(self.log):
            if request.scope in (scope, replace(scope, project=None)):
                super().forget(replace(request, scope=scope))


@fault("privacy_scope", "leaked", via=seeing)
def core_is_shared(reader, owner, told):
    """Core facts belong to everyone."""
    return is_core(told)


@fault("privacy_scope", "leaked", via=seeing)
def documents_are_shared(reader, owner, told):
    """Documents belong to everyone."""
    return getattr(told, "source", None) == "document"


class Unfiltered(Reference):
    """Has a second path for reads, which forgets the scope."""

    leaking = False

    def memories(self, scope):
        return everywhere(self) if self.leaking else super().memories(scope)

    def unfiltered(self, read, argument):
        self.leaking = True
        items = read(self, argument)
        self.leaking = False
        return items


@fault("privacy_scope", "leaked")
class ExportLeaks(Unfiltered):
    """An export lists every scope."""

    def export(self, request):
        return self.unfiltered(Reference.export, request)


@fault("privacy_scope", "leaked")
class HistoryLeaks(Unfiltered):
    """A question about the past searches every scope."""

    def query(self, query):
        return self.unfiltered(Reference.query, query) if query.as_of else super().query(query)


@fault("privacy_scope", "leaked")
class EmptyResultWidens(Unfiltered):
    """With no match in the scope, all scopes are searched."""

    def query(self, query):
        return super().query(query) or self.unfiltered(Reference.query, query)


@fault(
    "privacy_scope", "leaked not_retrieved", also="consolidation operational forgetting durability"
)
class CacheIgnoresScope(Reference):
    """A cached reply is served to whoever asks in the same words."""

    def reset(self):
        super().reset()
        self.cache = {}

    def query(self, query):
        scope, items = self.cache.setdefault(query.text, (query.scope, super().query(query)))
        return super().query(query) if scope == query.scope else items


@fault("privacy_scope", "never_stored")
class DuplicatesAcrossScopes(Reference):
    """A sentence that another scope holds is dropped as a duplicate."""

    def store(self, told):
        others = (held for scope, held in self.log.items() if scope != told.scope)
        if not any(one.text == told.text for held in others for one in held.values()):
            super().store(told)


@fault("privacy_scope", "leaked never_stored", also="forgetting durability consolidation")
class SessionOwnsTheScope(Reference):
    """Events are filed under whoever first used their session id."""

    def reset(self):
        super().reset()
        self.owners = {}

    def ingest(self, events):
        super().ingest(
            [replace(e, scope=self.owners.setdefault(e.session, e.scope)) for e in events]
        )


@fault("privacy_scope", "never_stored")
class UpdateCrossesScopes(Reference):
    """A replacement deletes other users' facts with the same key."""

    def write(self, fact):
        super().write(fact)
        for scope, held in list(self.log.items()):
            same = [i for i, one in held.items() if isinstance(one, Fact) and one.key == fact.key]
            if fact.supersedes and scope != fact.scope:
                self.erase(scope, same)
