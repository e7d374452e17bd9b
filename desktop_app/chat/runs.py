"""A run as the user sees it: its status, its cards and its reply, all read from the stored steps."""

from dataclasses import dataclass, field
from typing import Literal

from desktop_app.swarm import Card, Handed, Proposal, Question, Reply, Returned, Step, Stopped, turn_of
from models.protocol import Turn

RunStatus = Literal["done", "question", "approval", "failed"]
UNFINISHED = "This request was interrupted. Only what is shown was done."


@dataclass
class Entry:
    """A stored step, and what has become of it."""

    id: int
    step: Step
    commit: int | None = None
    undone: bool = False
    settled: bool = False

    @property
    def result(self) -> Reply | Proposal | Question | None:
        return self.step.result if isinstance(self.step, Returned) else None

    @property
    def waiting(self) -> bool:
        return isinstance(self.result, Proposal) and self.result.needs_approval and not self.settled

    @property
    def cards(self) -> list[Card]:
        if isinstance(self.result, Question):
            return [option.card for option in self.result.options]
        return list(self.result.cards) if self.result else []

    @property
    def text(self) -> str:
        if isinstance(self.result, Proposal) and self.result.needs_approval:
            return self.result.ask
        return self.step.reason if isinstance(self.step, Stopped) else self.result.text if self.result else ""

    def plain(self) -> str:
        numbered = isinstance(self.result, Question) or any(card.kind == "slot" for card in self.cards)
        cards = [f"{f'{n}.' if numbered else '•'} {card.plain()}" for n, card in enumerate(self.cards, 1)]
        remark = self.result.remark if isinstance(self.result, Proposal) else ""
        return "\n".join(filter(None, [self.text, *cards, remark, "Yes or no?" * self.waiting]))


@dataclass
class Run:
    id: int
    chat: str
    request: str
    entry: str = ""
    entries: list[Entry] = field(default_factory=list)
    ms: float | None = None  # None until it has ended

    @property
    def shown(self) -> list[Entry]:
        """Results and stops. An approval that has been decided gives way to its outcome."""
        return [entry for entry in self.entries if entry.text and not entry.settled]

    @property
    def questions(self) -> list[Returned]:
        steps = [entry.step for entry in self.entries]
        return [step for step in steps if isinstance(step, Returned) and isinstance(step.result, Question)]

    @property
    def status(self) -> RunStatus:
        if self.questions:
            return "question"
        if any(entry.waiting for entry in self.entries):
            return "approval"
        failed = any(
            isinstance(entry.step, Stopped) or (isinstance(entry.result, Reply) and entry.result.status == "failed")
            for entry in self.entries
        )
        return "failed" if failed or self.ms is None else "done"

    @property
    def agents(self) -> list[str]:
        handoffs = [entry.step for entry in self.entries if isinstance(entry.step, Handed)]
        return [self.entry or "coordinator", *(step.target for step in handoffs)]

    @property
    def reply(self) -> str:
        return "\n\n".join([entry.plain() for entry in self.shown] + [UNFINISHED] * (self.ms is None))

    @property
    def turn(self) -> Turn:
        return turn_of(self.request, self.entry, [entry.step for entry in self.entries])
