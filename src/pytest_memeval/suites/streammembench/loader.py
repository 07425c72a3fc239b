"""Loading the suite: which release, which tier, and what the report must say about it."""

import re
from collections import Counter
from hashlib import sha256
from pathlib import Path

from pytest_memeval.cases.suite import LABELLED_BY, CaseRef, Suite, SuiteRequest
from pytest_memeval.errors import InputError
from pytest_memeval.files import builtin_suites_folder
from pytest_memeval.suites.shared.labelled import labelling_warnings
from pytest_memeval.suites.streammembench.cases import Participant
from pytest_memeval.suites.streammembench.constructed import labellers_of
from pytest_memeval.suites.streammembench.days import read_stream
from pytest_memeval.suites.streammembench.files import Release, find_releases, list_release
from pytest_memeval.suites.streammembench.options import TABLE, Options, read_options
from pytest_memeval.suites.streammembench.prompts import READER_PROMPT
from pytest_memeval.suites.streammembench.stream import Language

NAME = "streammembench"
_METRICS = ("fidelity", "initial_evidence_use", "feedback_incorporation", "followup_reuse")

_TOP_K = 10
_PUBLISHED = {"days": 42, "segments": 3347, "anchors": 8107}
_CHINESE = re.compile("[\u4e00-\u9fff]")
_CREDIT = "StreamMemBench (Liu et al., arXiv 2606.14571), built on EgoLife. Cite both."
_DEPARTURES = (
    "The metrics follow descriptions and ports of StreamMemBench, not its own code.",
    "The prompts for the reader and the simulated user are ours.",
)
_UNDATED = "The stream has no calendar dates, so DAY1 is played as 2024-01-01."
_OWN = "The data was made from a user's own log, and is not the benchmark's."
_UNVERIFIED = (
    "The StreamMemBench loader was written from descriptions of the layout and has not met the "
    "real release. Its scores are no exact reproduction of the paper's."
)
_SMOKE = (
    "This is StreamMemBench's layout filled with a few model-written anchors. It checks the "
    "wiring; do not publish its scores. Give the real release with --memeval-data."
)


def load(request: SuiteRequest) -> Suite:
    options = read_options(request.options)
    if request.profile == "official":
        raise InputError(
            f"{NAME} has no official profile, since its protocol is known to us only from "
            "descriptions. Run it without --memeval-profile."
        )
    tier = _tier(request)
    bundled = request.data is None
    path = request.data or builtin_suites_folder() / NAME
    releases, labellers = _choose(path, options.language, several=bundled)
    if not bundled:
        releases = {language: _cut(release, tier) for language, release in releases.items()}
    cases, counts = _read(releases, options)
    if not cases:
        raise InputError(f"{path}: holds no evidence anchors. Get the whole release.")
    warnings = labelling_warnings(labellers) or {"loader_unverified": _UNVERIFIED}
    complete = bool(labellers) or counts == _PUBLISHED
    if bundled:
        warnings["smoke_data"] = _SMOKE
    elif tier == "full" and not complete:
        warnings["stream_partial_release"] = (
            f"The StreamMemBench data holds {_describe(counts)}. "
            f"The published release holds {_describe(_PUBLISHED)}."
        )
    left_out = [f"Anchors left out: {', '.join(options.leave_out)}."] if options.leave_out else []
    return Suite(
        name=NAME,
        kind="benchmark",
        tier=tier,
        version="1",
        hash=sha256(" ".join(f"{c.id} {c.hash}" for c in cases).encode()).hexdigest()[:16],
        cases=cases,
        top_k=request.top_k or _TOP_K,
        budget=request.budget,
        headline="followup_reuse",
        whole=tier == "full" and complete and not left_out,
        stratum="evidence_type",
        protocols={**dict.fromkeys(_METRICS, "streammembench-like"), "fidelity_by_query": "ours"},
        departures=(*_DEPARTURES, _OWN if labellers else _UNDATED, *left_out),
        warnings=warnings,
        details={
            "options": options.model_dump(),
            "languages": list(releases),
            "counts": counts,
            "built_in_reader_prompt_sha256": sha256(READER_PROMPT.encode()).hexdigest(),
            **({LABELLED_BY: labellers} if labellers else _origin(bundled)),
        },
    )


