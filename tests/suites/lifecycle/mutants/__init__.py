"""Variants of `reference`, each with one fault. The suite must catch them all."""

from tests.suites.lifecycle.mutants import changes, limits, reads, reported, scopes, times, writes
from tests.suites.lifecycle.mutants.making import Mutant, mutants_in

# The 38 kinds of fault that were reported against real memory systems.
REPORTED = mutants_in(reported)
MUTANTS = REPORTED | mutants_in(changes, times, scopes, writes, reads, limits)

__all__ = ["MUTANTS", "REPORTED", "Mutant"]
