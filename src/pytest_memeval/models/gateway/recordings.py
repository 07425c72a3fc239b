"""Recorded replies on disk, one small file each, so that branches merge and workers never clash.

    v1/ab/KEY-VARIANT-TURN-ORIGIN.json.gz    one reply, and how its request differs from a prompt
    v1/prompts/FAMILY-HASH.json.gz           the first request of a kind, for explaining misses
    .runs/ID                                 when each run began

Using a file sets its time, which is all that pruning needs and nothing that git sees.
"""

import gzip
import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from pytest_memeval.models.gateway.exchange import EMBEDDINGS
from pytest_memeval.models.gateway.request import Request, digest, with_texts
from pytest_memeval.models.gateway.volatile import Value, stands_for
from pytest_memeval.redact import redact_known

VERSION = "v1"
ENDING = ".json.gz"
RUNS = ".runs"
PROMPTS = "prompts"
MOST_BYTES = 64_000_000

_IGNORED = f"{RUNS}/\n*.lock\n*.partial\n"
_PIECE = re.compile(r"(?<=\n)|(?<=\. )")
# A shorter request is stored whole.
_WORTH_SHARING = 1000


@dataclass(frozen=True, kw_only=True)
class Recorded:
    case: str
    time: datetime
    values: list[Value]
    # The request: pieces of text, and [start, stop] for pieces of the file `prompt`.
    request: list[Any]
    prompt: str | None
    # JSON, or the events of a stream as [name, data].
    reply: Any
    streamed: bool
    # The fields of `Tokens`.
    tokens: list[int]
    cost: float | None


