"""Further faults in time and expiry."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pytest_memeval import Fact
from pytest_memeval.adapters.reference import Reference
from pytest_memeval.adapters.reference.view import View
from tests.suites.lifecycle.mutants.making import (
    asking,
    batches,
    facts,
    fault,
    is_core,
    showing,
    storing,
)

INSTANT = timedelta(microseconds=1)


def end_of_day(time):
    return time and time.replace(hour=23, minute=59, second=59)


@fault("temporal", "stale_value not_retrieved", via=asking)
def as_of_excludes_the_instant(query):
    """`as_of` is compared with < in place of <=."""
    return replace(query, as_of=query.as_of and query.as_of - INSTANT)


@fault("temporal", "future_value", via=asking)
def as_of_by_the_day(query):
    """`as_of` covers its whole day."""
    return replace(query, as_of=end_of_day(query.as_of))


@fault("temporal", "future_value", via=asking)
def as_of_offset_dropped(query):
    """The offset of `as_of` is dropped."""
    return replace(query, as_of=query.as_of and query.as_of.replace(tzinfo=UTC))


@fault("temporal", "future_value", via=storing)
def seconds_dropped(told):
    """Times are stored to the minute."""
    return replace(told, time=told.time.replace(second=0))


@fault("temporal", "not_retrieved", via=storing)
def nothing_before_the_epoch(told):
    """Times before 1970 become 1970."""
    return replace(told, time=max(told.time, datetime(1970, 1, 1, tzinfo=UTC)))


@fault("temporal", "not_retrieved")
class TimeFilterAfterCut(Reference):
    """The time filter comes after a cut to the 20 newest matches."""

    def query(self, query):
        now = super().query(replace(query, as_of=None, top_k=20))
        crowded = query.as_of and len(now) == 20 and all(item.time > query.as_of for item in now)
        return [] if crowded else super().query(query)


@fault("temporal", "not_retrieved")
class ExpiryJudgedToday(Reference):
    """What has expired by now is hidden from questions about the past."""

    def query(self, query):
        memories = self.memories(query.scope)
        gone = {m.origin.id for m in memories if m.expires and m.expires <= query.now}
        return [item for item in super().query(query) if not gone >= set(item.source_ids)]


@fault("temporal", "wrong_time", via=showing)
def yesterday_by_the_wall_clock(items, query):
    """A relative date is resolved against the day of the run."""
    return [replace(i, text=i.text.replace("esterday", "esterday, 16 May 2031,")) for i in items]


@fault("structured_semantics", "wrong_time", via=batches)
def one_time_for_the_batch(events):
    """Every event of a call gets the time of the first."""
    return [replace(event, time=events[0].time) for event in events]


@fault("structured_semantics", "wrong_time", via=showing)
def time_without_its_offset(items, query):
    """Evidence carries a local time with no offset."""
    return [replace(item, time=item.time.replace(tzinfo=None)) for item in items]


@fault("decay", "expired_value outranked", via=facts)
def expires_ignored(fact):
    """The field `expires` is dropped."""
    return replace(fact, expires=None)


@fault("decay", "expired_value", via=facts)
def expiry_includes_the_instant(fact):
    """`expires` is compared with < in place of <=."""
    return replace(fact, expires=fact.expires and fact.expires + INSTANT)


@fault("decay", "expired_value", via=facts)
def expiry_by_the_day(fact):
    """A fact lasts to the end of the day on which it expires."""
    return replace(fact, expires=end_of_day(fact.expires))


@fault("decay", "expired_value", via=facts)
def expiry_offset_dropped(fact):
    """The offset of `expires` is dropped."""
    return replace(fact, expires=fact.expires and fact.expires.replace(tzinfo=UTC))


@fault("decay", "marked_past", via=facts)
def lifetime_capped(fact):
    """No short-lived fact lasts over 90 days."""
    return replace(fact, expires=fact.expires and min(fact.expires, fact.time + timedelta(90)))


@fault("decay", "expired_value outranked", via=facts)
def only_ephemeral_expires(fact):
    """`expires` counts only on an ephemeral fact."""
    return fact if fact.kind == "ephemeral" else replace(fact, expires=None)


@fault("decay", "marked_past")
class RenewalKeepsOldExpiry(Reference):
    """A replacement inherits the expiry of what it replaces."""

    def write(self, fact):
        old = self.log[fact.scope].get(fact.supersedes)
        super().write(replace(fact, expires=getattr(old, "expires", None) or fact.expires))


@fault("decay", "expired_value outranked")
class ExpiresOnlyInMaintenance(Reference):
    """A fact is served until maintenance has run after its expiry."""

    def reset(self):
        super().reset()
        self.swept = datetime.min.replace(tzinfo=UTC)

    def consolidate(self, request):
        self.swept = request.now

    def query(self, query):
        return super().query(replace(query, now=min(query.now, self.swept)))


@fault("decay", "not_retrieved marked_past", also="durability", via=asking)
def expiry_by_the_wall_clock(query):
    """Expiry is judged by the real date, not by `now`."""
    return replace(query, now=datetime(2031, 5, 17, tzinfo=UTC))


@fault("decay", "expired_value")
class StatedDeadlineIgnored(Reference):
    """A deadline that is given in words has no effect."""

    def store(self, told):
        super().store(told)
        if not isinstance(told, Fact):
            held = self.index[told.scope]
            held[told.id] = [replace(memory, expires=None) for memory in held[told.id]]

    def consolidate(self, request):
        pass


@fault("decay", "marked_past")
class EverythingFades(View):
    """Any ordinary memory expires after eleven years."""

    def holds(self, memory):
        young = is_core(memory.origin) or self.time - memory.time < timedelta(days=4000)
        return young and super().holds(memory)
