"""Variants of `reference`, each with one fault. The suite must catch them all."""

from tests.suites.lifecycle.mutants import (
    changes,
    hidden,
    limits,
    reads,
    reported,
    revoking,
    scopes,
    sharing,
    times,
    writes,
)
from tests.suites.lifecycle.mutants.making import Mutant, mutants_in

# The 38 kinds of fault that were reported against real memory systems.
REPORTED = mutants_in(reported)
MUTANTS = REPORTED | mutants_in(changes, times, scopes, writes, reads, limits, hidden)
# These differ from `reference` only once there is a grant.
OF_SHARING = mutants_in(sharing, revoking)

__all__ = ["MUTANTS", "OF_SHARING", "REPORTED", "Mutant"]
