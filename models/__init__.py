"""Getting, running and training the local models. Knows nothing of the user's data."""
