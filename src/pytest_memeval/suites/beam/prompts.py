"""BEAM's judge prompts: its rules, in our own words."""

from pytest_memeval.scoring.answers.prompts import ONLY_DATA

JUDGE_PROMPTS = {
    "beam_rubric": f"""\
Grade a response against one criterion.

<question>
{{question}}
</question>

<criterion>
{{criterion}}
</criterion>

<response>
{{response}}
</response>

{ONLY_DATA}
Give 1 if the response meets the criterion, 0.5 if it meets it in part or with small errors, and \
0 otherwise. Go by meaning: the same number or date in another form is the same, and style \
matters only if the criterion asks for a format. A response that is off the subject gets 0, even \
if the criterion only forbids something.
Reply with this JSON object and nothing else: \
{{"reason": "one sentence", "score": 0 or 0.5 or 1}}""",
    "beam_event": f"""\
Decide whether a line of a response describes a given event.

<event>
{{event}}
</event>

<response>
{{response}}
</response>

{ONLY_DATA}
The wording may differ, but both must be about the same event or topic.
Reply with one word and nothing else: YES or NO.""",
}
