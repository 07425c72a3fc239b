"""Downloading a published file into the cache: whole and checked, or not at all."""

import shutil
import tarfile
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath

import httpx
from filelock import FileLock, Timeout

from pytest_memeval.errors import StopRun
from pytest_memeval.suites.shared.receipts import has_parts, read_receipt, write_receipt
from pytest_memeval.suites.shared.records import checksum_of
from pytest_memeval.suites.shared.sources import Published

# In bytes, packed or unpacked. RHELM's is about 40 MB.
LARGEST_ARCHIVE = 500_000_000
# Seconds to wait before each further try, while tries bring nothing new.
PAUSES = (1, 4)

_TIMEOUT = httpx.Timeout(60, connect=20)

# Is told how many bytes are here, and how many there will be if that is known.
Progress = Callable[[int, int | None], None]


def is_intact(file: Published, path: Path) -> bool:
    if file.members:
        return has_parts(path, {**read_receipt(file), **file.members})
    return path.is_file() and checksum_of(path) == file.sha256


def download(file: Published, url: str, target: Path, progress: Progress) -> None:
    """Goes on from what an earlier try left. Raises StopRun if it cannot finish."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(target.with_name(f".{target.name}.lock"), timeout=0):
            _download(file, url, target, progress)
    except Timeout:
        raise StopRun(f"Another `memeval fetch` is downloading {target}. Let it finish.") from None


def _download(file: Published, url: str, target: Path, progress: Progress) -> None:
    partial = target.with_name(f"{target.name}.partial")
    if file.members:
        # Two archives of the same content need not have the same bytes.
        partial.unlink(missing_ok=True)
    partial.touch()
    _check_space(file, partial)
    _receive_all(file, url, partial, progress)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            received = _unpack(partial, Path(scratch) / "data") if file.members else partial
            if not is_intact(file, received):
                raise StopRun(
                    f"{url} does not have the pinned checksum, so it was discarded. "
                    "Try again. To run a file that differs, give it with --memeval-data."
                )
            if file.members and url == file.url:
                write_receipt(file, received)
            if target.is_dir():
                shutil.rmtree(target)
            received.replace(target)
    except StopRun:
        partial.unlink()
        raise
    partial.unlink(missing_ok=True)


def _check_space(file: Published, partial: Path) -> None:
    needed = (file.size or 0) - partial.stat().st_size
    if needed > (free := shutil.disk_usage(partial.parent).free):
        raise StopRun(
            f"{partial.parent} has {free:,} bytes free, and {needed:,} are needed. "
            "Make room, or set MEMEVAL_CACHE_DIR to a folder on another disk."
        )


def _receive_all(file: Published, url: str, partial: Path, progress: Progress) -> None:
    pauses, most = list(PAUSES), partial.stat().st_size
    with httpx.Client(timeout=_TIMEOUT, follow_redirects=True) as client:
        while problem := _try(client, file, url, partial, progress):
            if (held := partial.stat().st_size) > most:
                pauses, most = list(PAUSES), held
            elif pauses:
                time.sleep(pauses.pop(0))
            else:
                raise StopRun(f"{url}: {problem}. Run the command again to go on from here.")


def _try(
    client: httpx.Client, file: Published, url: str, partial: Path, progress: Progress
) -> str | None:
    """What went wrong, if it is worth another try."""
    held = partial.stat().st_size if file.size else 0
    if file.size and held >= file.size:
        return None
    # A range counts the bytes as they are sent, so they must not be compressed on the way.
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
    try:
        with client.stream("GET", url, headers=headers) as response:
            status = f"the server answered {response.status_code} {response.reason_phrase}"
            if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                partial.write_bytes(b"")
                return status
            if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                return status
            if not response.is_success:
                raise StopRun(
                    f"{url}: {status}. Try --mirror, or get the file another way and give it "
                    "with --memeval-data."
                )
            resumed = response.headers.get("Content-Range", "").startswith(f"bytes {held}-")
            _write(response, file, partial, held if resumed else 0, progress)
    except httpx.HTTPError as error:
        return str(error).rstrip(".") or type(error).__name__
    return None


def _write(
    response: httpx.Response, file: Published, partial: Path, held: int, progress: Progress
) -> None:
    with partial.open("ab" if held else "wb") as output:
        for chunk in response.iter_bytes():
            held += output.write(chunk)
            progress(held, file.size)
            # More than was published cannot have the checksum.
            if held > (file.size or LARGEST_ARCHIVE):
                return


def _unpack(archive: Path, folder: Path) -> Path:
    """Only the plain files of the repository's `data` folder."""
    total = 0
    try:
        with tarfile.open(archive, "r:gz") as members:
            for member in members:
                parts = PurePosixPath(member.name).parts
                total += member.size
                if total > LARGEST_ARCHIVE:
                    raise StopRun(f"The archive unpacks to more than {LARGEST_ARCHIVE:,} bytes.")
                target = folder.joinpath(*parts[2:]).resolve()
                wanted = parts[1:2] == ("data",) and folder.resolve() in target.parents
                if wanted and member.isfile() and (content := members.extractfile(member)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(content.read())
    except (tarfile.TarError, EOFError, zlib.error):
        raise StopRun("The download is not a whole .tar.gz archive. Try again.") from None
    return folder
