"""The notes view."""
