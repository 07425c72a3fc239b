"""The faults that `engine.Engine` can be given, one at a time."""

FAULTS = {
    # Retries
    "retry_revives_replaced": "Sending a replaced fact again makes it current again.",
    "retry_drops_expiry": "Sending a short-lived fact again makes it permanent.",
    "retry_retires_newest": "Sending an old correction again retires the one that replaced it.",
    "retry_aborts_batch": "An event that is already stored drops the rest of its batch.",
    "retry_survives_forget": "A retry after a restart leaves a second copy that forget misses.",
    # Forgetting
    "forget_middle_revives_first": "Erasing the middle of a chain makes its start current again.",
    "forget_takes_successor": "Erasing a replaced fact erases its replacement too.",
    "forget_skips_expired": "A fact that has expired cannot be erased from history.",
    "forget_misses_archived_history": "Erasing misses what maintenance archived as replaced.",
    "wipe_misses_archive": "Erasing a scope misses the copies that maintenance made.",
    "forget_closes_session": "After an event is erased, its session accepts nothing more.",
    "forget_takes_equal_text": "Erasing a statement erases others of its scope with equal text.",
    # Scopes
    "forget_crosses_workspaces": "Erasing by id reaches the same user's other workspaces.",
    "correction_crosses_workspaces": "A correction retires its key in the user's other workspaces.",
    "wipe_drops_all_links": "Erasing one scope undoes the corrections of every other.",
    "scope_ids_joined": "Scopes whose user and workspace join to the same key are one scope.",
    # Restarts
    "restart_loses_tombstones": "What is erased between two restarts returns at the second.",
    "restart_keeps_last_link": "A restart keeps only the last correction of a chain.",
    "restart_drops_offsets": "After a restart, times with an offset are read by their clock face.",
    "restart_drops_correction_expiry": "After a restart, a short-lived correction never expires.",
    "restart_reuses_row": "After an erasure and a restart, a new write overwrites an old one.",
    "restart_repeats_wipe": "A restart erases a once-erased scope again, with all that is new.",
    # Maintenance
    "consolidate_redates_backfill": "Maintenance moves a backdated statement to when it arrived.",
    "consolidate_drops_flip_back": "Maintenance drops a current fact that equals a replaced one.",
    "consolidate_flattens_chain": "After maintenance, all old values last until the newest began.",
    "consolidate_drops_expiry": "Maintenance makes a fact permanent if it has not yet expired.",
    "consolidate_dedupes_scopes": "Maintenance deletes equal texts from other scopes.",
    # Expiry and time
    "correction_reopens_expired": "Correcting an expired fact makes it valid up to the correction.",
    "expiry_hides_predecessor": "Once a correction expires, what it replaced leaves history.",
    "repeat_after_expiry_dropped": "A fact is dropped as a duplicate of one that has expired.",
    "correction_offset_dropped": "A replaced fact ends at the clock face of its correction.",
    "backdated_correction_ends_late": "A backdated correction retires the old fact on arrival.",
    # Caches
    "cache_survives_wipe": "A question asked before a scope was erased keeps its reply.",
    "cache_ignores_as_of": "A repeated question keeps its reply although as_of differs.",
    "cache_outlives_expiry": "With no write between, a repeated question ignores an expiry.",
    "cache_omits_workspace": "A repeated question gets the reply of the user's other workspace.",
    # Content
    "batch_equal_texts_collapse": "Of equal texts in one batch, only the first event is stored.",
    "template_braces_eaten": "Text in braces is taken for a template field and left out.",
    "special_token_truncates": "Text is cut at a tokenizer's marker such as <|endoftext|>.",
    "half_emoji_drops_batch": "A lone surrogate silently loses its whole batch or fact.",
    "markdown_cut_on_restart": "A restart cuts a text at a later line that is a heading or a rule.",
    # Size
    "correction_window": "A correction misses a fact with 200 or more stored after it.",
    "forget_window": "Erasing by id misses a statement with 256 or more stored after it.",
    "dead_rows_fill_candidates": "Only the best 40 matches are checked for being current.",
    "query_cut_short": "Only the first 64 words of a question are searched for.",
}
