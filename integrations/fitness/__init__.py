"""Workouts, meals, sleep and readings, and the figures worked out from them."""
