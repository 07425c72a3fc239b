"""Loading LoCoMo's conversations and questions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Self

from pydantic import model_validator

from pytest_memeval.cases.case import ProbeRef
from pytest_memeval.cases.suite import Suite, SuiteRequest
from pytest_memeval.scoring.formula import Formula
from pytest_memeval.suites.locomo.answers import LocomoAnswer
from pytest_memeval.suites.locomo.errata import Erratum, match_errata, read_errata
from pytest_memeval.suites.locomo.retrieval import OFFICIAL
from pytest_memeval.suites.locomo.sources import DATA_SETS
from pytest_memeval.suites.shared.assembly import (
    TOP_K,
    Benchmark,
    Options,
    assemble,
    digest_of,
    read_options,
    that_apply,
)
from pytest_memeval.suites.shared.cases import Protocol
from pytest_memeval.suites.shared.dates import end_of_day
from pytest_memeval.suites.shared.fields import Fields, plain_id, refuse_repeats
from pytest_memeval.suites.shared.history import Entry, History, Message, Question, Session
from pytest_memeval.suites.shared.records import RecordFile
from pytest_memeval.suites.shared.sources import identify
from pytest_memeval.suites.shared.tiers import locate, one_file

# Number in the file -> name and axis. The numbers do not follow the order of the paper.
CATEGORIES = {
    "1": ("1-multi-hop", "multi_hop"),
    "2": ("2-temporal", "temporal"),
    "3": ("3-open-domain", None),
    "4": ("4-single-hop", None),
    "5": ("5-adversarial", "abstention"),
}
_ADVERSARIAL = "5"
_OFFICIAL_TOP_K = 50
_SESSION_KEY = re.compile(r"session_(\d{1,6})")
# Also finds each id in `D8:6; D9:17`, and in `D:11:26` and `D30:05`.
_TURN_ID = re.compile(r"D:?(\d{1,9}):(\d{1,9})", re.IGNORECASE)


class LocomoOptions(Options):
    category_5: bool = False
    captions: bool = True
    case_per_question: bool = False
    # True for the fetched audit, or the path of a file in its format.
    errata: bool | str = False

    @model_validator(mode="after")
    def _one_layout(self) -> Self:
        if self.case_per_question and self.shared_store:
            raise ValueError("case_per_question and shared_store exclude each other. Choose one")
        return self


@dataclass(frozen=True)
class _Conversation:
    record: Fields
    captions: bool
    # Position in `qa` -> its correction.
    errata: Mapping[int, Erratum]


def load(request: SuiteRequest) -> Suite:
    official = request.profile == "official"
    options = read_options(LocomoOptions, request, {"category_5": True})
    data = locate(request, "locomo", "locomo.json", DATA_SETS)
    file = RecordFile(one_file(data.path, "locomo10.json"))
    errata = read_errata(options.errata, request.root)
    entries, corrected = [], 0
    for place, (value, span) in enumerate(file):
        record = Fields(value, f"{file.path}: record {place + 1}")
        record.refuse_other_suite("locomo")
        record = record.named(record.filled("sample_id"))
        found = match_errata(errata, place, record)
        corrected += len(found)
        entries.append(_entry(_Conversation(record, options.captions, found), span.digest, options))
    refuse_repeats((entry.id for entry in entries), file.path, "record")
    whole_sessions = options.ingest == "sessions"
    protocol = Protocol(
        unit="session" if whole_sessions else "turn",
        top_k=request.top_k or (_OFFICIAL_TOP_K if official else TOP_K),
        budget=request.budget,
        whole_sessions=whole_sessions,
        formula=OFFICIAL if official else Formula(),
    )
    benchmark = Benchmark(
        data=data,
        entries=entries,
        options=options,
        protocol=protocol,
        headline_k=TOP_K if official else None,
        published=identify([file.sha256], DATA_SETS),
        case_per_question=options.case_per_question,
        protocols={"answer.f1": "locomo"} | ({"*.recall@*": "locomo"} if official else {}),
        departures=_departures(options, official, corrected),
        warnings=_warnings(options, data.bundled, corrected, len(errata)),
        details={"sha256": file.sha256, "errata_applied": corrected},
    )
    return assemble(request, benchmark)


def _entry(conversation: _Conversation, digest: str, options: LocomoOptions) -> Entry:
    # Reading it now finds a bad record before any engine is paid for.
    history = _history(conversation)
    probes = []
    for question in history.questions:
        assert question.answer
        category = question.answer.question_type
        if options.category_5 or category != _ADVERSARIAL:
            name, axis = CATEGORIES[category]
            tags = {"question_type": name}
            probes.append(ProbeRef(id=question.id, axis=axis, track="agentic", tags=tags))
    return Entry(
        id=plain_id(conversation.record.text("sample_id")),
        digest=history.digest(),
        former_digest=digest_of(digest, repr(conversation.errata)),
        probes=tuple(probes),
        read=lambda: history,
    )


def _history(conversation: _Conversation) -> History:
    chat = conversation.record.child("conversation")
    numbers = sorted(int(key[1]) for key in map(_SESSION_KEY.fullmatch, chat.values) if key)
    if not numbers:
        raise chat.error("the field 'session_1' is missing. Add it, or download the file again.")
    sessions = sorted(
        (_session(chat, number, conversation.captions) for number in numbers),
        key=lambda session: session.time,
    )
    turns = [message for session in sessions for message in session.messages]
    refuse_repeats((turn.id for turn in turns), chat.where, "turn")
    ask = partial(_question, conversation, {turn.id: turn for turn in turns}, sessions[-1])
    questions = [ask(place, qa) for place, qa in enumerate(conversation.record.children("qa"))]
    return History(sessions=sessions, questions=questions)


def _session(chat: Fields, number: int, captions: bool) -> Session:
    name, time = f"S{number}", chat.time(f"session_{number}_date_time")
    messages = []
    for turn in chat.children(f"session_{number}"):
        text, turn_id = turn.text("text"), turn.filled("dia_id").strip().upper()
        if captions and (caption := turn.text("blip_caption", "")):
            text = f"{text} [shares an image: {caption}]"
        units = {"turn": turn_id, "session": name}
        speaker = turn.text("speaker")
        messages.append(Message(id=turn_id, text=text, time=time, speaker=speaker, units=units))
    return Session(id=name, time=time, messages=messages)


def _question(
    conversation: _Conversation, turns: Mapping[str, Message], last: Session, place: int, qa: Fields
) -> Question:
    erratum = conversation.errata.get(place)
    listed = list(erratum.evidence) if erratum else qa.texts("evidence")
    repaired = [f"D{int(s)}:{int(t)}" for entry in listed for s, t in _TURN_ID.findall(entry)]
    return Question(
        id=f"q{place:03}",
        text=qa.filled("question"),
        now=end_of_day(last.time),
        answer=_answer(qa, erratum),
        evidence=[turns[name] for name in repaired if name in turns],
        listed={
            "turn": tuple(listed),
            "session": tuple(f"S{entry.partition(':')[0][1:]}" for entry in listed),
        },
    )


def _answer(qa: Fields, erratum: Erratum | None) -> LocomoAnswer:
    category = qa.choice("category", CATEGORIES)
    # `adversarial_answer` is the tempting wrong answer, never the gold.
    unanswerable = category == _ADVERSARIAL and not qa.has("answer")
    text = "Not mentioned in the conversation" if unanswerable else qa.text("answer")
    return LocomoAnswer(
        question_type=category,
        text=erratum.answer if erratum and erratum.answer else text,
        unanswerable=unanswerable,
    )


def _departures(options: LocomoOptions, official: bool, corrected: int) -> list[str]:
    departures = {
        "Category 5 (adversarial) is left out.": not options.category_5,
        "Malformed evidence ids are repaired, repeated ones count once, and a question with no "
        "evidence is not scored. LoCoMo's code counts each as a miss.": not official,
        "Image captions are left out.": not options.captions,
        "A caption follows its turn in our wording, not in LoCoMo's.": options.captions,
        "Each session is one event. LoCoMo's code retrieves turns, or summaries of sessions.": (
            options.ingest == "sessions"
        ),
        f"The audit's corrections apply to {corrected} questions.": corrected > 0,
    }
    return that_apply(departures)


def _warnings(options: LocomoOptions, bundled: bool, corrected: int, errata: int) -> dict[str, str]:
    warnings = {}
    if options.category_5:
        warnings["locomo_category_5"] = (
            "LoCoMo's category 5 is included. Most published figures leave it out, and an engine "
            "that always declines to answer earns all of it. Compare by category."
        )
    if corrected < errata:
        warnings["errata_unmatched"] = (
            f"{errata - corrected} of {errata} errata name no question of this file, or one with "
            "another text, and were not applied."
        )
    if not corrected and not bundled:
        warnings["locomo_error_ceiling"] = (
            "A public audit disputes 99 of LoCoMo's 1,540 answers and the evidence of 57 more, so "
            "an accuracy above about 93.6% is suspect. The setting `errata` applies its findings."
        )
    return warnings