class Recordings:
    def __init__(self, folder: Path, run_id: str) -> None:
        self.folder = folder
        self._root = folder / VERSION
        self._prompts: dict[str, list[str]] = {}
        self._families: dict[str, str] = {}
        with suppress(OSError):
            (folder / RUNS).mkdir(parents=True, exist_ok=True)
            # The first worker's time counts.
            with suppress(FileExistsError):
                (folder / RUNS / run_id).touch(exist_ok=False)
            with (folder / ".gitignore").open("x") as file:
                file.write(_IGNORED)

    def find(self, request: Request, turn: str, origin: str, *, anywhere: bool) -> Recorded | None:
        """The reply from the server `origin`, or failing that from `anywhere` else."""
        exact = self._path(request, turn, origin)
        if found := self._use(exact, request):
            return found
        # A date may be today in one run and not in the other, which changes the variant.
        try:
            names = [name for name in os.listdir(exact.parent) if name.startswith(request.key)]
        except OSError:
            return None
        ending = f"-{origin}{ENDING}"
        fitting = [n for n in names if f"-{turn}-" in n and (anywhere or n.endswith(ending))]
        fitting.sort(
            key=lambda name: (request.variant not in name, not name.endswith(ending), name)
        )
        return next(filter(None, (self._use(exact.with_name(n), request) for n in fitting)), None)

    @contextmanager
    def alone(self, request: Request, turn: str, origin: str) -> Iterator[None]:
        """Equal requests take turns. Two replies to one would leave a case that cannot replay."""
        path = self._path(request, turn, origin).with_suffix(".lock")
        with ExitStack() as stack:
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(path).acquire(poll_interval=0.01))
            try:
                yield
            finally:
                with suppress(OSError):
                    path.unlink()

    def keep(self, request: Request, turn: str, origin: str, **fields: Any) -> None:
        """Raises OSError. `fields` are those of `Recorded` that the request does not give."""
        prompt, pieces = self._shortened(request.readable())
        own = with_texts({"values": [list(v) for v in request.values], **fields}, redact_known)
        if request.path == EMBEDDINGS:
            # Among millions of digits, those of a password such as 12345678 turn up by chance.
            own["reply"] = fields["reply"]
        whole = {"time": request.time.isoformat(), "prompt": prompt, "request": pieces, **own}
        _write(self._path(request, turn, origin), whole)

    def all(self) -> Iterator[tuple[Path, Recorded | None]]:
        """With None for a file that is damaged."""
        for path in sorted(self._root.glob(f"??/*{ENDING}")):
            yield path, read(path)

    def request_text(self, recorded: Recorded) -> str | None:
        """None if its prompt's file is gone."""
        prompt = self._prompt(recorded.prompt) if recorded.prompt else []
        if recorded.prompt and not prompt:
            return None
        parts = (
            p if isinstance(p, str) else "".join(prompt[p[0] : p[1]]) for p in recorded.request
        )
        return "".join(parts)

    def _path(self, request: Request, turn: str, origin: str) -> Path:
        name = f"{request.key}-{request.variant}-{turn}-{origin}{ENDING}"
        return self._root / f"{request.key[:2]}/{name}"

    def _use(self, path: Path, request: Request) -> Recorded | None:
        found = read(path)
        if found is None or len(found.values) != len(request.values):
            return None
        pairs = set(zip(found.values, request.values, strict=True))
        if not all(stands_for(old, found.time, new, request.time) for old, new in pairs):
            return None
        with suppress(OSError):
            os.utime(path)
        return found

    def _shortened(self, text: str) -> tuple[str | None, list[Any]]:
        """An engine sends the same pages of instructions with every call. They are kept once."""
        if len(text) < _WORTH_SHARING or text.startswith(EMBEDDINGS):
            return None, [text]
        pieces = _PIECE.split(text)
        name = self._prompt_for(pieces)
        prompt = self._prompt(name)
        places = {piece: place for place, piece in reversed(list(enumerate(prompt)))}
        short: list[Any] = [""]
        for piece in pieces:
            last = short[-1]
            if isinstance(last, list) and prompt[last[1] : last[1] + 1] == [piece]:
                last[1] += 1
            elif piece in places:
                short.append([places[piece], places[piece] + 1])
            elif isinstance(last, str):
                short[-1] += piece
            else:
                short.append(piece)
        return name, short

    def _prompt_for(self, pieces: list[str]) -> str:
        """A stored prompt that shares much with this request, or else the request itself."""
        folder, distinct = self._root / PROMPTS, set(pieces)
        # Requests of one kind mostly share their longest sentence, or one of the next longest.
        longest = sorted(distinct, key=lambda piece: (-len(piece), piece))[:8]
        for piece in longest:
            family = digest(piece)
            if family not in self._families:
                stored = min(folder.glob(f"{family}-*{ENDING}"), default=None)
                if stored is None:
                    continue
                self._families[family] = stored.name
            name = self._families[family]
            shared = sum(map(len, distinct.intersection(self._prompt(name))))
            if shared >= _WORTH_SHARING // 2:
                return name
        name = f"{digest(longest[0])}-{digest(*pieces)}{ENDING}"
        _write(folder / name, pieces)
        self._prompts[name] = pieces
        self._families.update(dict.fromkeys(map(digest, longest), name))
        return name

    def _prompt(self, name: str) -> list[str]:
        if name not in self._prompts:
            pieces = _read_json(self._root / PROMPTS / Path(name).name)
            self._prompts[name] = list(map(str, pieces)) if isinstance(pieces, list) else []
        return self._prompts[name]


def read(path: Path) -> Recorded | None:
    fields = _read_json(path)
    try:
        fields["time"] = datetime.fromisoformat(fields["time"])
        fields["values"] = list(map(Value._make, fields["values"]))
        return Recorded(**fields)
    except (LookupError, TypeError, ValueError):
        return None


def _read_json(path: Path) -> Any:
    try:
        return json.loads(zlib.decompressobj(wbits=31).decompress(path.read_bytes(), MOST_BYTES))
    except (OSError, ValueError, RecursionError, zlib.error):
        return None


def _write(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    try:
        data = json.dumps(value, separators=(",", ":")).encode()
        partial.write_bytes(gzip.compress(data, 6, mtime=0))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
