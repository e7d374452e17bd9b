"""The run loop: the active agent's model picks a handoff, a call or the end, until it ends or meets a limit."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic

from pydantic import ValidationError

from desktop_app.swarm.agents import Agent, Context
from desktop_app.swarm.results import Card, Early, Option, Proposal, Question, Redirect, Reply
from desktop_app.swarm.steps import Called, Handed, Returned, Step, Stopped
from integrations.errors import UserError
from models.protocol import Call, Handoff, Model, ModelError, Outcome, Prompt, Status, Turn

Recorder = Callable[[Step], Step]  # stores a step, commits what it proposes, and returns what was stored


@dataclass(frozen=True)
class Limits:
    steps: int = 16
    handoffs: int = 16
    seconds: float = 60
    confidence: float = 0.5  # below this, ask before writing
    overruling: float = 0.9  # below this, a request stays with the agent that the user addressed


class _Stop(Exception):
    pass


def turn_of(request: str, entry: str, steps: Sequence[Step]) -> Turn:
    """A run as a model sees it: its own moves, each call with all that came of it."""
    moves: list[Handoff | Outcome] = []
    for step in steps:
        if isinstance(step, Handed) and step.by_model:
            moves.append(Handoff(step.target, step.note))
        elif isinstance(step, Called) and step.call:
            moves.append(Outcome(step.call))
        elif isinstance(step, Returned) and moves and isinstance(last := moves[-1], Outcome):
            result = step.result
            status: Status = "none" if isinstance(result, Reply) and result.status != "ok" else last.status
            waits = isinstance(result, Proposal) and result.needs_approval
            lines = [last.text, result.ask if isinstance(result, Proposal) and waits else result.text]
            cards = [option.card for option in result.options] if isinstance(result, Question) else result.cards
            text = "\n".join(filter(None, [*lines, *(card.plain() for card in cards)]))
            moves[-1] = Outcome(last.call, "ask" if isinstance(result, Question) else status, text)
    return Turn(request, tuple(moves), entry)


class Swarm(Generic[Context]):
    """Members that can all hand off to each other. The first is where a request starts unless it names another."""

    def __init__(self, members: Sequence[Agent[Context]], limits: Limits | None = None) -> None:
        self.members = {member.id: member for member in members}
        self.limits = limits or Limits()
        self.entry = members[0].id
        self._profiles = {member.id: member.profile for member in members}

    def prompt(self, history: Sequence[Turn], turn: Turn) -> Prompt:
        """Agents that have handed on since the last call are not offered again."""
        active, passed = turn.entry or self.entry, set[str]()
        for move in turn.moves:
            active, passed = (move.target, passed | {active}) if isinstance(move, Handoff) else (active, set())
        others = tuple(profile for id, profile in self._profiles.items() if id != active and id not in passed)
        return Prompt((*history, turn), self._profiles[active], others)

    def run(
        self,
        request: str,
        model: Model,
        context: Context,
        *,
        entry: str = "",
        history: Sequence[Turn] = (),
        record: Recorder = lambda step: step,
    ) -> list[Step]:
        """With the default `record`, nothing is stored and proposals are only returned."""
        run = _Run(self, context, record)
        try:
            run.follow(model, history, request, entry)
        except (_Stop, ModelError) as stop:
            run.note(Stopped(reason=str(stop)))
        return run.steps

    def redirect(self, redirects: Sequence[Redirect], context: Context, record: Recorder) -> None:
        """Make calls that the user picked directly, with no model."""
        run = _Run(self, context, record)
        for redirect in redirects:
            run.delegate(self.entry, redirect)

    def foresee(self, request: str, model: Model, entry: str = "", history: Sequence[Turn] = ()) -> list[Call]:
        """The calls that the model would make if each succeeded. No tool is run."""
        turn = Turn(request, (), entry)
        for _ in range(self.limits.steps + self.limits.handoffs):
            if not (move := model.decide(self.prompt(history, turn)).move):
                break
            turn = replace(turn, moves=(*turn.moves, Outcome(move) if isinstance(move, Call) else move))
        return [move.call for move in turn.moves if isinstance(move, Outcome)]


@dataclass
class _Run(Generic[Context]):
    swarm: Swarm[Context]
    context: Context
    record: Recorder
    steps: list[Step] = field(default_factory=list)

    def note(self, step: Step) -> None:
        self.steps.append(self.record(step))

    def follow(self, model: Model, history: Sequence[Turn], request: str, entry: str) -> None:
        limits, deadline = self.swarm.limits, time.monotonic() + self.swarm.limits.seconds
        confidence = 1.0
        while True:
            prompt = self.swarm.prompt(history, turn_of(request, entry, self.steps))
            decision, active = model.decide(prompt), prompt.agent.id
            addressed = entry and entry != self.swarm.entry and not self.steps and self.swarm.members[active].tools
            if addressed and isinstance(decision.move, Handoff) and decision.confidence < limits.overruling:
                decision = model.decide(replace(prompt, others=()))
            if not (move := decision.move):
                return
            if time.monotonic() > deadline:
                raise _Stop(f"I stopped at the time limit of {limits.seconds:g} seconds, so the rest was not done.")
            confidence *= decision.confidence
            if isinstance(move, Handoff):
                if move.target not in (other.id for other in prompt.others):
                    raise _Stop("I stopped because no agent would take the rest of that request.")
                self._hand(Handed(source=active, target=move.target, note=move.note))
                continue
            if any(isinstance(step, Called) and (step.agent, step.call) == (active, move) for step in self.steps):
                raise _Stop("I stopped because I was about to repeat a step.")
            tool = self.swarm.members[active].tools.get(move.tool)
            self._call(active, move.tool, tool.gather(move) if tool else {}, move, confidence)
            confidence = 1.0

    def delegate(self, source: str, redirect: Redirect) -> None:
        if redirect.agent != source:
            self._hand(Handed(source=source, target=redirect.agent, note=redirect.note, by_model=False))
        self._call(redirect.agent, redirect.tool, redirect.arguments, None, 1.0)

    def _count(self, kind: type, limit: int, noun: str) -> None:
        if sum(isinstance(step, kind) for step in self.steps) >= limit:
            raise _Stop(f"I stopped at the limit of {limit} {noun} for one request, so the rest was not done.")

    def _hand(self, step: Handed) -> None:
        self._count(Handed, self.swarm.limits.handoffs, "handoffs")
        self.note(step)

    def _call(self, agent: str, name: str, arguments: dict[str, Any], call: Call | None, confidence: float) -> None:
        self._count(Called, self.swarm.limits.steps, "steps")
        self.note(Called(agent=agent, tool=name, arguments=arguments, call=call, confidence=confidence))
        results = self._results(agent, name, arguments)
        writes = [result for result in results if isinstance(result, Proposal)]
        if writes and confidence < self.swarm.limits.confidence:
            card = next(iter(writes[0].cards), Card(kind="choice", title="Yes"))
            results = [Question(text=f"I'm not sure that I understood. {writes[0].ask}", options=[Option(card=card)])]
        for result in results:
            if isinstance(result, Redirect):
                self.delegate(agent, result)
                continue
            if isinstance(result, Question):
                many = result.field in self.swarm.members[agent].tools[name].many
                result = result.model_copy(update={"arguments": arguments | result.arguments, "many": many})
            self.note(Returned(agent=agent, tool=name, result=result))

    def _results(
        self, agent: str, name: str, arguments: dict[str, Any]
    ) -> Sequence[Reply | Proposal | Question | Redirect]:
        if not (tool := self.swarm.members[agent].tools.get(name)):
            return [Reply(text=f"The {agent} agent has no tool called {name}.", status="failed")]
        try:
            results = tool.function(self.context, tool.arguments.model_validate(arguments))
        except Early as early:
            results = early.result
        except UserError as error:
            results = Reply(text=str(error), status="failed")
        except ValidationError as error:
            first = error.errors()[0]
            results = Reply(text=f"I can't use that {first['loc'][0]}. {first['msg']}.", status="failed")
        return results if isinstance(results, Sequence) else [results]
