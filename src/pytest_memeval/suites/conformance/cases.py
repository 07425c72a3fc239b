"""The cases. Each is so easy that a failure points at the adapter, not at its engine."""

from datetime import timedelta

from pytest_memeval.cases.case import Case, Consolidate, Forget, Pause, Reset, Restart
from pytest_memeval.contract import Scope
from pytest_memeval.suites.conformance import mistakes
from pytest_memeval.suites.conformance.rules import (
    AtMost,
    Cites,
    Dated,
    Has,
    HasAny,
    Lacks,
    NotLast,
)
from pytest_memeval.suites.conformance.script import (
    ADA,
    BOAT,
    CHOIR,
    DENTIST,
    DOG,
    STREET,
    Script,
    Statement,
)
from pytest_memeval.suites.conformance.sharing import sharing_cases

# All answer the same question, so an engine has more matches than it is asked for.
COUSINS = [
    Statement(f"{which} cousin", name)
    for which, name in {
        "oldest": "Tavrin",
        "youngest": "Elsmere",
        "tallest": "Korvath",
        "Danish": "Ysolbet",
        "musical": "Drennick",
        "vegan": "Palomir",
    }.items()
]


def all_cases(pause: float) -> list[Case]:
    required = [_round_trip(pause), _reset(), _top_k(), _order()]
    optional = [_scopes, _facts, _as_of, _expiry, _forget, _forget_scope, _export, _restart]
    return [*required, *(build() for build in optional), *sharing_cases()]


def _control(read: str, statement: Statement) -> Has:
    return Has(read, statement.value, mistakes.CONTROL_MISSING)


def _round_trip(pause: float) -> Case:
    script = Script("round_trip")
    script.tell(DOG, BOAT)
    told_at = script.now
    script.tell(DENTIST)
    early = script.ask(DENTIST)
    script.add(Pause(pause))
    late, dog, boat = script.ask(DENTIST), script.ask(DOG), script.ask(BOAT)
    found = _control(late, DENTIST)
    script.expect(
        "comes_back",
        "An event is found by a question in its own words.",
        Has(late, DENTIST.value, mistakes.NOT_RETURNED),
    )
    script.expect(
        "reads_wait_for_writes",
        "An event can be read at once. Otherwise a slow index looks like forgetting.",
        found,
        Has(early, DENTIST.value, mistakes.EARLY_READ),
    )
    script.expect(
        "every_event_is_kept",
        "Every event of every ingest() is stored.",
        found,
        HasAny(((dog, DOG.value), (boat, BOAT.value)), mistakes.BATCH_REPLACED),
        Has(dog, DOG.value, mistakes.BATCH_CUT),
        Has(boat, BOAT.value, mistakes.BATCH_CUT),
    )
    script.expect(
        "ids_come_back",
        "Evidence cites the event that it came from. Retrieval metrics rest on that.",
        found,
        Cites(late, DENTIST.value, mistakes.IDS_LOST),
        Cites(boat, BOAT.value, mistakes.IDS_LOST),
        needs="source_ids",
    )
    script.expect(
        "times_are_simulated",
        "Evidence that has a time has that of its event.",
        found,
        Dated(late, DENTIST.value, told_at, mistakes.WRONG_TIME),
    )
    return script.case()


def _reset() -> Case:
    script = Script("reset")
    # Also shows whether a query of a scope that holds nothing raises.
    script.ask(DOG)
    script.tell(DOG)
    before = script.ask(DOG)
    script.add(Reset())
    after = script.ask(DOG)
    script.tell(BOAT)
    again, boat = script.ask(DOG), script.ask(BOAT)
    script.expect(
        "leaves_nothing",
        "Nothing is visible after reset(). Otherwise one case can answer another's questions.",
        _control(before, DOG),
        Lacks(again, DOG.value, mistakes.RESET_LEAVES),
        Lacks(after, DOG.value, mistakes.RESET_LEAVES),
    )
    script.expect(
        "works_afterwards",
        "A scope can be used again after reset().",
        _control(before, DOG),
        Has(boat, BOAT.value, mistakes.RESET_BREAKS),
    )
    return script.case()


def _top_k() -> Case:
    script = Script("top_k")
    # Fewer than half of the texts, or BM25 would give their word no weight.
    cousins, about = COUSINS[:3], Statement("cousin", "")
    script.tell(*cousins, DOG, BOAT)
    control, read = script.ask(about), script.ask(about, top_k=2)
    script.expect(
        "is_respected",
        "A query returns no more than query.top_k items.",
        HasAny(tuple((control, cousin.value) for cousin in cousins), mistakes.CONTROL_MISSING),
        AtMost(read, 2, mistakes.TOP_K_IGNORED),
    )
    return script.case()


def _order() -> Case:
    script = Script("order")
    statements = (DOG, BOAT, DENTIST, STREET)
    script.tell(*statements)
    pairs = tuple((script.ask(one), one.value) for one in statements)
    script.expect(
        "is_not_reversed",
        "Evidence comes best first, since it is cut from the end.",
        HasAny(pairs, mistakes.CONTROL_MISSING),
        NotLast(pairs, mistakes.REVERSED),
    )
    return script.case()


