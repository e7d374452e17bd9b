"""The calendar view."""
