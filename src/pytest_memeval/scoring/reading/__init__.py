"""Reading evidence: cutting it into statements, and telling what each says of a value."""
