"""The calendar specialist."""

from desktop_app.specialists.calendar import changing, creating, reading
from desktop_app.specialists.desk import Desk
from desktop_app.swarm import Agent

agent = Agent[Desk](
    "calendar",
    "Events: creating, finding, moving and deleting them, and free time",
    "Copy titles and date words from the request. Hand off whatever is not about events.",
)
for _tool in (
    creating.create,
    *(reading.agenda, reading.next_, reading.find, reading.check, reading.free),
    *(changing.change, changing.delete, changing.clear),
):
    agent.tool(_tool)
