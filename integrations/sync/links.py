"""A link ties a collection on a server to the local calendar and list that mirror it."""

from dataclasses import astuple, dataclass

from integrations.calendar.records import Collection, Collections, Kind
from integrations.store import Store, add


@dataclass
class Link:
    id: str
    account: str | None  # None for a subscription
    url: str
    name: str
    calendar: str | None = None
    list: str | None = None
    read_only: bool = False
    token: str = ""
    tag: str = ""
    halted: bool = False

    def save(self, store: Store) -> None:
        with store.transaction(durable=False):
            store.sql.execute(
                """INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                SET (name, calendar, list, read_only, token, tag, halted) = (excluded.name, excluded.calendar,
                excluded.list, excluded.read_only, excluded.token, excluded.tag, excluded.halted)""",
                astuple(self),
            )

    def paused(self, store: Store) -> bool:
        """Deleting a calendar here stops its sync. It never empties the server, and Undo resumes it."""
        return any(id and not store.get(Collection, id) for id in (self.calendar, self.list))

    def mirror(self, store: Store, kind: Kind, colour: str = "") -> str:
        """The id of the local calendar or list, which is made when first needed."""
        if not getattr(self, kind):
            collections = Collections(store, kind)
            made = collections.new(collections.free_name(self.name))
            with store.transaction():
                store.commit([add(made.model_copy(update={"colour": colour or made.colour}))], "Synced", by_user=False)
                setattr(self, kind, made.id)
                self.save(store)
        return str(getattr(self, kind))


def links(store: Store, where: str = "1", *values: object) -> list[Link]:
    return [Link(*row) for row in store.sql.execute(f"SELECT * FROM links WHERE {where} ORDER BY name", values)]
