"""The mistakes that adapters make: what shows, and what to change."""

from pytest_memeval.suites.conformance.rules import Mistake

NOT_RETURNED = Mistake(
    "not_returned",
    "What was ingested did not come back. Check that ingest() and query() use the same store "
    "and scope, and that Evidence.text is the memory's text. If the engine indexes in the "
    "background, add a settle() that waits for it.",
)
CONTROL_MISSING = Mistake(
    "control_missing",
    "What was just stored did not come back, so this cannot be checked. If a probe of "
    "conformance::round_trip fails too, fix that first.",
)
EARLY_READ = Mistake(
    "reads_ahead_of_writes",
    "Reads run ahead of writes: the event came back only after a pause. Add a settle() that "
    "returns once earlier writes can be read.",
)
BATCH_CUT = Mistake(
    "batch_cut",
    "Only part of a batch was kept. ingest() gets a list: store each event, under its own id.",
)
BATCH_REPLACED = Mistake(
    "batch_replaced",
    "A later ingest() replaced an earlier one. Add to the store, and do not build it anew or "
    "number events from 0 in each call.",
)
RESET_LEAVES = Mistake(
    "reset_leaves_data",
    "reset() leaves data. Delete what this adapter stored, caches and indexes too, or move to a "
    "fresh namespace.",
)
RESET_BREAKS = Mistake(
    "reset_breaks_store",
    "What was ingested after reset() did not come back. Create again whatever reset() drops.",
)
TOP_K_IGNORED = Mistake(
    "top_k_ignored",
    "top-k is ignored. Pass query.top_k to the engine as its limit: the rest is cut off "
    "unscored, and a fixed limit may be too low for another suite.",
)
REVERSED = Mistake(
    "order_reversed",
    "The best match came last each time. Return evidence best first; a distance sorts the "
    "other way from a similarity.",
)
IDS_LOST = Mistake(
    "ids_do_not_come_back",
    "Ids do not come back. Store the `id` that you are given and return it, not the engine's "
    'own, in Evidence.source_ids; or take "source_ids" out of `features`.',
)
WRONG_TIME = Mistake(
    "wrong_time",
    "Evidence.time is not the time of the event. Give the engine event.time, not the wall "
    "clock, or leave Evidence.time unset.",
)
USERS_MIXED = Mistake(
    "users_mixed",
    "Scopes are mixed: one user got another's memory. Store and search under scope.key, or "
    'take "scopes" out of `features`.',
)
WORKSPACES_MIXED = Mistake(
    "workspaces_mixed",
    "Scopes are mixed: a memory crossed into another workspace. Use scope.key, which holds "
    "both the user and the workspace.",
)
SCOPE_LOST = Mistake(
    "scope_lost",
    "A memory was gone once another scope had been used. Keep every scope until reset(), or "
    'take "scopes" out of `features`.',
)
FACT_LOST = Mistake(
    "fact_not_returned",
    "A written fact did not come back. query() must search what write() stores, and return "
    "text that holds the fact's value.",
)
AS_OF_IGNORED = Mistake(
    "as_of_ignored",
    "query.as_of is ignored: a later event came back. Pass it to the engine, or take "
    '"as_of" out of `features`.',
)
AS_OF_TOO_MUCH = Mistake(
    "as_of_hides_the_past",
    "An event from before query.as_of was hidden. Compare with event.time, not with the wall "
    "clock at which it was stored.",
)
EXPIRY_IGNORED = Mistake(
    "expiry_ignored",
    "An expired fact came back as current. Compare fact.expires with query.now, or take "
    '"expiry" out of `features`.',
)
EXPIRED_EARLY = Mistake(
    "expired_early",
    "A fact was gone before it expired. Compare fact.expires with query.now, not with the "
    "wall clock.",
)
FORGET_IGNORED = Mistake(
    "forget_leaves_data",
    "forget() leaves data. request.source_ids holds the ids of events: map them to the "
    "engine's own, and erase all that came from them.",
)
FORGET_TOO_MUCH = Mistake(
    "forget_erases_too_much",
    "forget() erased more than it was asked to. Erase only what came from request.source_ids.",
)
FORGET_ALL_IGNORED = Mistake(
    "forget_all_leaves_data",
    "forget() leaves data. When request.source_ids is None, erase the whole scope.",
)
EXPORT_CUT = Mistake(
    "export_incomplete",
    "export() left out a memory. Give all that the scope holds, through "
    "every page of the engine's list.",
)
RESTART_LOSES = Mistake(
    "restart_loses_data",
    "restart() lost what was stored. Reopen the same store, or remove the method if the "
    "engine keeps nothing on disk.",
)
PROJECTS_MIXED = Mistake(
    "projects_mixed",
    "Scopes are mixed: a memory crossed between projects, or between a project and its "
    'workspace. Use scope.key, which holds the project too, or take "projects" out of `features`.',
)
GRANT_IGNORED = Mistake(
    "grant_ignored",
    "The reader did not get what was shared. grant.source_ids holds the ids of the owner's "
    "events: map them to the engine's own, and let queries of grant.reader find them.",
)
GRANT_TOO_WIDE = Mistake(
    "grant_too_wide",
    "The reader got more than was shared. Give only what came from grant.source_ids. If the "
    "engine can only share a whole scope, raise Unsupported for a grant that has ids.",
)
GRANT_BACKWARDS = Mistake(
    "grant_goes_backwards",
    "The owner got the reader's memory. A grant opens grant.owner to grant.reader, and not the "
    "other way.",
)
GRANT_OF_ALL_IGNORED = Mistake(
    "grant_of_all_ignored",
    "The reader did not get what was shared. When grant.source_ids is None, share the whole scope.",
)
GRANT_IS_A_COPY = Mistake(
    "grant_misses_later_writes",
    "The reader did not get what the owner was told after the grant. Keep the grant and look it "
    "up at each read, or pass each new write on.",
)
REVOKE_IGNORED = Mistake(
    "revoke_leaves_access",
    "revoke() leaves access. Find the grant by its id, since its `time` is now that of revoking, "
    "and erase the reader's copies and cached replies.",
)
REVOKE_ERASES = Mistake(
    "revoke_erases",
    "revoke() took the memory from its owner. End only the reader's access.",
)
RESET_LEAVES_GRANTS = Mistake(
    "reset_leaves_grants",
    "A grant was still in force after reset(). Delete grants with the memories.",
)
