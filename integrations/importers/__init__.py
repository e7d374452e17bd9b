"""Bringing files in and writing the user's data out."""
