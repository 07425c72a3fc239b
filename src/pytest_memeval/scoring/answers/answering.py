"""Answering and judging the questions of a played case, on every arm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from pytest_memeval.cases.case import Case, ProbeRef
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.recording import Recording
from pytest_memeval.cases.result import SUT_ARM, Result, Score
from pytest_memeval.contract import Evidence
from pytest_memeval.models.client import Meter, Model, ModelError, Models
from pytest_memeval.models.prompts import Prompt
from pytest_memeval.models.replies import own_answer
from pytest_memeval.play.capabilities import explain_missing
from pytest_memeval.scoring.answers.grading import NEXT_ANSWER, Answered, errored, graded
from pytest_memeval.scoring.answers.judge import Judge
from pytest_memeval.scoring.answers.prompts import ABSTENTION, reader_prompt
from pytest_memeval.scoring.answers.questions import Question, questions_of
from pytest_memeval.scoring.answers.reader import Reader
from pytest_memeval.scoring.answers.wanted import AnswerScorer
from pytest_memeval.scoring.reading.umpire import ruling
from pytest_memeval.settings.model import Settings
from pytest_memeval.settings.models import Control, ModelSettings, judge_model, reader_model
from pytest_memeval.text import count_tokens

# (probe id, arm) -> the result whose answer is to be judged again.
StoredAnswers = Mapping[tuple[str, str], Result]

_WARNINGS = {
    "local_reader": "Answers came from the local reader, which only picks sentences by shared "
    "words. Set [answer.model] before you quote an answer metric.",
    "local_judge": "Answers were judged by shared words, not by meaning. Set [judge.model] before "
    "you quote answer.accuracy.",
    "undated_evidence": "Some evidence had no `time`, so the reader could not date it. That costs "
    "answers to questions about time.",
}


def controls_of(settings: Settings, job: Job) -> Sequence[Control]:
    """The reader's control arms stand beside an engine under test, and no other."""
    return settings.answer.controls if job.arm == SUT_ARM else ()


