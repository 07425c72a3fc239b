"""LongMemEval's judge prompts: its rules, in our own words."""

from pytest_memeval.scoring.answers.prompts import HOLDS_ANSWER, grading

JUDGE_PROMPTS = {
    "longmemeval": grading(HOLDS_ANSWER),
    "longmemeval_temporal": grading(
        f"{HOLDS_ANSWER} A count of days, weeks, months or the like may be off by one."
    ),
    "longmemeval_update": grading(
        "The fact changed over time, and the reference is its latest value. The response is "
        "correct if that value is its answer, whether or not it also mentions an earlier one."
    ),
    "longmemeval_preference": grading(
        "The response is correct if it recalls the user's personal information and uses it "
        "rightly. It need not meet every point of the description.",
        reference="a description of what this user would want",
    ),
}
