"""Users' own conversations and questions, one conversation to a line of JSON."""
