"""Records of the user's data, and proposed changes to them."""

import hashlib
import uuid
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field

Row = dict[str, Any]


def new_id() -> str:
    return uuid.uuid4().hex


def stable_id(*parts: object) -> str:
    """The same id for the same parts, so that importing a thing twice finds the first copy."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:32]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    TABLE: ClassVar[str]
    id: str = Field(default_factory=new_id)

    def row(self) -> Row:
        return self.model_dump(mode="json")


@dataclass(frozen=True, slots=True)
class Change:
    """A row added (no `before`), removed (no `after`) or edited (only the fields that differ)."""

    table: str
    id: str
    before: Row | None
    after: Row | None

    def inverse(self) -> "Change":
        return Change(self.table, self.id, self.after, self.before)


def add(record: Record) -> Change:
    return Change(record.TABLE, record.id, None, record.row())


def remove(record: Record) -> Change:
    return add(record).inverse()


def update(record: Record, **fields: object) -> Change:
    before = record.row()
    after = record.model_validate(before | fields).row()
    changed = [name for name in after if after[name] != before[name]]
    return Change(record.TABLE, record.id, {n: before[n] for n in changed}, {n: after[n] for n in changed})
