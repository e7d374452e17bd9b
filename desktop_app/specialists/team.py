"""The built-in swarm."""

from desktop_app.specialists import calendar, coordinator, notes, nutrition, recovery, reminders, workout
from desktop_app.specialists.desk import Desk
from desktop_app.swarm import Agent, Swarm

fitness = Agent[Desk](
    "fitness",
    "Triage for training, food, sleep and recovery",
    "Hand off to workout for exercise, nutrition for food, and recovery for sleep, soreness and readiness.",
)
FITNESS = (workout.agent, nutrition.agent, recovery.agent)
SWARM = Swarm([coordinator.agent, calendar.agent, reminders.agent, notes.agent, fitness, *FITNESS])
