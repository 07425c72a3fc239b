"""Opaque names for a case's ids, sessions and scopes."""

import os
from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b

from pytest_memeval.contract import Event, Evidence, Fact, Grant, Query, Request, Scope


class Aliases:
    """Translates between a case's own names and those of one play of it.

    Every play has a random prefix, so that workers and reruns can share a server. The rest of
    each name is fixed, so that an engine that breaks ties by id gives the same result each time.
    """

    def __init__(self, case_id: str) -> None:
        self._case_id = case_id
        self._prefix = os.urandom(6).hex()
        self._originals: dict[str, str] = {}
        self._scopes: dict[Scope, Scope] = {}

    def id(self, original: str) -> str:
        alias = self._uuid("id", original)
        self._originals[alias] = original
        return alias

    def scope(self, scope: Scope) -> Scope:
        # The name stays as a suffix: scenarios test scopes that differ only in case or length.
        if scope not in self._scopes:
            # "=NAME" is passed on bare, for engines that take "default" or a joined id amiss.
            is_bare = scope.workspace.startswith("=") and len(scope.workspace) > 1
            workspace = scope.workspace[1:] if is_bare else f"w{self._prefix}-{scope.workspace}"
            self._scopes[scope] = Scope(
                user=f"u{self._prefix}-{scope.user}",
                workspace=workspace,
                project=scope.project and f"p{self._prefix}-{scope.project}",
            )
        return self._scopes[scope]

    @property
    def has_several_scopes(self) -> bool:
        return len(self._scopes) > 1

    def events(self, events: Iterable[Event]) -> list[Event]:
        sessions: dict[str, str] = {}
        return [
            Event(
                id=self.id(event.id),
                text=event.text,
                time=event.time,
                scope=self.scope(event.scope),
                session=sessions.get(event.session)
                or sessions.setdefault(event.session, self._uuid("session", event.session)),
                role=event.role,
                speaker=event.speaker,
                source=event.source,
            )
            for event in events
        ]

    def fact(self, fact: Fact) -> Fact:
        supersedes = None if fact.supersedes is None else self.id(fact.supersedes)
        return replace(
            fact, id=self.id(fact.id), scope=self.scope(fact.scope), supersedes=supersedes
        )

    def query(self, query: Query) -> Query:
        return replace(query, scope=self.scope(query.scope))

    def request(self, request: Request) -> Request:
        ids = None if request.source_ids is None else tuple(map(self.id, request.source_ids))
        return replace(request, scope=self.scope(request.scope), source_ids=ids)

    def grant(self, grant: Grant) -> Grant:
        return Grant(
            id=self._uuid("grant", grant.id),
            owner=self.scope(grant.owner),
            reader=self.scope(grant.reader),
            source_ids=None if grant.source_ids is None else tuple(map(self.id, grant.source_ids)),
            time=grant.time,
        )

    def restore(self, item: Evidence, text: str) -> Evidence:
        """`item` with `text`, and with the case's own ids."""
        return Evidence(
            text,
            source_ids=self._restore_ids(item.source_ids),
            score=item.score,
            time=item.time,
            current=item.current,
            supersedes=self._restore_ids(item.supersedes),
            conflicts_with=self._restore_ids(item.conflicts_with),
        )

    def _restore_ids(self, aliases: Iterable[str]) -> tuple[str, ...]:
        # The "?" keeps an engine from scoring by guessing a data set's own ids.
        return tuple([self._originals.get(alias) or f"?{alias}" for alias in aliases])

    def _uuid(self, kind: str, original: str) -> str:
        # Shaped like a UUID, because some stores accept no other id.
        name = f"{kind}\0{self._case_id}\0{original}".encode(errors="replace")
        digits, prefix = blake2b(name, digest_size=9).hexdigest(), self._prefix
        return f"{prefix[:8]}-{prefix[8:]}-4{digits[:3]}-8{digits[3:6]}-{digits[6:]}"
