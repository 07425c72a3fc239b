"""`reference` with one or more faults that show only where two behaviours meet."""

from dataclasses import replace

from pytest_memeval import Fact
from pytest_memeval.adapters.reference import Reference


class Faulty(Reference):
    def __init__(self, *faults):
        super().__init__()
        self.faults, self.is_restarted = faults, False

    def write(self, fact):
        if "raises" in self.faults and "{0}" in fact.text:
            fact.text.format()
        if "lines" in self.faults and "\n" in fact.text:
            return
        if "half_emoji" in self.faults and "\ud83d" in fact.text:
            return
        if "retry" in self.faults and fact.id in self.log[fact.scope]:
            fact = replace(fact, supersedes=None)
        super().write(fact)

    def restart(self):
        for scope, held in self.log.items() if "restart" in self.faults else ():
            self.erase(scope, [id for id, t in held.items() if isinstance(t, Fact) and t.expires])
        self.is_restarted = True
        super().restart()

    def reset(self):
        self.is_restarted = False
        super().reset()

    def readable(self, scope, now, as_of=None):
        found = super().readable(scope, now, as_of)
        return [one for one in found if "week" not in self.faults or (now - one.time).days < 7]

    def memories(self, scope):
        leaks, widely = "leak" in self.faults, "wide_leak" in self.faults
        widely |= "restart_leak" in self.faults and self.is_restarted
        scopes = [one for one in list(self.log) if widely or (leaks and one.user == scope.user)]
        return [one for other in scopes or [scope] for one in Reference.memories(self, other)]
