"""Files that ship with Retinue: the adapter, tables and icons."""

from pathlib import Path

FOLDER = Path(__file__).parent
