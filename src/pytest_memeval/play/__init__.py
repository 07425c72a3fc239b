"""Playing a case against an adapter, which gives a recording."""
