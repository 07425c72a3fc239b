"""Making a suite from a user's own log, for `memeval construct`."""
