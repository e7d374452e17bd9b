"""All that the user keeps in Retinue, behind one object."""

import json
import os
from functools import cached_property
from pathlib import Path

import platformdirs

from integrations.calendar.alerts import Alerts
from integrations.calendar.editing import Editor
from integrations.calendar.events import Events
from integrations.calendar.index import index_item
from integrations.calendar.records import refuse_read_only
from integrations.calendar.reminders import Reminders
from integrations.clock import Clock
from integrations.fitness.diet import Diet
from integrations.fitness.readiness import Recovery
from integrations.fitness.training import Training
from integrations.notes.notebook import Notebook
from integrations.notes.search import Embed, NoteSearch
from integrations.settings import Settings
from integrations.store import Store

DATABASE = "retinue.db"


def home_folder() -> Path:
    return Path(os.environ.get("RETINUE_HOME") or platformdirs.user_data_path("retinue", False))


class UserData:
    """For one thread. Reading is direct; each edit is returned as changes for `store.commit`."""

    def __init__(self, home: Path | None = None, clock: Clock | None = None, embed: Embed = lambda _: None) -> None:
        self.home, self.clock = home or home_folder(), clock or Clock()
        self.store = Store(self.home / DATABASE, self.clock, {"items": index_item}, {"items": refuse_read_only})
        self.events = Events(self.store)
        self.editor = Editor(self.events)
        self.reminders = Reminders(self.store)
        self.alerts = Alerts(self.events, self.reminders)
        self.notes = Notebook(self.store)
        self.note_search = NoteSearch(self.store, embed)
        self.training = Training(self.store)
        self.diet = Diet(self.store)
        self.recovery = Recovery(self.store)

    def close(self) -> None:
        self.store.close()

    @cached_property
    def _usual(self) -> Settings:
        return Settings.from_locale()

    @property
    def settings(self) -> Settings:
        chosen = {name: json.loads(value) for name, value in self.store.sql.execute("SELECT * FROM settings")}
        return self._usual.model_copy(update=chosen)

    def configure(self, **chosen: object) -> None:
        """Store these settings. Those never chosen go on following the locale."""
        checked = Settings.model_validate(self.settings.model_dump() | chosen).model_dump(include=set(chosen))
        with self.store.transaction():
            rows = [(name, json.dumps(value)) for name, value in checked.items()]
            self.store.sql.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", rows)
