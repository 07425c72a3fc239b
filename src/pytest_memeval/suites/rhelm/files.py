"""Reading one RHELM persona's chats, emails and attachments."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pytest_memeval.contract import Role
from pytest_memeval.errors import InputError
from pytest_memeval.files import read_text
from pytest_memeval.suites.rhelm.documents import Section, html_to_markdown, split_sections
from pytest_memeval.suites.shared.fields import Fields, refuse_repeats
from pytest_memeval.suites.shared.history import Message, Session
from pytest_memeval.suites.shared.records import RecordFile, refuse_impostor
from pytest_memeval.suites.shared.turns import text_of

LARGEST_DOCUMENT = 16_000_000

# Source -> its folder, and how the names of its files end.
_FOLDERS = {
    "chat": ("conversations", (".json",)),
    "email": ("emails", (".txt",)),
    "attachment": ("attachments", (".md", ".html")),
}
_EMAIL_NAME = re.compile(r"(\d+)_email_(\d{4})_(\d\d)_(\d\d)")
_EMAIL_DIVIDER = re.compile(r"^[ \t]*={10,}[ \t]*$", re.MULTILINE)
_ROLES: tuple[Role, ...] = ("user", "assistant")


@dataclass
class Material:
    """All that a persona's folders hold. A session's id is what evidence calls it."""

    sessions: dict[str, Session] = field(default_factory=dict)
    # For each attachment, the sections that its messages were made from.
    sections: dict[str, list[Section]] = field(default_factory=dict)
    # Attachments for which no email file gives a date. They are always visible.
    undated: set[str] = field(default_factory=set)


def folders_of(sources: Collection[str]) -> dict[str, str]:
    """Source -> its folder. Attachments take their dates from the names of the email files."""
    needed = {*sources, *(["email"] if "attachment" in sources else [])}
    return {source: _FOLDERS[source][0] for source in sorted(needed)}


def list_files(root: Path, persona: str, sources: Collection[str]) -> dict[str, list[Path]]:
    """Source -> files."""
    files: dict[str, list[Path]] = {source: [] for source in _FOLDERS}
    for source, name in folders_of(sources).items():
        folder, endings = root / name / persona, _FOLDERS[source][1]
        if not folder.is_dir():
            raise InputError(
                f"{folder}: no such folder. Download all of RHELM's data, or leave {source!r} "
                "out of `sources` in the settings table [suites.rhelm]."
            )
        found = (path for path in folder.iterdir() if not path.name.startswith("."))
        files[source] = sorted(path for path in found if path.suffix.lower() in endings)
    return files


def read_material(
    files: Mapping[str, list[Path]], sources: Collection[str], whole_sessions: bool
) -> Material:
    material = Material()
    sessions = [chat for path in files["chat"] for chat in _chats(path, whole_sessions)]
    days = {path: _email_day(path) for path in files["email"]}
    if "email" in sources:
        sessions += [_emails(path, day) for path, (_, day) in days.items()]
    dates = dict(days.values())
    known = [*dates.values(), *(session.time for session in sessions)]
    earliest = min(known, default=datetime.fromtimestamp(0, UTC))
    for path in files["attachment"]:
        date = dates.get(path.name.partition("_")[0].lstrip("0"))
        if date is None:
            material.undated.add(path.name)
        material.sections[path.name] = sections = split_sections(_document(path))
        sessions.append(_attachment(path.name, sections, date or earliest))
    # Emails and attachments have no time of day, so they come before that day's chat.
    sessions.sort(key=lambda s: (s.id not in material.undated, s.time, s.source == "chat"))
    folders = ", ".join(sorted({str(path.parent) for found in files.values() for path in found}))
    refuse_repeats((session.id for session in sessions), folders, "file")
    material.sessions = {session.id: session for session in sessions}
    return material


def _chats(path: Path, whole_sessions: bool) -> Iterator[Session]:
    for value, _ in RecordFile(path, ["conversation"]):
        record = Fields(value, str(path))
        day = record.time("date")
        name, messages = day.date().isoformat(), []
        for pair in record.children("conversation"):
            turn = f"{name}:{pair.text('turn').strip()}"
            units = {"turn": turn, "session": name, "source": name if whole_sessions else turn}
            time = pair.time("timestamp")
            messages += [
                Message(
                    id=f"{turn}:{role}", text=text_of(pair, role), time=time, role=role, units=units
                )
                for role in _ROLES
            ]
        refuse_repeats((message.units["turn"] for message in messages[::2]), path, "turn")
        yield Session(id=name, time=day, messages=messages)


def _email_day(path: Path) -> tuple[str, datetime]:
    """The number that a day's email file shares with its attachments, and the day."""
    try:
        if found := _EMAIL_NAME.fullmatch(path.stem.lower()):
            day = datetime(int(found[2]), int(found[3]), int(found[4]), tzinfo=UTC)
            return found[1].lstrip("0"), day
    except ValueError:
        pass
    raise InputError(f"{path}: the name gives no date. Name it like 01_email_2024_03_15.txt.")


def _emails(path: Path, day: datetime) -> Session:
    name = f"Emails_{day.date().isoformat()}"
    units = {"document": name, "source": name}
    texts = filter(None, map(str.strip, _EMAIL_DIVIDER.split(_document(path))))
    messages = [
        Message(id=f"{name}:{number}", text=text, time=day, role="external", units=units)
        for number, text in enumerate(texts, 1)
    ]
    return Session(id=name, time=day, messages=messages, source="email")


def _attachment(name: str, sections: list[Section], date: datetime) -> Session:
    messages = [
        Message(
            id=f"{name}:{number}",
            text=section.text,
            time=date,
            role="external",
            units={"section": f"{name}:{number}", "document": name, "source": name},
        )
        for number, section in enumerate(sections, 1)
    ]
    return Session(id=name, time=date, messages=messages, source="document")


def _document(path: Path) -> str:
    text = read_text(path, limit=LARGEST_DOCUMENT)
    if path.suffix.lower() == ".html":
        text = html_to_markdown(text)
    # A document may start with a tag. A whole web page, under another name, is a failed download.
    if not text.lstrip().startswith(("<", "```")) or text.lstrip()[:14].lower() == "<!doctype html":
        refuse_impostor(path, text[:256].encode())
    return text
