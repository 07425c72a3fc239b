"""One segment's way through the model: anchors are proposed, given tasks and reviewed."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pytest_memeval.construct.checks import Dropped, check_request, check_tasks, supporting
from pytest_memeval.construct.later import Later
from pytest_memeval.construct.prompts import MOST_ANCHORS, PROPOSE, REVIEW, TASKS, TYPES, VERDICTS
from pytest_memeval.construct.segments import is_told, listing, shown
from pytest_memeval.construct.terms import is_chinese
from pytest_memeval.models.client import Model
from pytest_memeval.models.endpoint import BadReply, quoted
from pytest_memeval.scoring.answers.verdicts import json_object
from pytest_memeval.suites.shared.history import Message
from pytest_memeval.suites.shared.labelled import Anchor, Segment, Task
from pytest_memeval.text import encodable

T = TypeVar("T")

BAD_REPLY = "bad_reply"
_LONGEST_TEXT = 1000
_TASK_KEYS = ("first_request", "first_expected", "followup_request", "followup_expected")


@dataclass(kw_only=True)
class Candidate:
    """An anchor that was proposed, or a segment for which none was."""

    id: str
    segment: Segment
    # What the models wrote, as far as it got.
    written: dict[str, Any] = field(default_factory=dict)
    anchor: Anchor | None = None
    dropped: Dropped | None = None


@dataclass(frozen=True, kw_only=True)
class Labeller:
    model: Model
    reviewer: Model

    def candidates(self, segment: Segment, later: Later) -> list[Candidate]:
        try:
            proposals = _ask(self.model, proposing(segment), _proposals)
            if not proposals:
                raise Dropped("nothing_proposed", "The model found no fact in this segment.")
        except Dropped as dropped:
            return [Candidate(id=segment.id, segment=segment, dropped=dropped)]
        found = []
        for number, proposal in enumerate(proposals, 1):
            candidate = Candidate(id=f"{segment.id}-{number}", segment=segment)
            candidate.written["proposal"] = proposal
            try:
                if number > MOST_ANCHORS:
                    raise Dropped("too_many", f"A segment has at most {MOST_ANCHORS} anchors.")
                anchor = self._drafted(candidate, proposal)
                self._review(candidate, anchor, later)
                candidate.anchor = anchor
            except Dropped as dropped:
                candidate.dropped = dropped
            found.append(candidate)
        return found

    def _drafted(self, candidate: Candidate, proposal: object) -> Anchor:
        segment = candidate.segment
        try:
            if not isinstance(proposal, dict):
                raise ValueError("It must be an object.")
            statement, answer, question = _texts(proposal, ("statement", "answer", "question"))
        except ValueError as error:
            raise Dropped("malformed", str(error)) from None
        answer = answer.strip(" .,!?\"'“”。，！？「」")
        turns = supporting(statement, answer, _numbers(proposal.get("turns")), segment.turns)
        check_request(question, answer)
        prompt = TASKS.fill(statement=statement, answer=answer, language=_language(segment))
        texts = _ask(self.model, prompt, lambda reply: _texts(json_object(reply), _TASK_KEYS))
        candidate.written["tasks"] = dict(zip(_TASK_KEYS, texts, strict=True))
        first, followup = (Task(request=texts[n], expected=texts[n + 1]) for n in (0, 2))
        check_tasks(first, followup, answer)
        kind = str(proposal.get("type")).strip().lower()
        return Anchor(
            id=candidate.id,
            statement=statement,
            type=kind if kind in TYPES else TYPES[-1],
            turns=turns,
            question=question,
            answer=answer,
            first=first,
            followup=followup,
        )

    def _review(self, candidate: Candidate, anchor: Anchor, later: Later) -> None:
        since = later.about(f"{anchor.statement} {anchor.question}", anchor.turns[-1])
        prompt = REVIEW.fill(
            turns=listing(_with_neighbours(anchor.turns, candidate.segment.turns)),
            later=listing(since) or "(none)",
            statement=anchor.statement,
            question=anchor.question,
            answer=anchor.answer,
            tasks=json.dumps(candidate.written["tasks"], ensure_ascii=False),
        )
        review = candidate.written["review"] = _ask(self.reviewer, prompt, _review)
        for key, reason in VERDICTS.items():
            if not review[key]:
                raise Dropped(reason, review["reason"] or "The reviewer gave no reason.")


def proposing(segment: Segment) -> str:
    return PROPOSE.fill(turns=listing(segment.turns), language=_language(segment))


def _language(segment: Segment) -> str:
    told = "".join(shown(turn) for turn in segment.turns if is_told(turn))
    return "Chinese" if is_chinese(told) else "the language of the conversation"


def _ask(model: Model, prompt: str, parse: Callable[[str], T]) -> T:
    """A bad reply costs one candidate. Any other failure would hit the rest too, and stops all."""
    try:
        return model.ask(prompt, parse)
    except BadReply as error:
        raise Dropped(BAD_REPLY, str(error)) from None


def _proposals(reply: str) -> list[object]:
    if not isinstance(anchors := json_object(reply).get("anchors"), list):
        raise ValueError(f"{quoted(reply)} Its `anchors` must be a list.")
    return anchors


def _review(reply: str) -> dict[str, Any]:
    found = json_object(reply)
    for key in VERDICTS:
        if not isinstance(found.get(key), bool):
            raise ValueError(f"{quoted(reply)} Its `{key}` must be true or false.")
    return {"reason": str(found.get("reason") or "")} | {key: found[key] for key in VERDICTS}


def _texts(found: dict[str, Any], keys: Sequence[str]) -> list[str]:
    texts = []
    for key in keys:
        value = found.get(key)
        text = " ".join(str(value).split()) if type(value) in (str, int, float) else ""
        if not 0 < len(text) <= _LONGEST_TEXT:
            raise ValueError(f"Its `{key}` must be text, of up to {_LONGEST_TEXT:,} characters.")
        texts.append(encodable(text))
    return texts


def _numbers(cited: object) -> list[int]:
    """Models also write "3" and "[3]". Anything else is 0, which no turn is."""
    entries = cited if isinstance(cited, list) else [cited]
    found = (re.fullmatch(r"\[?([0-9]{1,6})\]?", str(entry).strip()) for entry in entries)
    return [int(number[1]) if number else 0 for number in found]


def _with_neighbours(cited: Sequence[Message], turns: Sequence[Message]) -> list[Message]:
    ids = {turn.id for turn in cited}
    places = {n + step for n, turn in enumerate(turns) if turn.id in ids for step in (-1, 0, 1)}
    return [turn for place, turn in enumerate(turns) if place in places]
