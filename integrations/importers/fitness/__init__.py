"""Workouts, meals, sleep and heart readings from other apps' exports, and Retinue's own tables."""

from integrations.importers.fitness.importer import FitnessImporter
from integrations.importers.fitness.own import export_tables

__all__ = ["FitnessImporter", "export_tables"]
