"""Backups of the database, noticing that it is damaged or too new, and putting a backup in its place."""

import shutil
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from integrations.errors import UserError
from integrations.store.schema import known

KEPT = 7  # of each kind
DAY = 86400
CHECKED_AT_START = 30_000_000  # bytes; a larger database is checked with its daily backup, since that takes longer


class Damaged(UserError):
    """The database cannot be trusted. A copy of it has been kept aside."""


def listed(database: Path) -> list[Path]:
    """The newest first."""
    return sorted((database.parent / "backups").glob("*.db"), key=lambda path: -path.stat().st_mtime_ns)


def _applied(sql: sqlite3.Connection, path: Path) -> set[str]:
    if not sql.execute("SELECT 1 FROM sqlite_master WHERE name = '_sqlite_migrations'").fetchone():
        return set()
    if (applied := {name for (name,) in sql.execute("SELECT name FROM _sqlite_migrations")}) - known():
        raise UserError(f"{path} was written by a newer Retinue, so it was left untouched. Please upgrade.")
    return applied


def _verify(sql: sqlite3.Connection) -> None:
    if sql.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("its pages do not add up")


def check(sql: sqlite3.Connection, database: Path) -> set[str]:
    """The migrations that the database has had. Writes nothing."""
    applied = _applied(sql, database)
    if database.stat().st_size < CHECKED_AT_START or _marker(database).exists():
        _verify(sql)
    if not applied and listed(database) and database.stat().st_size == 0:
        raise sqlite3.DatabaseError("it is empty")
    return applied


def _marker(database: Path) -> Path:
    return database.with_suffix(".suspect")


def damaged(database: Path) -> Damaged:
    """The damaged file also stays in place, so that no start quietly begins with empty data."""
    aside = database.with_name(f"damaged-{database.stat().st_mtime_ns // 10**9}.db")
    with suppress(OSError):
        _marker(database).touch(0o600)
        for suffix in ("", "-wal"):
            shutil.copy(f"{database}{suffix}", f"{aside}{suffix}")
    remedy = "There is no backup: `retinue restore --empty` starts afresh."
    if backups := listed(database):
        remedy = f"`retinue restore` brings back the backup of {time.ctime(backups[0].stat().st_mtime)}."
    return Damaged(f"Your data is damaged and could not be opened. A copy is kept as {aside}. {remedy}")


def copy(sql: sqlite3.Connection, target: Path) -> Path:
    """A sound copy, or none at all."""
    partial = target.with_name(f"{target.name}.{time.time_ns()}.part")
    try:
        partial.touch(0o600)
        with closing(sqlite3.connect(partial)) as out:
            sql.backup(out)
            out.execute("PRAGMA journal_mode = DELETE")  # one file, whole
            _verify(out)
        return partial.replace(target)
    except (OSError, sqlite3.OperationalError) as error:
        raise UserError(f"The backup could not be written to {target}: {error}.") from error
    finally:
        partial.unlink(missing_ok=True)


def rotate(sql: sqlite3.Connection, database: Path, kind: str) -> Path:
    folder = database.parent / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    made = copy(sql, folder / f"{kind}-{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() % 10**9:09}.db")
    for old in [path for path in listed(database) if path.name.startswith(kind)][KEPT:]:
        old.unlink(missing_ok=True)
    return made


def is_due(database: Path) -> bool:
    latest = next((path for path in listed(database) if path.name.startswith("daily")), None)
    return not latest or time.time() - latest.stat().st_mtime > DAY


def daily(sql: sqlite3.Connection, database: Path) -> None:
    """Back up if there is any data and the last daily backup is a day old."""
    try:
        if is_due(database) and sql.execute("SELECT 1 FROM changes").fetchone():
            rotate(sql, database, "daily")
    except sqlite3.OperationalError as error:
        raise UserError(f"The daily backup failed: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise damaged(database) from error


def restore(database: Path, backup: Path | None) -> None:
    """Put `backup`, or with None nothing, in place of the data, which is backed up first if it is sound."""
    try:
        with closing(
            sqlite3.connect(f"{backup.resolve().as_uri()}?mode=ro" if backup else ":memory:", uri=True)
        ) as source:
            if backup:
                _verify(source)
                if not _applied(source, backup):
                    raise sqlite3.DatabaseError("it holds none of Retinue's tables")
            _replace(database, source)
    except sqlite3.Error as error:
        raise UserError(f"{backup} could not be restored, so nothing was changed: {error}.") from error
    _marker(database).unlink(missing_ok=True)


def _replace(database: Path, source: sqlite3.Connection) -> None:
    database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    database.touch(0o600)
    try:
        with closing(sqlite3.connect(database)) as current:
            _verify(current)
            if _applied(current, database):
                rotate(current, database, "before-restore")
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        damaged(database)
        for suffix in ("", "-wal", "-shm"):
            Path(f"{database}{suffix}").unlink(missing_ok=True)
        database.touch(0o600)
    # Through SQLite rather than by copying the file, so that a window that is open sees it whole.
    with closing(sqlite3.connect(database, timeout=60)) as current:
        source.backup(current)
        current.execute("PRAGMA journal_mode = WAL")
