"""The models in this process, each loaded when first needed."""

import threading
from collections.abc import Sequence
from functools import cached_property

from models.catalogue import EMBEDDING, QUICK
from models.protocol import Decision, Prompt, Turn
from models.quick import QuickModel
from models.runtime import Floats, Runtime


class Host:
    def __init__(self) -> None:
        self.cancel = threading.Event()

    @cached_property
    def _quick(self) -> QuickModel:
        runtime = Runtime(QUICK.installed_path(), 1024)
        runtime.cancel = self.cancel
        return QuickModel(runtime)

    @cached_property
    def _embedding(self) -> Runtime:
        return Runtime(EMBEDDING.path, 512, embedding=True)

    def decide(self, prompt: Prompt) -> Decision:
        return self._quick.decide(prompt)

    def prepare(self, turns: Sequence[Turn]) -> None:
        self._quick.prepare(turns)

    def embed(self, text: str) -> Floats | None:
        return self._embedding.embed(text) if "_embedding" in vars(self) or EMBEDDING.path.exists() else None
