"""The assistant that the window and the command line share: a request in, a stored run out."""

import logging
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import Protocol

from desktop_app.chat.journal import Journal
from desktop_app.chat.runs import Entry, Run
from desktop_app.specialists.answering import fits, resumed, verdict
from desktop_app.specialists.desk import Desk
from desktop_app.specialists.team import SWARM
from desktop_app.swarm import Question, Redirect, Returned, Step, Stopped, Swarm
from desktop_app.swarm.loop import Recorder
from integrations.errors import UserError
from integrations.store import Conflict
from integrations.userdata import UserData
from models.protocol import Decision, Model, ModelError, Outcome, Prompt, Turn
from models.transcript import unseen

LONGEST_REQUEST = 20_000  # characters
RUNS_REMEMBERED = 4  # how far back "it" can reach
TOO_MUCH = "That is too much for one request, so nothing was changed. Split it up, or start with “Note:” to keep it."
BUG = "Something went wrong inside Retinue, and the rest was not done. The details are in its log."

log = logging.getLogger(__name__)


class Engine(Model, Protocol):
    def prepare(self, turns: Sequence[Turn]) -> None:
        """Load, and read these turns ahead of the next request."""


class _Remembering:
    """Decoding is greedy, so the same prompt needs no second inference: Enter after a preview is free."""

    def __init__(self, model: Model) -> None:
        self._decide = lru_cache(256)(model.decide)

    def decide(self, prompt: Prompt) -> Decision:
        return self._decide(prompt)


