"""The steps of a run. They are its whole record: transcripts, replies and cards are read from them."""

from typing import Annotated, Any, Literal

from pydantic import Field

from desktop_app.swarm.results import Data, Result
from models.protocol import Call


class Handed(Data):
    type: Literal["handed"] = "handed"
    source: str
    target: str
    note: str = ""
    by_model: bool = True


class Called(Data):
    """`call` is the model's own wording of it, and None when a tool redirected here."""

    type: Literal["called"] = "called"
    agent: str
    tool: str
    arguments: dict[str, Any]
    call: Call | None = None
    confidence: float = 1.0


class Returned(Data):
    """A result of the latest call to this tool. A question holds all the arguments to call it with again."""

    type: Literal["returned"] = "returned"
    agent: str
    tool: str
    result: Result


class Stopped(Data):
    """The run ended before the model ended it."""

    type: Literal["stopped"] = "stopped"
    reason: str


Step = Annotated[Handed | Called | Returned | Stopped, Field(discriminator="type")]
