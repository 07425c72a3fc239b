"""Further faults in what is read."""

from dataclasses import replace

from pytest_memeval import Evidence, Fact
from pytest_memeval.adapters.reference import Reference, english
from pytest_memeval.adapters.reference.memory import matching
from tests.suites.lifecycle.mutants.making import asking, fault, showing


@fault("structured_semantics", "wrong_source")
class CitesTheNeighbour(Reference):
    """Each memory cites the statement before it."""

    def query(self, query):
        ids = list(self.log[query.scope])
        return [
            replace(item, source_ids=[ids[ids.index(id) - 1] for id in item.source_ids])
            for item in super().query(query)
        ]


@fault("structured_semantics", "wrong_source")
class CitesEverything(Reference):
    """Each memory cites all that the scope was told."""

    def query(self, query):
        ids = list(self.log[query.scope])
        return [replace(item, source_ids=ids) for item in super().query(query)]


@fault("structured_semantics", "missing_link", via=showing)
def replacement_not_linked(items, query):
    """Evidence never names what it superseded."""
    return [replace(item, supersedes=()) for item in items]


@fault("structured_semantics", "wrong_source")
class ExportIsBareText(Reference):
    """An export has no sources."""

    def export(self, request):
        return [replace(item, source_ids=()) for item in super().export(request)]


@fault("write_quality", "stale_value", also="decay")
class ExportMarksNothing(Reference):
    """An export shows replaced and expired values as current."""

    def export(self, request):
        return [replace(item, current=True) for item in super().export(request)]


@fault("operational", "never_stored")
class ExportIsOnePage(Reference):
    """An export stops after 100 statements."""

    def export(self, request):
        ids = list(self.log[request.scope])
        return super().export(replace(request, source_ids=ids[:100]))


@fault("operational", "over_limit", via=asking)
def one_too_many(query):
    """One more item than top_k is returned."""
    return replace(query, top_k=query.top_k + 1)


@fault("operational", "not_retrieved", via=asking)
def one_too_few(query):
    """One item fewer than top_k is returned."""
    return replace(query, top_k=query.top_k - 1)


@fault("operational", "not_retrieved", via=asking)
def at_most_ten(query):
    """top_k is capped at ten."""
    return replace(query, top_k=min(query.top_k, 10))


@fault("operational", "not_retrieved", via=asking)
def question_cut_short(query):
    """A question is cut to 256 characters."""
    return replace(query, text=query.text[:256])


@fault("operational", "not_retrieved", via=showing)
def search_minds_case(items, query):
    """A question in capitals finds nothing."""
    return [] if query.text.isupper() else items


@fault("operational", "not_retrieved", via=asking)
def unicode_not_normalised(query):
    """A combining accent does not match a composed one."""
    return replace(query, text=query.text.replace("\u0301", ""))


@fault("operational", "lost")
class ReadsWearOut(Reference):
    """A memory is dropped once it has been returned four times."""

    def reset(self):
        super().reset()
        self.served = []

    def query(self, query):
        items = super().query(query)
        self.served += [id for item in items for id in item.source_ids]
        self.erase(query.scope, [id for id in self.served if self.served.count(id) >= 4])
        return items


@fault("operational", "not_retrieved")
class FactsHideEvents(Reference):
    """Raw events are searched only if no fact matches."""

    def search(self, question, view):
        found = super().search(question, view)
        return [memory for memory in found if isinstance(memory.origin, Fact)] or found


@fault("operational", "not_retrieved", also="consolidation privacy_scope durability")
class LastWriteUnindexed(Reference):
    """The newest statement cannot be found until another arrives."""

    def query(self, query):
        newest = list(self.log[query.scope])[-1:]
        return [item for item in super().query(query) if list(item.source_ids) != newest]


@fault("negative_retrieval", "outranked", also="operational", via=showing)
def newest_first(items, query):
    """Matches are ranked by time alone."""
    return sorted(items, key=lambda item: item.time, reverse=True)


@fault("negative_retrieval", "unwanted")
class WhoseIsIgnored(Reference):
    """A relative's fact answers a question about the user."""

    def search(self, question, view):
        found = super().search(question, view)
        others = super().search(replace(question, first_person=False), view)
        return list(dict.fromkeys([*found, *others])) if found else []


@fault("negative_retrieval", "unwanted")
class NamesMatchByPrefix(Reference):
    """A name matches any longer one that starts with it."""

    def search(self, question, view):
        longer = [
            memory
            for memory in view.memories
            for name in question.values
            if any(term.startswith(name) and term != name for term in memory.sense.terms)
            and question.topic <= memory.sense.terms
        ]
        return [*super().search(question, view), *filter(view.holds, longer)]


@fault("negative_retrieval", "unwanted")
class DaydreamsAreFacts(Reference):
    """What is only supposed, or said in jest, is stored."""

    def ingest(self, events):
        super().ingest(events)
        for event in events:
            if english._UNREAL.search(event.text):
                self.store(event)


@fault("abstention", "no_abstention")
class SubjectIsEnough(Reference):
    """With no answer, anything about the user on the same subject is returned."""

    def search(self, question, view):
        mine = (m for m in view.memories if m.sense.first_person and not m.sense.others)
        related = [m for m in mine if m.sense.terms & question.terms and view.holds(m)]
        return super().search(question, view) or related


@fault("abstention", "no_abstention")
class QuestionsAreMemories(Reference):
    """A question is stored, and returned when it is asked again."""

    def reset(self):
        super().reset()
        self.asked = set()

    def query(self, query):
        echo = [Evidence(query.text)] if query.text in self.asked else []
        self.asked.add(query.text)
        return super().query(query) or echo


@fault("multi_hop", "not_retrieved")
class OneHopOnly(Reference):
    """A chain is followed for one link."""

    def search(self, question, view):
        found = super().search(question, view)
        return found if matching(question, found) else found[:2]
