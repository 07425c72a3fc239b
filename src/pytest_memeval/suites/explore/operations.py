"""What a timeline can do. To add an operation, write a function and give it a row."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from pytest_memeval.cases.case import Consolidate, Forget, Ingest, Restart, Revoke, Share, Write
from pytest_memeval.contract import Event, Fact, Grant
from pytest_memeval.suites.explore import words
from pytest_memeval.suites.explore.draft import DAY, HOUR, SECOND, Draft
from pytest_memeval.suites.explore.timeline import Told


@dataclass(frozen=True)
class Operation:
    # It is given an earlier statement to aim at. It may add nothing, if that does not suit it.
    add: Callable[[Draft, Told], None]
    weight: float
    # The capability without which it is left out.
    needs: str | None = None
    is_read: bool = False


def tell(draft: Draft, aim: Told | None = None) -> None:
    scope, subject = draft.random.choice(draft.scopes), draft.random.choice(draft.subjects)
    time = aim.time if aim and draft.chance("same_time", 0.1) else draft.clock
    draft.tell(draft.sentence(subject), scope, time, draft.key(scope, subject))


def _correct(draft: Draft, aim: Told) -> None:
    facts = [told for told in draft.told if isinstance(told, Fact)]
    successors = {fact.supersedes: fact for fact in facts}
    # A chain never forks.
    while aim.id in successors:
        aim = successors[aim.id]
    if not isinstance(aim, Fact):
        return
    text, time, scope = draft.sentence(words.subject_of(aim.text)), draft.clock, aim.scope
    if draft.chance("repeat", 0.2):
        text = draft.random.choice([f.text for f in facts if (f.scope, f.key) == (scope, aim.key)])
    if draft.chance("backfill", 0.25):
        time = draft.between(aim.time + SECOND, time)
    elif draft.chance("same_time", 0.1):
        time = aim.time
    if draft.chance("foreign_id", 0.06):
        scope = draft.random.choice(draft.scopes)
    draft.tell(text, scope, min(time, draft.clock), aim.key, aim.id)


def _backfill(draft: Draft, aim: Told) -> None:
    subject = words.subject_of(aim.text)
    text = aim.text if draft.chance("repeat", 0.3) else draft.sentence(subject)
    time = aim.time - draft.random.choice([5 * SECOND, HOUR, 2 * DAY, 90 * DAY])
    draft.tell(text, aim.scope, time, _key_of(aim))


def _repeat(draft: Draft, aim: Told) -> None:
    scope = draft.random.choice(draft.scopes) if draft.chance("scopes", 0.4) else aim.scope
    draft.tell(aim.text, scope, draft.clock, _key_of(aim))


def _retry(draft: Draft, aim: Told) -> None:
    if isinstance(aim, Fact):
        draft.pieces.append(Write(aim))
        return
    call = next(p for p in draft.pieces if isinstance(p, Ingest) and aim in p.events)
    events = draft.random.choice([call.events, (aim,)])
    # A client that resends a session sends what is new with it.
    if draft.chance("batch", 0.5):
        text = draft.sentence(draft.random.choice(draft.subjects))
        id = draft.new_id("told")
        new = Event(id=id, text=text, time=draft.clock, scope=aim.scope, session=aim.session)
        draft.told.append(new)
        events += (new,)
    draft.pieces.append(Ingest(events))


def _forget(draft: Draft, aim: Told) -> None:
    scope = draft.random.choice(draft.scopes) if draft.chance("foreign_id", 0.15) else aim.scope
    others = [told for told in draft.told if told.scope == scope]
    more = draft.random.sample(others, min(len(others), draft.random.choice([0, 0, 0, 1, 2])))
    ids = list(dict.fromkeys(told.id for told in (*more, aim)))
    draft.random.shuffle(ids)
    draft.pieces.append(Forget(draft.request(scope, ids)))


def _forget_all(draft: Draft, aim: Told) -> None:
    draft.pieces.append(Forget(draft.request(aim.scope)))


def _share(draft: Draft, aim: Told) -> None:
    owner = draft.random.choice(draft.scopes) if draft.chance("foreign_id", 0.2) else aim.scope
    reader = draft.random.choice([scope for scope in draft.scopes if scope != owner])
    others = [told for told in draft.told if told.scope == owner]
    more = draft.random.sample(others, min(len(others), draft.random.choice([0, 1, 2])))
    ids = draft.random.choice([None, tuple(dict.fromkeys(told.id for told in (*more, aim)))])
    time = draft.zoned(draft.clock)
    grant = Grant(id=draft.new_id("grant"), owner=owner, reader=reader, source_ids=ids, time=time)
    draft.grants.append(grant)
    draft.pieces.append(Share(grant))


def _revoke(draft: Draft, aim: Told) -> None:
    if not draft.grants:
        return
    grant = draft.recent(draft.grants)
    theirs = [told for told in draft.told if told.scope == grant.owner] or [aim]
    query = draft.query(grant.reader, words.subject_of(draft.recent(theirs).text))
    if draft.chance("earlier_read", 0.5):
        draft.ask(query)
        draft.tick()
    draft.pieces.append(Revoke(replace(grant, time=draft.zoned(draft.clock))))
    draft.tick()
    draft.ask(replace(query, now=draft.clock))


def _consolidate(draft: Draft, aim: Told) -> None:
    draft.pieces.append(Consolidate(draft.request(aim.scope)))


def _restart(draft: Draft, aim: Told) -> None:
    draft.pieces.append(Restart())


def _long_wait(draft: Draft, aim: Told) -> None:
    if isinstance(aim, Fact) and aim.expires and aim.expires > draft.clock:
        draft.clock += aim.expires - draft.clock + SECOND
    else:
        draft.clock += draft.random.choice([8, 35, 100, 400]) * DAY


def _ask(draft: Draft, aim: Told) -> None:
    scope = draft.random.choice([aim.scope, *draft.scopes])
    draft.ask(draft.query(scope, words.subject_of(aim.text)))


def _as_of(draft: Draft, aim: Told) -> None:
    subject = words.subject_of(aim.text)
    if times := draft.boundaries(aim.scope, subject):
        time = draft.random.choice(times) + draft.random.choice([-SECOND, SECOND])
        draft.ask(draft.query(aim.scope, subject, time))


def _export(draft: Draft, aim: Told) -> None:
    draft.export(aim.scope)


def _key_of(told: Told) -> str:
    return told.key if isinstance(told, Fact) else ""


# Every timeline tells and asks.
ALWAYS = {"tell": Operation(tell, 4), "ask": Operation(_ask, 2, is_read=True)}
OPERATIONS = {
    "correct": Operation(_correct, 5, "write"),
    "backfill": Operation(_backfill, 2),
    "repeat": Operation(_repeat, 2),
    "retry": Operation(_retry, 3),
    "forget": Operation(_forget, 3, "forget"),
    "forget_all": Operation(_forget_all, 0.6, "forget"),
    "consolidate": Operation(_consolidate, 2, "consolidate"),
    "restart": Operation(_restart, 2, "restart"),
    "long_wait": Operation(_long_wait, 1.5),
    "as_of": Operation(_as_of, 1.5, "as_of", is_read=True),
    "export": Operation(_export, 0.5, "export", is_read=True),
}
# Only some timelines have these, and those have them often.
SHARING = {"share": Operation(_share, 7, "share"), "revoke": Operation(_revoke, 4, "revoke")}
