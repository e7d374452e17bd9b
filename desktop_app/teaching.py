"""What `python -m models.training` trains for: the built-in agents and their tools."""

from desktop_app.specialists.team import FITNESS, SWARM, fitness
from integrations.dates import find_dates
from models.training.lessons import Team

TEAM = Team(
    tuple(member.profile for member in SWARM.members.values()),
    {specialist.id: fitness.id for specialist in FITNESS},
    find_dates,
)
