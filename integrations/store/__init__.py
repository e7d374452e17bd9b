"""The database: records, the one path that changes them, and the journal that can take each change back."""

from integrations.store.changes import Change, Record, add, new_id, remove, stable_id, update
from integrations.store.database import Conflict, Store, StoreError

__all__ = ["Change", "Conflict", "Record", "Store", "StoreError", "add", "new_id", "remove", "stable_id", "update"]
