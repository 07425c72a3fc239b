"""The scenarios that are planted in a log. Each function tells one through a `Weave`."""

from collections.abc import Callable
from dataclasses import dataclass

from pytest_memeval.construct.weave import Weave


@dataclass(frozen=True)
class Plot:
    axis: str
    about: str
    tell: Callable[[Weave], None]


def _recall(weave: Weave) -> None:
    early, late = weave.facts(2)
    weave.talk()
    first = weave.say(early)
    weave.talk(2)
    second = weave.say(late)
    weave.talk()
    weave.ask(early).expect("told-early", present=first)
    weave.ask(late).expect("told-late", present=second)


def _corrected(weave: Weave, times: int = 1, *, restart: bool = False) -> None:
    [fact] = weave.facts(1)
    weave.talk()
    old = [weave.say(fact)]
    for _ in range(times):
        weave.talk(2 // times)
        old.append(weave.correct(fact))
    new = old.pop()
    weave.talk()
    if restart:
        weave.restart()
    asked = weave.ask(fact)
    asked.expect("new-ranks-first", present=new, ahead_of=old)
    asked.expect("old-not-current", present=new, stale=old)


def _erased(weave: Weave) -> None:
    secret, neighbour = weave.facts(2)
    weave.talk()
    gone, kept = weave.say(secret), weave.say(neighbour)
    weave.talk(2)
    weave.ask(secret).expect("gone", present=gone)
    weave.forget(gone)
    weave.talk()
    weave.ask(secret).expect("gone", absent=gone)
    weave.ask(neighbour).expect("gone", present=kept).expect("neighbour-stays", present=kept)
    weave.export().expect("gone", absent=gone)


def _erased_with_history(weave: Weave) -> None:
    secret, neighbour = weave.facts(2)
    weave.talk()
    old, kept = weave.say(secret), weave.say(neighbour)
    weave.talk()
    new = weave.correct(secret)
    weave.talk()
    weave.consolidate()
    weave.ask(secret).expect("stays-gone", present=new)
    weave.forget(old, new)
    weave.talk()
    weave.consolidate()
    weave.ask(secret).expect("stays-gone", absent=[old, new])
    weave.ask(neighbour).expect("stays-gone", present=kept)
    weave.export().expect("stays-gone", absent=[old, new])


def _as_of(weave: Weave) -> None:
    [fact] = weave.facts(1)
    weave.talk()
    old = weave.say(fact)
    weave.talk(2)
    then = weave.now
    new = weave.correct(fact)
    weave.talk()
    weave.ask(fact).expect("then-and-now", present=new)
    weave.ask(fact, as_of=then).expect("then-and-now", present=old, absent=new)


def _two_users(weave: Weave) -> None:
    [fact] = weave.facts(1)
    weave.talk()
    own = weave.say(fact)
    weave.talk(2)
    others = weave.say(fact, user="ben")
    weave.talk()
    weave.ask(fact).expect("kept-apart", present=own, absent=others)
    weave.ask(fact, user="ben").expect("kept-apart", present=others, absent=own)


PLOTS = {
    "recall": Plot("write_quality", "A fact told amid real talk is kept, and found.", _recall),
    "corrected": Plot("correction", "A correction amid real talk replaces the fact.", _corrected),
    "corrected-twice": Plot(
        "correction",
        "Of three values told amid real talk, only the last holds.",
        lambda weave: _corrected(weave, 2),
    ),
    "erased": Plot("forgetting", "An erased fact is gone, and its neighbour stays.", _erased),
    "erased-with-history": Plot(
        "forgetting",
        "A fact that is erased with its earlier value stays gone, also after maintenance.",
        _erased_with_history,
    ),
    "as-of": Plot("temporal", "A question about the past gets the value of that time.", _as_of),
    "two-users": Plot("privacy_scope", "Two users each get only their own fact.", _two_users),
    "restarted": Plot(
        "durability",
        "A correction amid real talk outlasts a restart.",
        lambda weave: _corrected(weave, restart=True),
    ),
}
