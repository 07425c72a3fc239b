"""StreamMemBench: a life log, with a request, feedback and a follow-up for each anchor."""

from pytest_memeval.suites.definition import Definition
from pytest_memeval.suites.streammembench.constructed import LAYOUT
from pytest_memeval.suites.streammembench.loader import load
from pytest_memeval.suites.streammembench.play.playing import FeedbackPlaying
from pytest_memeval.suites.streammembench.prompts import JUDGE_PROMPTS

SUITE = Definition(load=load, playing=FeedbackPlaying(), judge_prompts=JUDGE_PROMPTS, layout=LAYOUT)
