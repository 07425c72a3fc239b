"""The corrections from the public audit of LoCoMo."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.suites.locomo.sources import DATA_SETS
from pytest_memeval.suites.shared.fields import Fields
from pytest_memeval.suites.shared.records import RecordFile
from pytest_memeval.suites.shared.tiers import one_file

_QUESTION_ID = re.compile(r"locomo_(\d{1,6})_qa(\d{1,6})", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Erratum:
    question: str
    evidence: tuple[str, ...]
    # None when only the evidence is disputed.
    answer: str | None


# (Position of the conversation in the file, position of the question in it) -> its correction.
Errata = Mapping[tuple[int, int], Erratum]


def read_errata(setting: bool | str, root: Path) -> Errata:
    if not setting:
        return {}
    path = DATA_SETS["locomo-audit"].fetched() if setting is True else root / str(setting)
    if path is None:
        raise InputError(
            "LoCoMo's errata are not downloaded. Run `memeval fetch locomo-audit`, "
            "or set `errata` to the path of the audit's errors.json."
        )
    file = RecordFile(one_file(path.expanduser(), "errors.json"), ["correct_evidence"])
    errata = {}
    for number, (value, _) in enumerate(file, 1):
        finding = Fields(value, f"{file.path}: record {number}")
        if not (place := _QUESTION_ID.fullmatch(finding.text("question_id").strip())):
            raise finding.error("'question_id' must look like locomo_0_qa12.")
        answer_stands = finding.text("error_type").strip().upper() == "WRONG_CITATION"
        errata[int(place[1]), int(place[2])] = Erratum(
            question=finding.text("question"),
            evidence=tuple(finding.texts("correct_evidence")),
            answer=None if answer_stands else finding.text("correct_answer"),
        )
    return errata


def match_errata(
    errata: Errata, conversation: int, questions: Sequence[Fields]
) -> dict[int, Erratum]:
    """Those for one conversation. Positions alone would misplace them in a reordered file."""
    return {
        place: erratum
        for place, qa in enumerate(questions)
        if (erratum := errata.get((conversation, place)))
        and erratum.question.strip() == qa.text("question").strip()
    }
