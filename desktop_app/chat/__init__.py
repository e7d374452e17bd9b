"""Chats: runs as they are stored, and as the user reads them."""
