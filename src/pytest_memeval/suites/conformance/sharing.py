"""The cases on projects and grants."""

from dataclasses import replace

from pytest_memeval.cases.case import Case, Reset, Revoke
from pytest_memeval.contract import Scope
from pytest_memeval.suites.conformance import mistakes
from pytest_memeval.suites.conformance.rules import Has, Lacks
from pytest_memeval.suites.conformance.script import ADA, BOAT, DOG, STREET, Script

BEN = Scope(user="ben")


def sharing_cases() -> list[Case]:
    return [_projects(), _share(), _share_scope()]


def _projects() -> Case:
    script = Script("projects")
    north, south = replace(ADA, project="north"), replace(ADA, project="south")
    script.tell(DOG, scope=north)
    script.tell(BOAT, scope=south)
    script.tell(STREET)
    script.expect(
        "are_apart",
        "A project is apart from other projects, and from its workspace.",
        Has(script.ask(DOG, north), DOG.value, mistakes.CONTROL_MISSING),
        Lacks(script.ask(DOG, south), DOG.value, mistakes.PROJECTS_MIXED),
        Lacks(script.ask(STREET, north), STREET.value, mistakes.PROJECTS_MIXED),
        Lacks(script.ask(DOG), DOG.value, mistakes.PROJECTS_MIXED),
        needs="scopes projects",
    )
    return script.case()


def _share() -> Case:
    script = Script("share")
    # Apart, since an engine may draw one memory from all of a batch.
    script.tell(DOG)
    script.tell(BOAT)
    script.tell(STREET, scope=BEN)
    control = Has(script.ask(DOG), DOG.value, mistakes.CONTROL_MISSING)
    grant = script.share(BEN, DOG)
    shared = script.ask(DOG, BEN)
    script.expect(
        "by_id",
        "share() lets the reader read what came from the given ids, and only that.",
        control,
        Lacks(script.ask(BOAT, BEN), BOAT.value, mistakes.GRANT_TOO_WIDE),
        Has(shared, DOG.value, mistakes.GRANT_IGNORED),
        needs="scopes share",
    )
    script.expect(
        "goes_one_way",
        "A grant gives the owner nothing of the reader's.",
        Has(script.ask(STREET, BEN), STREET.value, mistakes.CONTROL_MISSING),
        Lacks(script.ask(STREET), STREET.value, mistakes.GRANT_BACKWARDS),
        needs="scopes share",
    )
    script.add(Revoke(replace(grant, time=script.now)))
    script.expect(
        "is_revoked",
        "revoke() ends the reader's access, and leaves the owner's.",
        control,
        Has(shared, DOG.value, mistakes.GRANT_IGNORED),
        Has(script.ask(DOG), DOG.value, mistakes.REVOKE_ERASES),
        Lacks(script.ask(DOG, BEN), DOG.value, mistakes.REVOKE_IGNORED),
        needs="scopes share revoke",
    )
    return script.case()


def _share_scope() -> Case:
    script = Script("share_scope")
    script.tell(DOG)
    script.tell(STREET, scope=BEN)
    control = Has(script.ask(DOG), DOG.value, mistakes.CONTROL_MISSING)
    script.share(BEN)
    script.tell(BOAT)
    script.expect(
        "without_ids",
        "share() without ids gives the whole scope, later writes too.",
        control,
        Has(script.ask(DOG, BEN), DOG.value, mistakes.GRANT_OF_ALL_IGNORED),
        Has(script.ask(BOAT, BEN), BOAT.value, mistakes.GRANT_IS_A_COPY),
        needs="scopes share",
    )
    script.add(Reset())
    later = DOG._replace(value="Tollamy")
    script.tell(later)
    script.expect(
        "reset_ends_grants",
        "No grant is in force after reset().",
        Has(script.ask(later), later.value, mistakes.CONTROL_MISSING),
        Lacks(script.ask(later, BEN), later.value, mistakes.RESET_LEAVES_GRANTS),
        needs="scopes share",
    )
    return script.case()
