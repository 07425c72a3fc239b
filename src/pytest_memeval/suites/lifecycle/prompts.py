"""The judge's prompt for scenarios."""

from pytest_memeval.scoring.answers.prompts import grading

JUDGE_PROMPTS = {
    "lifecycle": grading(
        "The response is correct if it meets every part of the expectation. To mention an old "
        "value as history is not to give it as the answer.",
        reference="what is expected of it",
    ),
}
