"""Agents that hand a request to each other and propose changes. Knows no domain; docs/swarm.md has an example."""

from desktop_app.swarm.agents import Agent, Arguments, Hidden, Many, Tool, Verbatim
from desktop_app.swarm.loop import Limits, Swarm, turn_of
from desktop_app.swarm.results import Card, Chart, Early, Option, Proposal, Question, Redirect, Reply, Result, Results
from desktop_app.swarm.steps import Called, Handed, Returned, Step, Stopped

__all__ = [
    "Agent",
    "Arguments",
    "Called",
    "Card",
    "Chart",
    "Early",
    "Handed",
    "Hidden",
    "Limits",
    "Many",
    "Option",
    "Proposal",
    "Question",
    "Redirect",
    "Reply",
    "Result",
    "Results",
    "Returned",
    "Step",
    "Stopped",
    "Swarm",
    "Tool",
    "Verbatim",
    "turn_of",
]
