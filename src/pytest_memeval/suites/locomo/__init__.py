"""LoCoMo: ten long chats between two people."""
