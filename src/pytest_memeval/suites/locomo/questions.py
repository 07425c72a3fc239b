"""LoCoMo's questions, as the published file and its copies write them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from pytest_memeval.suites.locomo.answers import LocomoAnswer
from pytest_memeval.suites.locomo.conversation import session_id, sessions_of, turn_ids
from pytest_memeval.suites.locomo.errata import Erratum
from pytest_memeval.suites.shared.dates import end_of_day
from pytest_memeval.suites.shared.fields import Fields, matching
from pytest_memeval.suites.shared.history import History, Message, Question, Session
from pytest_memeval.suites.shared.oddities import Oddities, answers_of, type_of

QUESTION_KEYS = ("qa", "question", "questions", "qa_pairs", "qas")
# Number in the file -> name and axis. The numbers do not follow the order of the paper.
CATEGORIES = {
    "1": ("1-multi-hop", "multi_hop"),
    "2": ("2-temporal", "temporal"),
    "3": ("3-open-domain", None),
    "4": ("4-single-hop", None),
    "5": ("5-adversarial", "abstention"),
}
ADVERSARIAL = "5"

_NAMES = {
    **{name[2:]: number for number, (name, _) in CATEGORIES.items()},
    "multi-hop-reasoning": "1",
    "temporal-reasoning": "2",
    **dict.fromkeys(("open-domain-knowledge", "common-sense", "world-knowledge"), "3"),
    "single-hop-retrieval": "4",
}
_NUMBERED = re.compile(r"(?:category|cat|c|type)?[\s_-]*0*(\d+)(?:\.0)?(?:[\s_:.-]+\(?([^)]+)\)?)?")
# Past this share of evidence that names nothing, our numbering of the turns is not the file's.
_MOST_UNRESOLVED = 0.1


def questions_in(record: Fields) -> list[Fields]:
    return list(record.children(record.spelling(*QUESTION_KEYS)))


def history_of(
    record: Fields, captions: bool, errata: Mapping[int, Erratum], oddities: Oddities
) -> History:
    """`errata` are by position among the questions."""
    sessions, numbered = sessions_of(record, captions, oddities)
    turns = {turn.id: turn for session in sessions for turn in session.messages}
    found: Oddities = Counter()
    questions = [
        _question(place, qa, errata.get(place), turns, sessions, found)
        for place, qa in enumerate(questions_in(record))
    ]
    cited = [name for one in questions for entry in one.listed["turn"] for name in turn_ids(entry)]
    from_zero = any(name.startswith("D0:") or name.endswith(":0") for name in cited)
    if numbered and (from_zero or found["unresolved_evidence"] > _MOST_UNRESOLVED * len(cited)):
        raise record.error(
            "its turns have no 'dia_id', and its evidence does not fit turns that are numbered "
            "from D1:1, with a new session at each new time. Give each turn its 'dia_id'."
        )
    oddities.update(found)
    return History(sessions=sessions, questions=questions)


def _question(
    place: int,
    qa: Fields,
    erratum: Erratum | None,
    turns: Mapping[str, Message],
    sessions: Sequence[Session],
    oddities: Oddities,
) -> Question:
    given = qa.texts(qa.spelling("evidence", "evidences", "evidence_ids"), optional=True)
    listed = list(erratum.evidence) if erratum else given
    cited: list[Message] = []
    whole: list[Session] = []
    for entry in listed:
        exact = entry.strip().upper()
        for name in [exact] if exact in turns else turn_ids(entry):
            if name in turns:
                cited.append(turns[name])
            elif named := [session for session in sessions if session.id == session_id(name)]:
                whole += named
            else:
                oddities["unresolved_evidence"] += 1
    oddities.update(no_evidence=not listed, session_labels_only=bool(whole))
    return Question(
        id=f"q{place:03}",
        text=qa.filled("question"),
        now=end_of_day(sessions[-1].time),
        answer=_answer(qa, erratum, oddities),
        evidence=[*cited, *(turn for session in whole for turn in session.messages)],
        narrowed={"turn": frozenset()} if whole else {},
        unit="session" if whole else None,
        listed={
            "turn": tuple(listed),
            "session": tuple(f"S{entry.partition(':')[0][1:]}" for entry in listed),
        },
    )


def _answer(qa: Fields, erratum: Erratum | None, oddities: Oddities) -> LocomoAnswer:
    key = qa.spelling("answer", "answers")
    # `adversarial_answer` is the tempting wrong answer, never the gold.
    answered = qa.values.get(key) not in (None, "", [])
    category = _category(qa, answered, oddities)
    if unanswerable := category == ADVERSARIAL and not answered:
        text, also = "Not mentioned in the conversation", tuple[str, ...]()
    else:
        text, also = answers_of(qa, key, oddities)
    if erratum and erratum.answer:
        text, also = erratum.answer, ()
    return LocomoAnswer(question_type=category, text=text, also=also, unanswerable=unanswerable)


def _category(qa: Fields, answered: bool, oddities: Oddities) -> str:
    """Its number, or the file's own name for a type that LoCoMo lacks."""
    key = qa.spelling("category", "question_type", "type")
    word = qa.text(key, "").strip().lower()
    if not word and qa.has("adversarial_answer") and not answered:
        return ADVERSARIAL
    if not (numbered := _NUMBERED.fullmatch(word)):
        name = type_of(qa, key, _NAMES, oddities)
        return _NAMES.get(name, name)
    name = matching(numbered[2] or "", _NAMES) or ""
    if numbered[1] not in CATEGORIES or _NAMES.get(name, numbered[1]) != numbered[1]:
        known = ", ".join(name for name, _ in CATEGORIES.values())
        raise qa.error(f"{key!r} is {word[:40]!r}, but LoCoMo's are {known}. Use those, or names.")
    return numbered[1]
