"""What a tool has to work with: the user's data, the request, and what the chat has been about."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from desktop_app.chat.runs import Run
from desktop_app.swarm import Called, Card, Question
from desktop_app.wording import Wording
from integrations.settings import Settings
from integrations.userdata import UserData
from models.protocol import Call


@dataclass
class Desk:
    data: UserData
    run: Run  # the one in progress
    earlier: Sequence[Run] = ()
    foresee: Callable[[], list[Call]] = field(default=list)  # every call that this request leads to

    @cached_property
    def now(self) -> datetime:
        return self.data.clock.now()

    @cached_property
    def settings(self) -> Settings:
        return self.data.settings

    @cached_property
    def say(self) -> Wording:
        return Wording(self.data.clock, self.settings)

    @property
    def request(self) -> str:
        return self.run.request

    @property
    def focus(self) -> list[Card]:
        """What "it" and "the second one" mean: the things in the latest result that showed any."""
        return next(self.shown(), [])

    def shown(self) -> Iterator[list[Card]]:
        """The things of each result that showed any, the latest first."""
        for run in reversed([*self.earlier, self.run]):
            for entry in reversed(run.shown):
                offered = isinstance(entry.result, Question) and run is self.run
                if not offered and (cards := [card for card in entry.cards if card.key]):
                    yield cards

    def last_call(self, agent: str) -> Called | None:
        """The call to `agent` in the previous request."""
        steps = [entry.step for run in self.earlier[-1:] for entry in reversed(run.entries)]
        return next((step for step in steps if isinstance(step, Called) and step.agent == agent), None)

    def repeated(self, agent: str, tool: str, name: str) -> Sequence[str]:
        """For a bare "and protein?": the words that the previous request gave this argument of this tool."""
        last = self.last_call(agent)
        bare = re.match(r"(and|what about|how about)\b", self.request, re.I) or len(self.request.split()) < 3
        return last.arguments.get(name, []) if last and last.tool == tool and bare else []

    def unused(self, find: Callable[[str], Iterable[tuple[int, int]]]) -> list[str]:
        """The phrases that `find` finds in the request and that no argument of any call has taken."""
        if not (spans := list(find(self.request[:600]))) or not (calls := self.foresee()):
            return []
        taken = " ".join(words for call in calls for _, words in call.arguments).casefold()
        phrases = [self.request[start:end] for start, end in spans]
        return [phrase for phrase in phrases if not _mostly_in(phrase, taken)]


def _mostly_in(phrase: str, taken: str) -> bool:
    words = phrase.casefold().split()
    return words[-1] in taken or (len(words) > 3 and " ".join(words[:3]) in taken)