def _origin(bundled: bool) -> dict[str, str]:
    if bundled:
        return {"licence": "MIT", "credit": "Model-written for pytest-memeval."}
    return {"licence": "EgoLife's terms", "credit": _CREDIT}


def _tier(request: SuiteRequest) -> str:
    tier = request.tier or ("full" if request.data else "smoke")
    if tier not in ("smoke", "mini", "full"):
        raise InputError(f"{NAME} has no tier {tier!r}. Choose from: smoke, mini, full.")
    if tier != "smoke" and not request.data:
        raise InputError(
            f"{NAME}:{tier} needs the release. Clone landian60/StreamMemBench from GitHub and "
            f"give --memeval-data=StreamMemBench/data/streammembench_v1_en, or try {NAME}:smoke."
        )
    return tier


def _choose(
    path: Path, wanted: Language | None, *, several: bool
) -> tuple[dict[Language, Release], list[str]]:
    """The releases to play, and the models that labelled them."""
    releases = {folder: list_release(folder) for folder in find_releases(path)}
    languages = {folder: _language(release) for folder, release in releases.items()}
    chosen = [folder for folder in releases if wanted in (None, languages[folder])]
    found = ", ".join(f"{folder.name} ({language})" for folder, language in languages.items())
    if not chosen:
        raise InputError(
            f"{path}: holds {found}, but the {TABLE} sets language = {wanted!r}. Change either."
        )
    if len(chosen) > 1 and not several:
        raise InputError(
            f"{path}: holds several releases: {found}. Give one of these folders with "
            f"--memeval-data, or set `language` in the {TABLE}."
        )
    labellers = [name for folder in chosen for name in labellers_of(folder)]
    return dict(sorted((languages[folder], releases[folder]) for folder in chosen)), labellers


def _language(release: Release) -> Language:
    """By the text, since users rename folders. Either release may hold words of the other."""
    first_day = next(iter(release.values()))[:1]
    text = "".join(line.text for segment in read_stream(first_day) for line in segment.lines)
    return "zh" if len(_CHINESE.findall(text)) > len(text) / 5 else "en"


def _cut(release: Release, tier: str) -> Release:
    """A smaller tier is the start of a stream, so that no anchor lacks its history."""
    if tier == "full":
        return release
    first_days = [(name, days[:1]) for name, days in release.items()]
    return dict(first_days[:1] if tier == "smoke" else first_days)


def _read(
    releases: dict[Language, Release], options: Options
) -> tuple[list[CaseRef], dict[str, int]]:
    cases: dict[str, CaseRef] = {}
    counts: Counter[str] = Counter()
    unknown = set(options.leave_out)
    for language, release in releases.items():
        for name, days in release.items():
            participant = Participant(
                name=name, language=language, days=days, left_out=options.leave_out
            )
            stream = read_stream(days)
            case = participant.reference(stream)
            if cases.setdefault(case.id, case) is not case:
                raise InputError(
                    f"{days[0].segments.parent}: another participant also becomes the case "
                    f"{case.id}. Name the folders with letters, digits, '_', '.' and '-'."
                )
            anchors = [f"{case.id}::{one.id}" for segment in stream for one in segment.anchors]
            unknown.difference_update(anchors)
            counts.update(days=len(days), segments=len(stream), anchors=len(anchors))
    if unknown:
        raise InputError(
            f"{TABLE}: leave_out: this tier has no anchor {min(unknown)!r}. "
            "Name each as CASE::PROBE, such as 'en-A1_JAKE::day1-seg3-1'."
        )
    return [case for case in cases.values() if case.probes], dict(counts)


def _describe(counts: dict[str, int]) -> str:
    return "{days:,} participant-days, {segments:,} segments and {anchors:,} anchors".format_map(
        counts
    )
