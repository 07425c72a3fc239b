"""The built-in lifecycle suite. Its scenarios are in the top-level folder `suites/`."""

from pytest_memeval.cases.suite import TIERS
from pytest_memeval.suites.definition import Definition
from pytest_memeval.suites.lifecycle.loader import load
from pytest_memeval.suites.lifecycle.prompts import JUDGE_PROMPTS

SUITE = Definition(load=load, takes_data=False, bundled_tiers=TIERS, judge_prompts=JUDGE_PROMPTS)
