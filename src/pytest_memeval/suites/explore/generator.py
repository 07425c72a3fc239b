"""Drawing a timeline from a seed. It never looks at a reply."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise, product
from random import Random

from pytest_memeval.contract import Query
from pytest_memeval.suites.explore import words
from pytest_memeval.suites.explore.crowds import add_dead, add_filler
from pytest_memeval.suites.explore.draft import DAY, SECOND, TRAITS, Draft
from pytest_memeval.suites.explore.operations import ALWAYS, OPERATIONS, SHARING, Operation, tell
from pytest_memeval.suites.explore.timeline import ROOMY, Timeline
from pytest_memeval.suites.scenarios.timeline import START

# Name -> the capability that it needs, for all that can be switched off.
_DRAWN = {**{name: one.needs for name, one in OPERATIONS.items()}, "crowd": None, **TRAITS}
SWITCHES = {**_DRAWN, **{name: one.needs for name, one in SHARING.items()}, "projects": "projects"}

# Every so many timelines have a crowd, grants, and projects.
CROWDED_EVERY = 8
SHARED_EVERY = 5
_PROJECTS_EVERY = 7
_MOST_PAST_READS = 20


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """With an adapter's capabilities, all that decides a timeline."""

    seed: str
    track: str
    number: int
    without: frozenset[str] = frozenset()

    def timeline(self, capabilities: Collection[str]) -> Timeline:
        allowed = frozenset(
            name
            for name, need in SWITCHES.items()
            if name not in self.without and (need is None or need in capabilities)
        )
        if self.track == "agentic":
            allowed -= {"correct"}
        return _generate(self.seed, self.number, self.track, allowed)


def first_words(track: str) -> Timeline:
    """One plain statement and its question."""
    draft = _draft(Random(0), track, frozenset())
    tell(draft)
    _sweep(draft, frozenset())
    return tuple(draft.pieces)


def _generate(seed: str, number: int, track: str, allowed: frozenset[str]) -> Timeline:
    random = Random(f"{seed}/{track}/{number}")
    is_crowded = number % CROWDED_EVERY == 0 and "crowd" in allowed
    # Leaving much out of each timeline lets the rest meet more often.
    share = 0.8 if is_crowded else random.choice([0.5, 0.8])
    enabled = allowed & {name for name in _DRAWN if random.random() < share}
    if random.random() < 0.5:
        enabled -= {*words.ODD_TEXTS, "odd_names"}
    if number % SHARED_EVERY == 0 and {"scopes", "share"} <= allowed:
        enabled |= allowed & {"scopes", *SHARING}
    if number % _PROJECTS_EVERY == 0 and {"scopes", "projects"} <= allowed:
        enabled |= {"scopes", "projects"}
    draft = _draft(random, track, enabled)
    optional = (OPERATIONS | SHARING).items()
    chosen = [*ALWAYS.values(), *(one for name, one in optional if name in enabled)]
    tell(draft)
    if is_crowded:
        _operate(draft, chosen, random.randint(3, 8))
        (add_filler if number // CROWDED_EVERY % 3 else add_dead)(draft)
    _operate(draft, chosen, random.randint(8, 30))
    _sweep(draft, allowed)
    return tuple(draft.pieces)


def _draft(random: Random, track: str, enabled: frozenset[str]) -> Draft:
    is_chat, has_odd_names = track == "agentic", "odd_names" in enabled
    scopes = list(words.PLAIN_SCOPES)
    if has_odd_names and random.random() < 0.7:
        scopes = list(random.choice(words.LOOKALIKE_SCOPES))
    if "projects" in enabled:
        scopes = list(words.PROJECT_SCOPES)
    random.shuffle(scopes)
    return Draft(
        random=random,
        is_chat=is_chat,
        enabled=enabled,
        scopes=scopes[: random.choice([2, 2, 3]) if "scopes" in enabled else 1],
        # A remark is owed only while it is the last on its subject, so chats need more of those.
        subjects=words.SUBJECTS[: 5 if is_chat else random.randint(1, 3)],
        clock=START + random.randrange(DAY // SECOND) * SECOND,
        has_long_names=has_odd_names and random.random() < 0.3,
    )


def _operate(draft: Draft, operations: list[Operation], times: int) -> None:
    for operation in draft.random.choices(operations, [one.weight for one in operations], k=times):
        draft.tick()
        aim = draft.recent(draft.told)
        if operation.is_read:
            operation.add(draft, aim)
            continue
        query = draft.query(draft.onlooker(aim.scope), words.subject_of(aim.text))
        if draft.chance("as_of", 0.25):
            query = replace(query, as_of=min(aim.time + SECOND, draft.clock))
        # The same question on both sides of a change shows what a cache keeps.
        if is_twice := draft.chance("earlier_read", 0.3):
            draft.ask(query)
            draft.tick()
        operation.add(draft, aim)
        if is_twice or draft.random.random() < 0.25:
            draft.tick()
            draft.ask(replace(query, now=draft.clock))


def _sweep(draft: Draft, allowed: frozenset[str]) -> None:
    """Each scope and subject, now and in each past interval. Then the exports."""
    draft.tick()
    subjects = dict.fromkeys(words.subject_of(told.text) for told in draft.told)
    past: list[Query] = []
    for scope, subject in product(draft.scopes, subjects):
        query = Query(text=words.question(subject), scope=scope, now=draft.clock, top_k=ROOMY)
        draft.ask(query)
        if "as_of" in allowed and (times := draft.boundaries(scope, subject)):
            for start, end in pairwise([times[0] - DAY, *times, draft.clock]):
                inside = [start + SECOND, draft.between(start, end), end - SECOND]
                past.append(replace(query, as_of=draft.zoned(draft.random.choice(inside))))
    for query in draft.random.sample(past, min(len(past), _MOST_PAST_READS)):
        draft.ask(query)
    for scope in draft.scopes if "export" in allowed else ():
        draft.export(scope)
