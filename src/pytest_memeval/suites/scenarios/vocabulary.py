"""The built-in vocabularies."""

import re
from functools import cache

from pytest_memeval.files import builtin_suites_folder
from pytest_memeval.suites.scenarios.reader import Vocabularies, read_vocabularies

VOCABULARIES = builtin_suites_folder() / "lifecycle" / "vocabularies.yaml"


@cache
def builtin_vocabularies() -> Vocabularies:
    return read_vocabularies(VOCABULARIES)


@cache
def invented_words() -> re.Pattern[str]:
    """Finds the names and codes that are joined from parts."""
    words = (
        "".join(f"(?:{'|'.join(map(re.escape, part))})" for part in parts)
        for parts in builtin_vocabularies().values()
        if len(parts) > 1
    )
    return re.compile(f"(?<![A-Za-z0-9])(?:{'|'.join(words)})(?![A-Za-z0-9])")