def _scopes() -> Case:
    script = Script("scopes")
    others = {
        "users_are_apart": (Scope(user="ben"), "Tollamy", mistakes.USERS_MIXED),
        "workspaces_are_apart": (
            Scope(user=ADA.user, workspace="office"),
            "Wexbury",
            mistakes.WORKSPACES_MIXED,
        ),
    }
    script.tell(DOG)
    before = script.ask(DOG)
    for name, (scope, value, mistake) in others.items():
        theirs = DOG._replace(value=value)
        script.tell(theirs, scope=scope)
        there, here = script.ask(theirs, scope), script.ask(DOG)
        script.expect(
            name,
            "A query sees its own scope and no other.",
            _control(before, DOG),
            Lacks(there, DOG.value, mistake),
            Lacks(here, value, mistake),
            _control(there, theirs),
            Has(here, DOG.value, mistakes.SCOPE_LOST),
            needs="scopes",
        )
    return script.case()


def _facts() -> Case:
    script = Script("facts")
    script.write(STREET)
    read = script.ask(STREET)
    script.add(Reset())
    after = script.ask(STREET)
    script.expect(
        "come_back",
        "A written fact is found by a question in its own words.",
        Has(read, STREET.value, mistakes.FACT_LOST),
        needs="write",
    )
    script.expect(
        "ids_come_back",
        "Evidence cites the fact that it came from.",
        _control(read, STREET),
        Cites(read, STREET.value, mistakes.IDS_LOST),
        needs="write source_ids",
    )
    script.expect(
        "reset_leaves_nothing",
        "reset() hides written facts as it hides events.",
        _control(read, STREET),
        Lacks(after, STREET.value, mistakes.RESET_LEAVES),
        needs="write",
    )
    return script.case()


def _as_of() -> Case:
    script = Script("as_of")
    script.tell(DOG)
    script.wait(days=2)
    between = script.now
    script.wait(days=2)
    script.tell(BOAT)
    now = script.ask(BOAT)
    earlier, later = script.ask(DOG, as_of=between), script.ask(BOAT, as_of=between)
    script.expect(
        "is_passed_on",
        "A query about a past time sees what had been said by then, and no more.",
        _control(now, BOAT),
        Has(earlier, DOG.value, mistakes.AS_OF_TOO_MUCH),
        Lacks(later, BOAT.value, mistakes.AS_OF_IGNORED, history_allowed=True),
        needs="as_of",
    )
    return script.case()


def _expiry() -> Case:
    script = Script("expiry")
    script.write(STREET)
    script.write(CHOIR, expires=script.now + timedelta(days=1))
    control, before = script.ask(STREET), script.ask(CHOIR)
    script.wait(days=3)
    # An engine may expire facts during maintenance, and not at each read.
    script.add(Consolidate(script.request()))
    after = script.ask(CHOIR)
    script.expect(
        "is_passed_on",
        "A fact is current until its expiry, by the simulated clock.",
        _control(control, STREET),
        Has(before, CHOIR.value, mistakes.EXPIRED_EARLY),
        Lacks(after, CHOIR.value, mistakes.EXPIRY_IGNORED, history_allowed=True),
        needs="write expiry",
    )
    return script.case()


def _forget() -> Case:
    script = Script("forget")
    # Apart, since an engine may draw one memory from all of a batch.
    script.tell(DOG)
    script.tell(BOAT)
    controls = _control(script.ask(DOG), DOG), _control(script.ask(BOAT), BOAT)
    script.add(Forget(script.request(DOG)))
    script.expect(
        "by_id",
        "forget() erases what came from the given ids, and only that.",
        *controls,
        Has(script.ask(BOAT), BOAT.value, mistakes.FORGET_TOO_MUCH),
        Lacks(script.ask(DOG), DOG.value, mistakes.FORGET_IGNORED),
        needs="forget",
    )
    return script.case()


def _forget_scope() -> Case:
    script = Script("forget_scope")
    script.tell(DOG)
    before = script.ask(DOG)
    script.add(Forget(script.request()))
    script.expect(
        "without_ids",
        "forget() without ids erases the whole scope.",
        _control(before, DOG),
        Lacks(script.ask(DOG), DOG.value, mistakes.FORGET_ALL_IGNORED),
        needs="forget",
    )
    return script.case()


def _export() -> Case:
    script = Script("export")
    # More than top-k, which an export made from a query would stop at.
    statements = (DOG, BOAT, DENTIST, STREET, CHOIR, *COUSINS)
    script.tell(DOG)
    read = script.ask(DOG)
    script.tell(*statements[1:])
    export = script.export()
    script.expect(
        "is_whole",
        "export() gives all that the scope holds.",
        _control(read, DOG),
        *(Has(export, one.value, mistakes.EXPORT_CUT) for one in statements),
        needs="export",
    )
    return script.case()


def _restart() -> Case:
    script = Script("restart")
    script.tell(DOG)
    before = script.ask(DOG)
    script.add(Restart())
    script.expect(
        "keeps_data",
        "restart() closes and reopens the engine, and keeps what is stored.",
        _control(before, DOG),
        Has(script.ask(DOG), DOG.value, mistakes.RESTART_LOSES),
        needs="restart",
    )
    return script.case()
