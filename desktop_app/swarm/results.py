"""What a tool can return. No tool writes: it proposes, and the journal commits."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from integrations.store import Change


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Chart(Data):
    """Values by ISO day, with an optional band or target to compare them with."""

    points: list[tuple[str, float]]
    unit: str = ""
    bars: bool = False
    band: tuple[float, float] | None = None
    target: float | None = None


class Card(Data):
    """One thing shown to the user. `kind`, `key` and `at` let a later request or a click refer to it."""

    kind: str
    title: str
    detail: str = ""
    body: str = ""
    before: str = ""  # what an edit replaced
    key: str = ""
    at: str = ""
    colour: str = ""
    gone: bool = False
    chart: Chart | None = None

    def plain(self) -> str:
        line = " · ".join(filter(None, (self.title, self.detail))) + (f" (was {self.before})" if self.before else "")
        return "\n".join([line, *(f"  {text}" for text in self.body.splitlines())])


class Reply(Data):
    """An answer that changes nothing."""

    type: Literal["reply"] = "reply"
    text: str
    cards: Sequence[Card] = ()
    status: Literal["ok", "none", "failed"] = "ok"
    settles: int | None = None  # the waiting approval that this turns down


class Proposal(Data):
    """Changes to commit. `ask` is shown while they wait for the user, and `text` only once they are committed."""

    type: Literal["proposal"] = "proposal"
    ask: str
    text: str
    cards: Sequence[Card] = ()
    remark: str = ""
    changes: Sequence[Change] = ()
    undo: Sequence[int] = ()
    redo: Sequence[int] = ()
    needs_approval: bool = False
    settles: int | None = None  # the waiting approval that this grants


class Option(Data):
    """One answer to a question, and the arguments that it adds to the call."""

    card: Card
    arguments: dict[str, Any] = Field(default_factory=dict)


class Question(Data):
    """The next message picks an option or fills `field`; the call is then made again."""

    type: Literal["question"] = "question"
    text: str
    field: str = ""
    many: bool = False  # whether `field` takes several phrases; the run loop sets this
    options: Sequence[Option] = ()
    arguments: dict[str, Any] = Field(default_factory=dict)  # replace those of the call


class Redirect(Data):
    """A handoff by a tool: another agent's tool should do this."""

    type: Literal["redirect"] = "redirect"
    agent: str
    tool: str
    arguments: dict[str, Any]
    note: str = ""


Result = Annotated[Reply | Proposal | Question, Field(discriminator="type")]
Results = Reply | Proposal | Question | Redirect | Sequence[Reply | Proposal | Question | Redirect]


class Early(Exception):
    """Ends a tool with a result, from however deep in its helpers."""

    def __init__(self, result: Reply | Question | Redirect) -> None:
        self.result = result
