"""RHELM's judge prompt: its rules, in our own words."""

from pytest_memeval.scoring.answers.prompts import grading

_TWO_SCORES = (
    "Also rate its quality from 0 to 10: high if it is complete and to the point, 0 if it refuses "
    "or is wholly wrong. Reply with this JSON object and nothing else: "
    '{"accuracy_score": 0 or 1, "overall_score": 0 to 10}'
)

JUDGE_PROMPTS = {
    "rhelm": grading(
        "Accuracy is 1 if the response is right by the reference, and 0 if it goes against the "
        "reference or does not answer.",
        form=_TWO_SCORES,
    ),
}