@dataclass(frozen=True, kw_only=True)
class Answering:
    """For one job."""

    settings: Settings
    models: Models
    job: Job
    judge_prompts: Mapping[str, Prompt]
    # Given these, no reader is called.
    stored: StoredAnswers | None = None
    meter: Meter

    def results(self, case: Case, recording: Recording, scores: dict[str, Score]) -> list[Result]:
        """Each probe's result with its answer, then those of the controls. Raises StopRun."""
        questions: dict[str, list[Question]] = {}
        if isinstance(scorer := case.scorer, AnswerScorer) and self.settings.answer.mode != "none":
            scored = [probe for probe in case.probes if probe.ref.id in scores]
            asked = [p for p in scored if scorer.is_asked(p, recording, scores[p.ref.id])]
            questions = questions_of(case, asked)
            if self.settings.judge.enabled:
                judged = [probe for probe in asked if probe.ref.id in questions]
                scores = scores | scorer.for_judging(case, recording, scores, judged)
        scores = scores | self._settled(case, recording, scores)
        questions = {id: one for id, one in questions.items() if scores[id].outcome != "errored"}
        arms: list[Control | None] = [None, *controls_of(self.settings, self.job)]

        def work(task: tuple[ProbeRef, Control | None]) -> Result:
            probe, control = task
            if control is not None:
                score = self._control(probe, questions[probe.id], control)
            elif probe.id in questions:
                score = self._own(probe, questions[probe.id], recording, scores[probe.id])
            else:
                score = scores[probe.id]
            return self.job.result(probe, score, control)

        tasks = [
            (probe, arm)
            for arm in arms
            for probe in self.job.probes
            if arm is None or probe.id in questions
        ]
        return self.models.map(work, tasks)

    def _settled(
        self, case: Case, recording: Recording, scores: dict[str, Score]
    ) -> dict[str, Score]:
        ids = {id for id, score in scores.items() if score.outcome == "undecided"}
        if not (ids and isinstance(case.scorer, AnswerScorer)):
            return {}
        model = self._per_arm(judge_model(self.settings.judge), "judge")[self.job.arm]
        probes = [probe for probe in case.probes if probe.ref.id in ids]
        return case.scorer.settle(case, recording, probes, partial(ruling, model)) if model else {}

    def _own(
        self, probe: ProbeRef, questions: list[Question], recording: Recording, base: Score
    ) -> Score:
        replies = [recording.replies[question.read] for question in questions]
        contexts = [reply.evidence for reply in replies]
        if self.settings.answer.mode == "harness":
            return self._read(probe, self.job.arm, questions, contexts, base)
        if not all(reply.answered for reply in replies):
            changes = {"outcome": "unsupported", "reason": explain_missing(["answer"])}
            return base if base.leaks else base.model_copy(update={**changes, "cause": None})
        try:
            answers = [
                own_answer(reply.answer, question.query.text) or ABSTENTION
                for reply, question in zip(replies, questions, strict=True)
            ]
        except ModelError as error:
            return errored(base, error)
        return self._graded(self.job.arm, list(map(Answered, questions, contexts, answers)), base)

    def _control(self, probe: ProbeRef, questions: list[Question], control: Control) -> Score:
        contexts = [items for q in questions if (items := q.context(control)) is not None]
        if len(contexts) < len(questions):
            return Score(outcome="unsupported", reason="The question has no gold evidence.")
        base = Score(
            outcome="unsupported",
            reason="With no judge, a control has no outcome.",
            context_tokens=sum(count_tokens(item.text) for item in contexts[0]),
        )
        return self._read(probe, control, questions, contexts, base)

    def _read(
        self,
        probe: ProbeRef,
        arm: str,
        questions: list[Question],
        contexts: Sequence[Sequence[Evidence]],
        base: Score,
    ) -> Score:
        if reader_model(self.settings.answer) is None:
            base = _warned(base, "local_reader")
        elif any(item.time is None for items in contexts for item in items):
            base = _warned(base, "undated_evidence")
        try:
            if self.stored is not None:
                earlier = self.stored.get((self.job.probe_id(probe), arm))
                answers = _stored_answers(earlier, len(questions))
            else:
                answers = [
                    self._readers[arm].answer(question.query, question.wanted.style, items)
                    for question, items in zip(questions, contexts, strict=True)
                ]
        except ModelError as error:
            return errored(base, error)
        return self._graded(arm, list(map(Answered, questions, contexts, answers)), base)

    def _graded(self, arm: str, answered: list[Answered], base: Score) -> Score:
        judge = self._judges[arm] if self.settings.judge.enabled else None
        # A scenario looks for invented values, which words alone can do.
        if judge and judge.model is None and self.job.suite.kind == "benchmark":
            base = _warned(base, "local_judge")
        wanted = answered[0].question.wanted
        if judge and (how := wanted.departure(judge)):
            base = _warned(base, "unofficial_judge", how)
        return graded(base, answered, judge)

    @cached_property
    def _readers(self) -> dict[str, Reader]:
        answer = self.settings.answer
        prompt, by_date = reader_prompt(answer), answer.order == "date"
        return {
            arm: Reader(model=model, prompt=prompt, by_date=by_date)
            for arm, model in self._per_arm(reader_model(answer), "reader").items()
        }

    @cached_property
    def _judges(self) -> dict[str, Judge]:
        judge = self.settings.judge
        return {
            arm: Judge(model=model, prompts=self.judge_prompts, half_credit=judge.half_credit)
            for arm, model in self._per_arm(judge_model(judge), "judge").items()
        }

    def _per_arm(self, model: ModelSettings | None, role: str) -> dict[str, Model | None]:
        return {
            arm: self.models.open(model, role=role, meter=self.meter, arm=arm, run=self.job.run)
            if model
            else None
            for arm in (self.job.arm, *self.settings.answer.controls)
        }


def _stored_answers(earlier: Result | None, count: int) -> list[str]:
    answers = earlier.answer.split(NEXT_ANSWER, count - 1) if earlier and earlier.answer else []
    if len(answers) != count:
        why = earlier.reason if earlier and earlier.reason else ""
        raise ModelError(f"The stored run has no answer to judge. {why}".rstrip())
    return answers


def _warned(score: Score, code: str, message: str | None = None) -> Score:
    warnings = {**score.warnings, code: message or _WARNINGS[code]}
    return score.model_copy(update={"warnings": warnings})
