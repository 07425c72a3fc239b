"""Reading users' files, and writing ours."""

import errno
import json
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pytest_memeval.errors import InputError

# In the user's project: a folder for each run.
RUNS_FOLDER = ".memeval"


def read_text(path: Path, *, limit: int) -> str:
    """A user's text file of at most `limit` bytes, whatever its BOM and line ends."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} bytes. Is it the right file?")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 text. Save the file as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomic(path: Path, content: str | Iterable[str]) -> None:
    """Replace a file whole or not at all, creating its folder. `content` may come in pieces.

    A link is followed. What is no plain file, such as a pipe or /dev/stdout, is written into.
    """
    pieces = [content] if isinstance(content, str) else content
    if _is_stream(path):
        # Opened anew, a descriptor would have a position of its own, and be overwritten.
        number = _descriptor(path)
        target = path if number is None else os.dup(number)
        with open(target, "w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
        return
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("w", encoding="utf-8", newline="") as file:
            with suppress(FileNotFoundError):
                partial.chmod(stat.S_IMODE(path.stat().st_mode) | stat.S_IWUSR)
            file.writelines(pieces)
        _put_in_place(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _put_in_place(partial: Path, path: Path) -> None:
    """Replacing would part a file from its hard links, and fails on one that is mounted."""
    try:
        if not path.exists() or path.stat().st_nlink <= 1:
            partial.replace(path)
            return
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise
    path.write_bytes(partial.read_bytes())


def _is_stream(path: Path) -> bool:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    return not stat.S_ISREG(mode) or _descriptor(path) is not None


def _descriptor(path: Path) -> int | None:
    """The open descriptor that an existing path leads to, as /dev/stdout does to 1."""
    while path.parent.resolve() != Path("/dev/fd").resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name)


def same_file(one: Path, other: Path) -> bool:
    """Whether writing to one would replace the other, by whatever name or link."""
    if one.exists() and other.exists():
        return one.samefile(other) and not _is_stream(one)
    return os.path.realpath(one) == os.path.realpath(other)


def runs_folder(root: Path) -> Path:
    """The project's folder of runs, made if need be. It hides itself from git."""
    folder = root / RUNS_FOLDER
    if not (folder / ".gitignore").exists():
        write_atomic(folder / ".gitignore", "*\n")
    return folder


def cache_folder() -> Path:
    """Where data sets, indexes and model replies are kept for this user."""
    if chosen := os.environ.get("MEMEVAL_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("pytest-memeval")


def builtin_suites_folder() -> Path:
    """The top-level `suites` folder: inside the package in a wheel, beside `src` in a checkout."""
    package = Path(__file__).parent
    packaged = package / "_suites"
    return packaged if packaged.is_dir() else package.parent.parent / "suites"
