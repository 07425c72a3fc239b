"""The judge prompts of all suites, and what identifies a run's reader and judge."""

from typing import Any

from pytest_memeval.errors import InputError, suggest
from pytest_memeval.models.prompts import Prompt, read_prompt
from pytest_memeval.scoring.answers.prompts import JUDGE_PROMPTS, reader_identity
from pytest_memeval.settings.models import AnswerSettings, JudgeSettings, judge_model, reader_model
from pytest_memeval.suites.loading import all_definitions


def judge_prompts(judge: JudgeSettings) -> dict[str, Prompt]:
    tables = [JUDGE_PROMPTS, *(one.judge_prompts for one in all_definitions().values())]
    prompts = {name: Prompt(template) for table in tables for name, template in table.items()}
    for name, path in judge.prompts.items():
        if name not in prompts:
            raise InputError(
                f"settings table [judge.prompts]: unknown prompt {name!r}. {suggest(name, prompts)}"
            )
        prompts[name] = read_prompt(path, prompts[name], needed=("response",))
    return prompts


def models_identity(answer: AnswerSettings, judge: JudgeSettings) -> dict[str, Any]:
    """All that can change a result, as plain JSON. Raises InputError for a bad prompt file."""
    if answer.mode == "none" and not judge_model(judge):
        return {"answer": {"mode": "none"}, "judge": {"mode": "none"}}
    reader, judging = reader_model(answer), judge_model(judge)
    return {
        "answer": {
            "mode": answer.mode,
            "order": answer.order,
            "controls": answer.controls,
            "model": reader and reader.identity(),
            "prompts": reader_identity(answer) if reader else {},
        },
        "judge": {
            "mode": judge.mode if judge.enabled else "none",
            "half_credit": judge.half_credit,
            "model": judging and judging.identity(),
            "prompts": {name: p.identity() for name, p in judge_prompts(judge).items() if judging},
        },
    }
