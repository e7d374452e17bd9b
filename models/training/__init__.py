"""Training of the quick model's adapter. Run `python -m models.training --help`."""
