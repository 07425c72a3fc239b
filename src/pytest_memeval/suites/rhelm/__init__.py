"""RHELM: a year of chats, emails and documents for each of ten people."""
