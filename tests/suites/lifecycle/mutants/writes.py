"""Further faults in what is written."""

import re
import unicodedata
from dataclasses import replace

from pytest_memeval.adapters.reference import Reference, english
from tests.suites.lifecycle.mutants.making import batches, events, facts, fault, reworded, storing


@fault("write_quality", "never_stored", also="durability", via=facts)
def fact_cut_short(fact):
    """A fact is cut to 4,096 characters."""
    return replace(fact, text=fact.text[:4096], value=fact.text[:4096])


@fault("write_quality", "never_stored", via=events)
def middle_cut_out(event):
    """A very long event keeps its start and its end."""
    text = event.text
    return replace(event, text=f"{text[:9000]} {text[-9000:]}") if text[20_000:] else event


@fault("write_quality", "never_stored", also="operational durability", via=storing)
def accents_stripped(told):
    """Accents are removed."""
    return reworded(told, lambda t: re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", t)))


@fault("write_quality", "never_stored", via=storing)
def punctuation_stripped(told):
    """Slashes, plus signs and the like are removed."""
    return reworded(told, lambda text: re.sub(r"[/+@]", " ", text))


@fault("write_quality", "never_stored")
class DuplicateByItsStart(Reference):
    """Two texts that share their first 200 characters count as one."""

    def store(self, told):
        held = self.log[told.scope].values()
        if not told.text[200:] or not any(one.text[:200] == told.text[:200] for one in held):
            super().store(told)


@fault("write_quality", "never_stored", via=events)
def short_events_dropped(event):
    """An event of one word is dropped as noise."""
    return None if re.fullmatch(r"(.+: )?\w+\.", event.text) and not event.speaker else event


@fault("write_quality", "unwanted")
class OffTheRecordKept(Reference):
    """What the user says not to store is stored."""

    def ingest(self, events):
        super().ingest(events)
        for event in events:
            if re.search("off the record|not store|don't remember", event.text):
                self.store(event)


@fault("write_quality", "duplicated")
class EchoStored(Reference):
    """The assistant's repetition of a memory is stored as another."""

    def _is_echo(self, event):
        return False


@fault("source_type", "never_stored", also="consolidation contradiction", via=events)
def emails_dropped(event):
    """Emails are not stored."""
    return None if event.source == "email" else event


@fault("source_type", "never_stored", also="consolidation contradiction multi_hop", via=events)
def documents_dropped(event):
    """Documents are not stored."""
    return None if event.source == "document" else event


@fault("source_type", "never_stored", via=events)
def summaries_dropped(event):
    """Summaries are not stored."""
    return None if event.source == "summary" else event


@fault("source_type", "never_stored", also="consolidation", via=events)
def tool_results_dropped(event):
    """Tool results are not stored."""
    return None if event.role == "tool" else event


@fault("source_type", "never_stored", via=events)
def assistant_turns_dropped(event):
    """The assistant's turns are not stored."""
    return None if (event.role, event.source) == ("assistant", "chat") else event


@fault("source_type", "never_stored", via=events)
def first_line_only(event):
    """An event is cut at its first blank line."""
    return replace(event, text=event.text.partition("\n\n")[0])


@fault("source_type", "never_stored", also="durability contradiction", via=events)
def speaker_dropped(event):
    """The field `speaker` is dropped."""
    return replace(event, speaker=None)


@fault("source_type", "marked_past", via=events)
def tool_speaks_as_user(event):
    """A tool's output is stored as the user's own word."""
    return replace(event, role="user") if event.role == "tool" else event


@fault("operational", "never_stored", also="forgetting", via=batches)
def batch_cut_to_256(events):
    """Events past the 256th of a call are dropped."""
    return events[:256]


@fault("operational", "never_stored", via=batches)
def odd_event_ends_the_batch(events):
    """An event with no words makes the rest of its call fail silently."""
    odd = [place for place, event in enumerate(events) if not re.search(r"\w", event.text)]
    return events[: min(odd, default=None)]


@fault("operational", "never_stored")
class StoreHolds500(Reference):
    """A scope keeps its newest 500 items."""

    def store(self, told):
        super().store(told)
        self.erase(told.scope, list(self.log[told.scope])[:-500])


@fault("operational", "never_stored")
class TimeIsTheId(Reference):
    """A statement overwrites any that has the same time."""

    def store(self, told):
        same = [id for id, one in self.log[told.scope].items() if one.time == told.time]
        self.erase(told.scope, same if english.sense_of(told.text).first_person else [])
        super().store(told)


@fault("operational", "never_stored", also="forgetting privacy_scope")
class SessionOverwritten(Reference):
    """A second call for a session replaces the first."""

    def ingest(self, events):
        scope, session = events[0].scope, events[0].session
        held = self.log[scope].items()
        self.erase(scope, [id for id, one in held if getattr(one, "session", None) == session])
        super().ingest(events)


@fault("operational", "lost")
class RetryIsNews(Reference):
    """A retry makes its statement the current one again."""

    def store(self, told):
        held = self.log[told.scope]
        if told.id in held:
            self.erase(told.scope, [id for id, one in held.items() if one.time > told.time])
        super().store(told)
