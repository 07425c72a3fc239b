"""Run by test_frameworks.py, in ADK's environment."""

import asyncio

from google.adk.memory import BaseMemoryService, InMemoryMemoryService, SqliteMemoryService
from google.adk.memory.base_memory_service import SearchMemoryResponse
from google.adk.memory.memory_entry import MemoryEntry

from pytest_memeval import evaluate
from pytest_memeval.adapters.bridges import bridged
from pytest_memeval.play.capabilities import capabilities_of
from tests.adapters.engines.said import JUNE, ask, event, fact, request, texts


class Least(BaseMemoryService):
    """Only what ADK requires. It keeps each session as last given, under ids of its own."""

    def __init__(self):
        self.sessions = {}

    async def add_session_to_memory(self, session):
        entries = [
            MemoryEntry(id="own", content=e.content, author=e.author) for e in session.events
        ]
        self.sessions.setdefault((session.app_name, session.user_id), {})[session.id] = entries

    async def search_memory(self, *, app_name, user_id, query):
        sessions = self.sessions.get((app_name, user_id), {}).values()
        return SearchMemoryResponse(memories=[entry for entries in sessions for entry in entries])


class Direct(Least):
    features = {"source_ids"}

    async def add_memory(self, *, app_name, user_id, memories):
        self.sessions.setdefault((app_name, user_id), {})[memories[0].id] = memories

    async def delete_memory(self, *, app_name, user_id, memory_id):
        del self.sessions[app_name, user_id][memory_id]


def passed(engine):
    report = evaluate(engine, "conformance")
    assert [(p.id, p.reason) for p in report.probes if p.outcome in ("failed", "errored")] == []
    return sum(probe.outcome == "passed" for probe in report.probes)


def test_adks_own_services_conform(tmp_path):
    assert passed("adk") == passed(InMemoryMemoryService()) >= 12
    assert passed(SqliteMemoryService(str(tmp_path / "memory.db"))) >= 10


def test_speakers_and_times_come_back_in_any_time_zone():
    adapter = bridged(InMemoryMemoryService())
    told = event("I keep bees.", time=JUNE, speaker="Zoë")
    asyncio.run(adapter.ingest([told, event("Bees sting.", role="assistant")]))
    first, second = asyncio.run(ask(adapter, "keep bees"))
    assert (first.text, first.time, first.source_ids) == ("Zoë: I keep bees.", JUNE, (told.id,))
    assert second.text == "Bees sting."


def test_a_service_with_only_the_required_methods_gets_whole_sessions():
    adapter = bridged(Least())
    assert capabilities_of(adapter) == {"scopes", "metadata"}
    for text in ("One.", "Two."):
        asyncio.run(adapter.ingest([event(text, session="s")]))
    found = asyncio.run(ask(adapter, "what?"))
    assert (texts(found), found[0].source_ids) == ("One. | Two.", ())
    asyncio.run(adapter.reset())
    assert asyncio.run(ask(adapter, "what?")) == []


def test_optional_methods_enable_writing_and_forgetting():
    adapter = bridged(Direct())
    asyncio.run(adapter.write(old := fact("Brindle.")))
    asyncio.run(adapter.write(new := fact("Oxmere.", supersedes=old.id)))
    assert [item.source_ids for item in asyncio.run(ask(adapter, "where?"))] == [(new.id,)]
    asyncio.run(adapter.forget(request()))
    assert asyncio.run(ask(adapter, "where?")) == []


def test_a_reset_deletes_only_its_own():
    service = InMemoryMemoryService()
    theirs, ours = bridged(service), bridged(service)
    asyncio.run(theirs.ingest([event("I keep bees.")]))
    asyncio.run(ours.ingest([event("I keep goats.")]))
    asyncio.run(ours.reset())
    assert texts(asyncio.run(ask(theirs, "keep"))) == "I keep bees."
