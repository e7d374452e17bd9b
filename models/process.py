"""The models in a child process, so that the window outlives their crash and can stop them."""

import multiprocessing
import os
import threading
from collections.abc import Sequence
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from multiprocessing.synchronize import Event
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from models.protocol import Cancelled, Decision, ModelError, Prompt, Turn

PATIENCE = 120  # seconds for one call, loading included
GRACE = 1.0  # seconds that a cancelled child has to stop before it is killed
_POLL = 0.05


def _serve(connection: Connection, cancel: Event) -> None:
    if hasattr(os, "nice"):
        os.nice(1)  # on a busy machine the window comes first
    from models.host import Host  # llama.cpp is only ever loaded in the child

    host = Host()
    host.cancel = cast(threading.Event, cancel)
    try:
        while True:
            method, argument = connection.recv()
            try:
                connection.send(getattr(host, method)(argument))
            except ModelError as error:
                connection.send(error)
    except (EOFError, OSError, KeyboardInterrupt):
        return


class HostProcess:
    """Starts the child when needed, and again after a crash or `unload`. Other threads may only set `cancel`."""

    def __init__(self) -> None:
        self._context = multiprocessing.get_context("spawn")
        self.cancel = self._context.Event()
        self.child: BaseProcess | None = None
        self._connection: Connection | None = None

    def decide(self, prompt: Prompt) -> Decision:
        return cast(Decision, self._call("decide", prompt))

    def prepare(self, turns: Sequence[Turn]) -> None:
        self._call("prepare", turns)

    def embed(self, text: str) -> NDArray[np.float32] | None:
        return cast(NDArray[np.float32] | None, self._call("embed", text))

    def unload(self) -> None:
        if self.child and self._connection:
            self._connection.close()
            self.child.kill()
            self.child.join()
        self.child = self._connection = None

    def _start(self) -> Connection:
        self.unload()
        self._connection, theirs = self._context.Pipe()
        self.child = self._context.Process(target=_serve, args=(theirs, self.cancel), daemon=True)
        self.child.start()
        theirs.close()
        return self._connection

    def _call(self, method: str, argument: object) -> Any:
        if self.cancel.is_set():
            raise Cancelled("Stopped.")
        connection = self._connection if self._connection and self.child and self.child.is_alive() else self._start()
        try:
            connection.send((method, argument))
            waited = cancelled = 0.0
            while not connection.poll(_POLL):
                waited, cancelled = waited + _POLL, cancelled + _POLL * self.cancel.is_set()
                if cancelled > GRACE or waited > PATIENCE:
                    self.unload()
                    raise (
                        Cancelled("Stopped.")
                        if cancelled
                        else ModelError("The model did not answer. Please try again.")
                    )
            answer = connection.recv()
        except (EOFError, OSError) as error:
            self.unload()
            raise ModelError(
                "The model stopped unexpectedly. It will be started again for your next request."
            ) from error
        if isinstance(answer, ModelError):
            raise answer
        return answer