class Assistant:
    def __init__(self, data: UserData, engine: Engine, swarm: Swarm[Desk] = SWARM) -> None:
        self.data, self.engine, self.swarm = data, engine, swarm
        self.journal = Journal(data.store)
        self._model = _Remembering(engine)

    def prepare(self, chat: str) -> None:
        """Get ready for the chat's next request. Any failure will show when that is made."""
        with suppress(ModelError):
            self.engine.prepare(_turns(self.journal.runs(chat, 1)))

    def ask(self, chat: str, text: str, *, approve: bool = False) -> Run:
        """Do a request. With `approve`, whatever would wait for approval is approved."""
        started, earlier = time.perf_counter(), self.journal.runs(chat, RUNS_REMEMBERED)
        run = self._draft(chat, text)
        if not run.entries:
            with self._reporting(run):
                run.id = self.journal.begin(chat, run.request, run.entry).id
                self._perform(run, earlier, partial(self.journal.record, run))
                for entry in [entry for entry in run.entries if approve and entry.waiting]:
                    self._settle(run, entry, approved=True)
        return self._finish(run, started)

    def preview(self, chat: str, text: str) -> Run:
        """The same run, stopped before its commit. Nothing is stored."""
        run = self._draft(chat, text)

        if not run.entries:
            with self._reporting(run):
                self._perform(run, self.journal.runs(chat, RUNS_REMEMBERED), partial(_keep, run))
        run.ms = 0
        return run

    def decide(self, entry: int, *, approved: bool) -> Run:
        """Settle a waiting approval."""
        run = self.journal.run_of(entry)
        if not (waiting := [one for one in run.entries if one.id == entry and one.waiting]):
            raise Conflict("That has already been decided.")
        self._settle(run, waiting[0], approved=approved)
        return run

    def choose(self, entry: int, option: int | None) -> Run:
        """Answer a question with one of its options, as if that had been typed. None withdraws it."""
        started, source = time.perf_counter(), self.journal.run_of(entry)
        earlier = self.journal.runs(source.chat, RUNS_REMEMBERED)
        (asked,) = (one.step for one in source.entries if one.id == entry)
        if earlier[-1].id != source.id or not (isinstance(asked, Returned) and isinstance(asked.result, Question)):
            raise Conflict("That question is no longer open.")
        title, calls = "Never mind", [Redirect(agent=self.swarm.entry, tool="dismiss", arguments={})]
        if option is not None:
            chosen, others = asked.result.options[option], [one for one in source.questions if one is not asked]
            title, calls = chosen.card.title, [resumed(asked, chosen.arguments), *(resumed(one, {}) for one in others)]
        run = self.journal.begin(source.chat, title, "")
        with self._reporting(run):
            self.swarm.redirect(calls, Desk(self.data, run, earlier), partial(self.journal.record, run))
        return self._finish(run, started)

    def _draft(self, chat: str, text: str) -> Run:
        """A run that is not stored yet; with a refusal in it if the text is no request."""
        text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufeff]", "", text).strip()
        named = re.match(r"@(\w+)[\s,:]*", text)
        entry = named[1].lower() if named else ""
        run = Run(0, chat, text[named.end() :] if named else text, entry * (entry in self.swarm.members))
        if entry and not run.entry:
            problem = f"There is no agent called @{entry[:40]}. Try {', '.join(f'@{id}' for id in self.swarm.members)}."
        elif not run.request:
            problem = "Type a request, such as “What's on tomorrow?”"
        elif len(text) > LONGEST_REQUEST:
            problem = f"That is too long: a request can have up to {LONGEST_REQUEST:,} characters. Import it as a file."
        else:
            run.entry *= run.entry != self.swarm.entry
            return run
        run.entries.append(Entry(0, Stopped(reason=problem)))
        return run

    def _perform(self, run: Run, earlier: list[Run], record: Recorder) -> None:
        turns = _turns(earlier)
        desk = Desk(self.data, run, earlier, lambda: self.swarm.foresee(run.request, self._model, run.entry, turns))
        # What the model takes for an answer, but answers nothing, is read again as a request of its own.
        calls = desk.foresee() if earlier and (earlier[-1].questions or "answer" in _tools(turns[-1])) else []
        if calls and calls[0].tool == "answer" and not fits(desk, dict(calls[0].arguments).get("text", run.request)):
            alone = self.swarm.foresee(run.request, self._model, run.entry)
            if (
                len(run.request.split()) > 2
                and alone
                and alone[0].tool not in self.swarm.members[self.swarm.entry].tools
            ):
                turns = []
        middle = unseen(run.request)
        if middle and not any(
            key == "text" and middle in words for call in desk.foresee() for key, words in call.arguments
        ):
            record(Stopped(reason=TOO_MUCH))
        else:
            self.swarm.run(run.request, self._model, desk, entry=run.entry, history=turns, record=record)

    def _settle(self, run: Run, entry: Entry, *, approved: bool) -> None:
        assert isinstance(entry.step, Returned)
        self.journal.record(run, entry.step.model_copy(update={"result": verdict(entry, approved)}))

    @contextmanager
    def _reporting(self, run: Run) -> Iterator[None]:
        """Whatever goes wrong ends the run with a sentence, stored if the store still takes it."""
        try:
            yield
        except Exception as error:
            expected = isinstance(error, UserError | ModelError | sqlite3.OperationalError)
            if not expected:
                log.exception("A request failed")
            step = Stopped(reason=str(error) if expected else BUG)
            try:
                self.journal.record(run, step)
            except UserError:
                run.entries.append(Entry(0, step))

    def _finish(self, run: Run, started: float) -> Run:
        run.ms = 1000 * (time.perf_counter() - started)
        with suppress(UserError):
            self.journal.finish(run)
        return run


def consult(data: UserData, agent: str, tool: str, **arguments: object) -> Run:
    """What a reading tool answers when it is called directly: no model, and nothing stored."""
    run = Run(0, "", "", ms=0)
    SWARM.redirect([Redirect(agent=agent, tool=tool, arguments=arguments)], Desk(data, run), partial(_keep, run))
    return run


def _keep(run: Run, step: Step) -> Step:
    run.entries.append(Entry(0, step))
    return step


def _turns(runs: list[Run]) -> list[Turn]:
    return [run.turn for run in runs[-1:]]


def _tools(turn: Turn) -> list[str]:
    return [move.call.tool for move in turn.moves if isinstance(move, Outcome)]
