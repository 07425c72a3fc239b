"""What the simulated user says without a model, in each language."""

from typing import NamedTuple

from pytest_memeval.suites.streammembench.stream import Language


class Phrases(NamedTuple):
    affirm: str
    revise: str
    revision: str


PHRASES: dict[Language, Phrases] = {
    "en": Phrases(
        affirm="Thanks, that helps.",
        revise="You missed this: {statement} Please answer again.",
        revision="{request}\n\nYour first answer: {answer}\n\nMy feedback: {feedback}",
    ),
    "zh": Phrases(
        affirm="谢谢，很有帮助。",
        revise="你漏了这一点：{statement}请重新回答。",
        revision="{request}\n\n你之前的回答：{answer}\n\n我的反馈：{feedback}",
    ),
}
