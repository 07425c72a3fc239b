"""BEAM: very long chats, with two questions on each of ten abilities."""
