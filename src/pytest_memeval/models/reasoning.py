"""Taking a model's reasoning out of its reply, where the server has left it in."""

import json
import re

_NAMES = "(?:seed:|mm:|longcat_)?(?:think|thinking|thoughts?|reasoning|scratchpad)"
# Fullwidth bars, as in DeepSeek's special tokens.
_DEEPSEEK = "<\uff5c{}▁of▁thinking\uff5c>"
_OPENING = (
    rf"<\|?{_NAMES}\|?>|{_DEEPSEEK.format('begin')}|<\|inner_prefix\|>|"
    r"\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>"
    r"|<\|channel\|>(?:analysis|commentary)|<\|channel>thought|\AHere(?: is|'s) my thought process:"
)
_CLOSING = (
    rf"<\|?/{_NAMES}\|? ?>|{_DEEPSEEK.format('end')}|<\|inner_suffix\|>|"
    r"\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|END_THINKING\|>|<channel\|>"
    # gpt-oss, with its special tokens and without.
    r"|(?:<\|start\|>assistant)?<\|channel\|>final.{0,40}?<\|message\|>|assistantfinal"
    r"|^Here(?: is|'s) my response:|\[BEGIN FINAL RESPONSE\]|<\|begin\|>assistant<\|content\|>"
)
# Open WebUI's. Its closing tag alone is ordinary HTML.
_FOLDED = re.compile(r'\A\s*<details type="reasoning".*?(?:</details>|\Z)', re.DOTALL)
_MARK = re.compile(f"(?P<opening>{_OPENING})|{_CLOSING}", re.IGNORECASE | re.MULTILINE)
# What some models put around the part that follows their reasoning.
_WRAPPER = re.compile(
    r"\A(?:<answer>|<response>|<\|begin_of_solution\|>|<\|START_RESPONSE\|>)"
    r"|(?:</answer>|</response>|<\|end_of_solution\|>|<\|END_RESPONSE\|>|<\|return\|>|<\|end\|>"
    r"|\[END FINAL RESPONSE\])\Z"
)


def without_reasoning(text: str, prompt: str = "") -> str:
    """What is left to score. Empty if the reply never got past its reasoning.

    Many chat templates open it in the prompt, so a closing mark alone ends all that is before it.
    """
    text = _FOLDED.sub("", text)
    marks = [mark for mark in _MARK.finditer(text) if not _is_mention(mark, prompt)]
    if not marks or _is_json(text):
        return text.strip()
    said, place, thinking = "", 0, False
    for mark in marks:
        if not thinking:
            said = said + text[place : mark.start()] if mark["opening"] else ""
        place, thinking = mark.end(), bool(mark["opening"])
    return _WRAPPER.sub("", (said if thinking else said + text[place:]).strip()).strip()


def _is_mention(mark: re.Match[str], prompt: str) -> bool:
    """A conversation may be about these marks. Then they are quoted, or words of a sentence."""
    lead = mark.string[max(0, mark.start() - 2) : mark.start()].rjust(2)
    earlier, before = lead[0], lead[1]
    after = mark.string[mark.end() : mark.end() + 1]
    if before == after and before in "`\"'":
        # Otherwise one quotation ends the reasoning, and another begins the answer.
        return earlier.isspace() or earlier in "([{*=:"
    mid_sentence = before == " " and earlier not in " .!?"
    return mid_sentence and after in " .,;:" and mark[0] in prompt


def _is_json(text: str) -> bool:
    """In a reply that is JSON from end to end, a mark is part of a string."""
    try:
        json.loads(text.strip().removeprefix("```json").strip("`"))
    except (ValueError, RecursionError):
        return False
    return True
