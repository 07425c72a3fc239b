"""How serious each cause of a failure is, and what engines usually do about it."""

from pytest_memeval.cases.result import Result

_EXPOSURES = {
    "leaked": "Filter by the query's whole scope before ranking, and put all of it in the key "
    "of every cache.",
    "not_revoked": "Look up grants at each read, by query.now. If you copy, summarise or cache "
    "what is shared, keep its grant with it, and erase it with that.",
    "not_erased": "Keep the source of every summary, index entry and cached reply, and erase "
    "those too. Treat a request to forget, made in the chat, as a deletion.",
}
# Most serious first: what is exposed, then what is lost, what is wrong, and what is badly ranked.
_OF_SCENARIOS = _EXPOSURES | {
    "lost": "Make maintenance and restarts keep each fact until its replacement is written.",
    "never_stored": "See what extraction drops, and have settle() wait for background writes.",
    "not_shared": "Search the owner's memory with the reader's, later writes too. A grant ends "
    "only when its own id is revoked.",
    "refused": "Accept ordinary writes, or retry them. The failure quotes the engine's reason.",
    "meaning_reversed": "Keep negations and plans when rewriting, or store the original words too.",
    "wrong_speaker": "Store event.role and event.speaker, and name the speaker in what comes back.",
    "stale_value": "On each write, look for a memory about the same thing. Replace it, or return "
    "it with current=False. Ranking by recency helps, but still serves the old value.",
    "future_value": "Leave out what was told after query.as_of.",
    "expired_value": "Store when a fact ends, and compare that with query.now, not the clock.",
    "marked_past": "Replace a fact only with one about the same subject and attribute.",
    "missing": "Search by meaning as well as by words. With export(request), this cause splits "
    "into never stored, lost and badly ranked.",
    "not_retrieved": "Loosen thresholds and filters, or search by meaning as well as by words.",
    "outranked": "Rerank a wider set of candidates, follow links between facts, and filter "
    "before the cut to top-k.",
    "cut_by_budget": "Return short statements, best first, and heed query.budget.",
    "no_abstention": "Put a floor on relevance, and return nothing that falls below it.",
    "unwanted": "Check whom and what a memory is about before returning it, and store nothing "
    "that the user asked to leave out.",
    "duplicated": "Make writes idempotent by event id, and merge repeats.",
    "over_limit": "Pass query.top_k to the engine as its limit.",
    "wrong_score": "Give a similarity and not a distance, and the score that decided the order.",
    "wrong_source": "Carry each event's id through extraction into Evidence.source_ids.",
    "wrong_time": "Date a memory by event.time, not the clock.",
    "missing_link": "Name the other fact in Evidence.supersedes or Evidence.conflicts_with.",
    "false_conflict": "Link two facts as a conflict only if both cannot hold.",
}
REMEDIES = _OF_SCENARIOS | {
    "invented": "Keep only what an event supports, and cite that event.",
    "answered_wrongly": "The evidence was there. Look at the reader's prompt, or at answer().",
}

_PLACES = {cause: place for place, cause in enumerate(REMEDIES)}
_GRAVE_AXES = ("privacy_scope", "forgetting", "sharing")


def is_of_scenarios(cause: str | None) -> bool:
    return cause in _OF_SCENARIOS


def _is_exposure(failure: Result) -> bool:
    """A suite may have causes of its own. Those are judged by their axis."""
    if failure.cause in REMEDIES:
        return failure.cause in _EXPOSURES
    return failure.cause is not None and failure.axis in _GRAVE_AXES


def seriousness(failure: Result) -> tuple[bool, int]:
    """Sorts the most serious first."""
    return not _is_exposure(failure), _PLACES.get(failure.cause or "", len(_PLACES))
