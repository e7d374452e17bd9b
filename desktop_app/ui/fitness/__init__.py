"""The fitness view."""
