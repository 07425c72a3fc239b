"""A chat log as one history, with its questions in a file beside it."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.suites.custom.questions import check_version, questions_of
from pytest_memeval.suites.logs.reader import read_log
from pytest_memeval.suites.shared.fields import Fields
from pytest_memeval.suites.shared.history import History, Question, Session
from pytest_memeval.suites.shared.oddities import Oddities
from pytest_memeval.suites.shared.records import RecordFile

QUESTION_FILES = ("questions.jsonl", "questions.json")


def questions_beside(log: Path) -> Path | None:
    """The log's own file of questions, or else that of its folder."""
    names = [*(f"{log.stem}.{name}" for name in QUESTION_FILES), *QUESTION_FILES]
    return next((path for name in names if (path := log.with_name(name)).is_file()), None)


def lacks_questions(log: Path) -> InputError:
    return InputError(
        f"{log}: this chat log has no questions. To have some written, run `memeval construct "
        f"{shlex.quote(str(log))} --output FILE`. Or put your own beside it, in "
        f"{log.stem}.{QUESTION_FILES[0]}, each like "
        '{"question": "...", "quote": "words of the turn that answers it"}.'
    )


@dataclass(frozen=True)
class Log:
    # They go into one memory.
    paths: Sequence[Path]
    questions: Path

    @property
    def name(self) -> str:
        return "chats" if self.paths[1:] else self.paths[0].stem

    def asked(self) -> list[Fields]:
        found: list[Fields] = []
        for number, (value, _) in enumerate(RecordFile(self.questions), 1):
            record = Fields(value, f"{self.questions}: record {number}")
            check_version(record)
            found += record.children("questions") if record.has("questions") else [record]
        return found

    def survey(self, oddities: Oddities) -> tuple[str, list[Question]]:
        """Its digest and its questions, found without holding the whole log."""
        digest = sha256()

        def sessions() -> Iterator[Session]:
            for session in read_log(self.paths, oddities):
                digest.update(History(sessions=[session], questions=()).digest().encode())
                yield session

        questions = questions_of(self.asked(), sessions(), str(self.paths[0]), oddities)
        digest.update(History(sessions=(), questions=questions).digest().encode())
        return digest.hexdigest()[:16], questions

    def history(self) -> History:
        sessions = list(read_log(self.paths))
        questions = questions_of(self.asked(), sessions, str(self.paths[0]), Counter())
        return History(sessions=sorted(sessions, key=lambda s: s.time), questions=questions)
