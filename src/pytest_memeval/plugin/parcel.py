"""What rides on a test report, as plain JSON, from the process that played to the controller."""

from typing import TypedDict

import pytest

_ATTRIBUTE = "memeval"


class Parcel(TypedDict, total=False):
    # Names one play of a case. Every probe that shows a result of it says so.
    play: str
    # Each CaseResult of the play, packed. Only its first probe carries them.
    cases: list[str]
    # The places in `cases` of those that must not go to the checkpoint, as when they came from it.
    unsaved: list[int]
    # Set when the run was stopped before this probe could be played.
    stopped: bool


def attach(report: pytest.TestReport, parcel: Parcel) -> None:
    setattr(report, _ATTRIBUTE, parcel)


def detach(report: pytest.TestReport) -> Parcel | None:
    """pytest keeps its reports to the end, so the parcel is taken off."""
    parcel: Parcel | None = vars(report).pop(_ATTRIBUTE, None)
    return parcel
