"""Chats, runs and their steps in the store. A step and the change that it proposes are saved together."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from desktop_app.chat.runs import Entry, Run
from desktop_app.chat.undo import apply
from desktop_app.swarm import Proposal, Reply, Returned, Step
from integrations.store import Conflict, Store

TITLE_LENGTH = 60
_STEPS: TypeAdapter[Step] = TypeAdapter(Step)


@dataclass(frozen=True)
class Chat:
    id: str
    title: str
    updated: float


class Journal:
    def __init__(self, store: Store) -> None:
        self.store, self.sql = store, store.sql

    def chats(self, containing: str = "", limit: int = 200) -> list[Chat]:
        rows = self.sql.execute(
            """SELECT id, title, updated FROM chats WHERE instr(lower(title), ?1)
            OR id IN (SELECT chat FROM runs WHERE instr(lower(request), ?1))
            ORDER BY updated DESC, rowid DESC LIMIT ?2""",
            [containing.lower(), limit],
        )
        return [Chat(*row) for row in rows]

    def rename(self, chat: str, title: str) -> None:
        with self.store.transaction():
            self.sql.execute("UPDATE chats SET title = ? WHERE id = ?", [title, chat])

    def runs(self, chat: str, limit: int, before: int = 2**62) -> list[Run]:
        """The latest runs of a chat, oldest first."""
        return self._runs("chat = ? AND id < ? ORDER BY id DESC LIMIT ?", chat, before, limit)[::-1]

    def run_of(self, entry: int) -> Run:
        if not (runs := self._runs("id = (SELECT run FROM events WHERE id = ?)", entry)):
            raise Conflict("That chat has been deleted.")
        return runs[0]

    def _runs(self, where: str, *values: object) -> list[Run]:
        rows = self.sql.execute(f"SELECT id, chat, request, entry, ms FROM runs WHERE {where}", values).fetchall()
        return [Run(id, chat, request, entry, self._entries(id), ms) for id, chat, request, entry, ms in rows]

    def _entries(self, run: int) -> list[Entry]:
        rows = self.sql.execute(
            """SELECT events.id, step, commit_id, undone_by IS NOT NULL,
                EXISTS (SELECT 1 FROM events AS later WHERE later.settles = events.id)
            FROM events LEFT JOIN commits ON commits.id = commit_id WHERE run = ? ORDER BY events.id""",
            [run],
        )
        return [Entry(id, _STEPS.validate_json(step), commit, *map(bool, state)) for id, step, commit, *state in rows]

    def begin(self, chat: str, request: str, entry: str) -> Run:
        now = self.store.clock.now().timestamp()
        with self.store.transaction(durable=False):
            self.sql.execute(
                "INSERT INTO chats VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET updated = ?3",
                [chat, " ".join(request.split())[:TITLE_LENGTH], now],
            )
            (id,) = self.sql.execute(
                "INSERT INTO runs (chat, request, entry, at) VALUES (?, ?, ?, ?) RETURNING id",
                [chat, request, entry, now],
            ).fetchone()
        return Run(id, chat, request, entry)

    def finish(self, run: Run) -> None:
        with self.store.transaction(durable=False):
            self.sql.execute("UPDATE runs SET ms = ? WHERE id = ?", [run.ms, run.id])

    def record(self, run: Run, step: Step) -> Step:
        """Store a step. If its proposal no longer fits the data, the failure is stored in its place."""
        result = step.result if isinstance(step, Returned) else None
        proposal = result if isinstance(result, Proposal) and not result.needs_approval else None
        settles = result.settles if isinstance(result, Proposal | Reply) else None
        with self.store.transaction(durable=bool(proposal)):
            if not self.sql.execute("SELECT 1 FROM runs WHERE id = ?", [run.id]).fetchone():
                raise Conflict("That chat has been deleted.")
            commit = None
            try:
                if settles and self.sql.execute("SELECT 1 FROM events WHERE settles = ?", [settles]).fetchone():
                    settles = None
                    raise Conflict("That has already been decided.")
                if proposal:
                    commit = apply(self.store, proposal)
                    # The commit holds the changes from here on.
                    step = step.model_copy(update={"result": proposal.model_copy(update={"changes": ()})})
            except Conflict as conflict:
                step = step.model_copy(update={"result": Reply(text=str(conflict), status="failed", settles=settles)})
            stored = step.model_dump_json()
            (id,) = self.sql.execute(
                "INSERT INTO events (run, at, step, settles, commit_id) VALUES (?, ?, ?, ?, ?) RETURNING id",
                [run.id, self.store.clock.now().timestamp(), stored, settles, commit],
            ).fetchone()
        for entry in run.entries:
            entry.settled |= entry.id == settles
        run.entries.append(Entry(id, _STEPS.validate_json(stored), commit))  # exactly as it will be read back
        return step
