"""Agents and their tools. One typed function defines a tool's grammar, validation and training targets."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict

from desktop_app.swarm.results import Results
from models.protocol import Call, Parameter, Profile, Signature

Context = TypeVar("Context")
Function = TypeVar("Function", bound=Callable[..., Results])

Many = tuple[str, ...]  # words from several places in the request
Verbatim = Annotated[str, "verbatim"]  # the user's own text, however long
Hidden = Annotated[str, "hidden"]  # filled in by the answer to a question, never by a model


class Arguments(BaseModel):
    """Base of a tool's arguments: `str`, `Many`, `Verbatim`, `Hidden`, or a `Literal` of choices and ""."""

    model_config = ConfigDict(frozen=True, defer_build=True, extra="forbid")


@dataclass(frozen=True)
class Tool(Generic[Context]):
    name: str
    description: str
    arguments: type[Arguments]
    function: Callable[[Context, Any], Results]

    @cached_property
    def signature(self) -> Signature:
        parameters = tuple(
            Parameter(
                name,
                many=info.annotation == Many,
                verbatim="verbatim" in info.metadata,
                choices=tuple(filter(None, get_args(info.annotation)))
                if get_origin(info.annotation) is Literal
                else (),
            )
            for name, info in self.arguments.model_fields.items()
            if "hidden" not in info.metadata
        )
        return Signature(self.name, self.description, parameters)

    @cached_property
    def many(self) -> set[str]:
        return {parameter.name for parameter in self.signature.parameters if parameter.many}

    def gather(self, call: Call) -> dict[str, Any]:
        return {
            key: [words for name, words in call.arguments if name == key] if key in self.many else value
            for key, value in call.arguments
        }


@dataclass
class Agent(Generic[Context]):
    id: str
    description: str
    instructions: str = ""
    tools: dict[str, Tool[Context]] = field(default_factory=dict)

    def tool(self, function: Function) -> Function:
        """Add `function(context, arguments)` as a tool, described by its docstring."""
        name = function.__name__.rstrip("_")
        _, arguments = inspect.signature(function, eval_str=True).parameters.values()
        self.tools[name] = Tool(name, inspect.getdoc(function) or "", arguments.annotation, function)
        return function

    @property
    def profile(self) -> Profile:
        signatures = tuple(tool.signature for tool in self.tools.values())
        return Profile(self.id, self.description, self.instructions, signatures)
