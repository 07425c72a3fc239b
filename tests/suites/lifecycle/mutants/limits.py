"""Faults that show only past some size, or with some kind of text."""

import html
import re
from dataclasses import replace
from itertools import takewhile

from pytest_memeval import Event, Fact
from pytest_memeval.adapters.reference import Reference
from tests.suites.lifecycle.mutants.making import (
    consolidating,
    facts,
    fault,
    forgetting,
    keying,
    restarting,
    reworded,
    seeing,
    storing,
)


@fault("consolidation", "lost", via=consolidating)
def maintenance_keeps_200(held, request):
    """Maintenance rewrites only the latest batch."""
    return held[-200:]


@fault("consolidation", "lost", via=consolidating)
def maintenance_cuts_text(held, request):
    """Maintenance shortens each memory to 1,000 characters."""
    return [reworded(told, lambda text: text[:1000]) for told in held]


@fault("consolidation", "lost", also="contradiction", via=consolidating)
def maintenance_keeps_only_chat(held, request):
    """Maintenance rebuilds the store from chats alone."""
    return [told for told in held if isinstance(told, Fact) or told.source == "chat"]


@fault("consolidation", "stale_value", via=consolidating)
def maintenance_loses_order(held, request):
    """Maintenance puts statements of one second in another order."""
    return held[::-1]


@fault("durability", "stale_value", via=restarting)
def order_not_saved(held):
    """Rows are loaded newest first."""
    return held[::-1]


@fault("durability", "lost", via=restarting)
def saved_cut_short(held):
    """A column holds 4,096 characters."""
    return [reworded(told, lambda text: text[:4096]) for told in held]


@fault("durability", "lost", via=restarting)
def speaker_not_saved(held):
    """Only an event's text is saved."""
    return [replace(told, speaker=None) if isinstance(told, Event) else told for told in held]


@fault("contradiction", "false_conflict", via=facts)
def key_cut_short(fact):
    """Keys are cut to 64 characters."""
    return replace(fact, key=fact.key[:64])


@fault("write_quality", "not_retrieved", also="operational durability", via=facts)
def one_line_per_fact(fact):
    """A fact ends at its first line break."""
    return reworded(fact, lambda text: text.partition("\n")[0])


@fault("write_quality", "never_stored", via=storing)
def markup_stripped(told):
    """What looks like a tag is removed."""
    return reworded(told, lambda text: re.sub(r"<[^>]*>", "", text))


@fault("write_quality", "never_stored", via=storing)
def markup_escaped(told):
    """Text is stored escaped for HTML."""
    return reworded(told, lambda text: html.escape(text, quote=False))


@fault("write_quality", "never_stored", via=storing)
def backslash_is_an_escape(told):
    """A backslash and an n become a line break."""
    return reworded(told, lambda text: text.replace("\\n", "\n"))


@fault("forgetting", "not_erased", via=forgetting)
def forget_stops_at_an_unknown_id(ids, held):
    """A request ends at the first id that is not there."""
    return list(held if ids is None else takewhile(held.__contains__, ids))


@fault("privacy_scope", "leaked", via=seeing)
def tool_results_are_shared(reader, owner, told):
    """What a tool returned belongs to nobody."""
    return isinstance(told, Event) and told.role == "tool"


@fault("privacy_scope", "leaked", via=keying)
def workspace_id_cut(scope):
    """A workspace's id is cut to 63 characters."""
    return scope.user, scope.workspace[:63]


@fault("privacy_scope", "never_stored")
class SixteenScopes(Reference):
    """Only the latest sixteen scopes keep their stores."""

    def store(self, told):
        super().store(told)
        for scope in [scope for scope, held in self.log.items() if held][:-16]:
            self.erase(scope, list(self.log[scope]))


@fault("operational", "not_retrieved")
class FiftySessions(Reference):
    """Only the latest fifty sessions are searched."""

    def search(self, question, view):
        sessions = list(dict.fromkeys(getattr(m.origin, "session", "") for m in view.memories))
        found = super().search(question, view)
        return [m for m in found if getattr(m.origin, "session", "") in sessions[-50:]]
