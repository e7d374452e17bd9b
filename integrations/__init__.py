"""The user's data, with no model and no Qt."""
