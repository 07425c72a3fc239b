"""The rows of MemoryAgentBench's file, and the history that those with one list of facts make."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pytest_memeval.suites.memoryagentbench.answers import FactAnswer
from pytest_memeval.suites.memoryagentbench.facts import Facts
from pytest_memeval.suites.shared.dates import end_of_day
from pytest_memeval.suites.shared.fields import Fields
from pytest_memeval.suites.shared.history import History, Message, Question, Session
from pytest_memeval.suites.shared.oddities import Oddities, answers_of
from pytest_memeval.text import count_tokens, one_line

CHUNK_TOKENS = 4096

_SOURCE = re.compile(r"factconsolidation[_-](sh|mh)[_-](\w{1,10})", re.IGNORECASE)
_NUMBERED = re.compile(r"(\d{1,9})\.\s+(.+)")
# The serial numbers are its only clock. Engines that go by time get the same order.
_START, _STEP = datetime(2024, 1, 1, tzinfo=UTC), timedelta(minutes=1)


@dataclass(frozen=True)
class Row:
    record: Fields
    # "sh" for single-hop questions, "mh" for multi-hop ones.
    kind: str
    size: str

    @classmethod
    def of(cls, record: Fields, key: str = "") -> "Row":
        holder = record.child("metadata") if record.has("metadata") else record
        source = holder.text("source", record.text("source", key)).strip()
        if not (found := _SOURCE.fullmatch(source)):
            raise record.error(
                f"its source is {one_line(source, 40)!r}, not one like 'factconsolidation_sh_6k'. "
                "Give the Conflict_Resolution split, with its 'metadata'."
            )
        return cls(record, found[1].lower(), found[2].lower())

    def lines(self) -> list[re.Match[str]]:
        lines = map(str.strip, self.record.text("context").split("\n"))
        found = list(filter(None, map(_NUMBERED.fullmatch, lines)))
        numbers = [int(line[1]) for line in found]
        if len(numbers) < 2 or numbers != sorted(set(numbers)):
            raise self.record.error(
                "'context' must have one fact to a line, each after a higher serial number, as in "
                "'12. A fact.' Download the file again."
            )
        return found

    def asked(self) -> Iterator[Fields]:
        questions, answers = self.record.texts("questions"), self.record.items("answers")
        if len(questions) != len(answers):
            raise self.record.error(
                f"there are {len(questions)} questions and {len(answers)} answers. "
                "The two lists must be equally long."
            )
        for place, (question, answer) in enumerate(zip(questions, answers, strict=True)):
            where = f"{self.record.where}, question {place}"
            yield Fields({"question": question, "answer": answer}, where)


def history_of(rows: Sequence[Row], whole_chunks: bool, oddities: Oddities) -> History:
    lines = rows[0].lines()
    told = [
        Message(id=line[1], text=line[0], time=_START + place * _STEP, units={"turn": line[1]})
        for place, line in enumerate(lines)
    ]
    facts = Facts([line[2] for line in lines])
    questions = [
        _question(f"{row.kind}-{place:03}", asked, row.kind, facts, told, oddities)
        for row in rows
        for place, asked in enumerate(row.asked())
    ]
    return History(sessions=list(_chunks(told, whole_chunks)), questions=questions)


def _question(
    id: str, asked: Fields, kind: str, facts: Facts, told: Sequence[Message], oddities: Oddities
) -> Question:
    text, (answer, also) = asked.filled("question"), answers_of(asked, "answer", oddities)
    if not answer.strip():
        raise asked.error("its answer is empty, so every reply would hold it. Fill it in.")
    chain = facts.chain(text, [answer, *also], multi_hop=kind == "mh")
    return Question(
        id=id,
        text=text,
        now=end_of_day(told[-1].time),
        answer=FactAnswer(question_type=kind, text=answer, also=also),
        evidence=[told[link.current[-1]] for link in chain],
        changes=[
            ([told[n] for n in link.current], [told[n] for n in link.overwritten])
            for link in chain
            if link.overwritten
        ],
        why_empty="no single chain of current facts leads to its answer",
    )


def _chunks(told: Sequence[Message], scored: bool) -> Iterator[Session]:
    chunks: list[list[Message]] = []
    room = 0
    for fact in told:
        if (size := count_tokens(fact.text)) > room:
            chunks.append([])
            room = CHUNK_TOKENS
        room -= size
        chunks[-1].append(fact)
    for number, facts in enumerate(chunks, 1):
        if scored:
            facts[0].units = {"session": f"chunk{number}"}
        yield Session(id=f"chunk{number}", time=facts[0].time, messages=facts)
