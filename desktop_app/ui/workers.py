"""Work off the UI thread: a thread with its own database connection, and a process for long jobs."""

import logging
import multiprocessing
import sqlite3
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from integrations.errors import UserError
from integrations.userdata import UserData
from models.protocol import ModelError

T = TypeVar("T")
Failed = Callable[[Exception], object]
BUG = "Something went wrong inside Retinue. The details are in retinue.log, in its data folder."


def for_user(error: BaseException) -> Exception:
    """The machine's and the user's failures speak for themselves; a bug is logged."""
    if isinstance(error, UserError | ModelError):
        return error
    if isinstance(error, sqlite3.OperationalError | OSError):
        return UserError(f"That did not work: {error}.")
    logging.getLogger(__name__).error("A task failed", exc_info=error)
    return UserError(BUG)


class Courier(QObject):
    """Runs functions on the UI thread, for any thread."""

    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.open = True
        self._posted.connect(self._deliver)

    def post(self, function: Callable[..., object], *arguments: object) -> None:
        if self.open:
            self._posted.emit(partial(function, *arguments))

    def _deliver(self, function: Callable[[], object]) -> None:
        if self.open:
            function()


class Worker(Courier):
    """Tasks run in order, and report back on the UI thread."""

    def __init__(self, open_data: Callable[[], UserData]) -> None:
        super().__init__()
        self._open_data, self._thread = open_data, ThreadPoolExecutor(1)
        self.pending = 0

    @cached_property
    def _data(self) -> UserData:
        return self._open_data()

    def submit(self, task: Callable[[UserData], T], done: Callable[[T], object], failed: Failed) -> None:
        def run() -> None:
            try:
                self.post(self._report, done, task(self._data))
            except Exception as error:
                self.post(self._report, failed, for_user(error))

        if self.open:
            self.pending += 1
            self._thread.submit(run)

    def _report(self, callback: Callable[[Any], object], result: object) -> None:
        self.pending -= 1
        callback(result)

    def close(self) -> None:
        """Finish what was submitted."""
        self.open = False
        self._thread.submit(lambda: self._data.close() if "_data" in vars(self) else None)
        self._thread.shutdown()


def _work(connection: Connection, function: Callable[..., object], arguments: tuple[object, ...]) -> None:
    last = 0.0

    def progress(stage: str, done: float) -> None:
        nonlocal last
        if time.monotonic() - last > 0.05 or done == 1:
            last = time.monotonic()
            connection.send(("progress", (stage, done)))

    with suppress(BrokenPipeError):
        try:
            connection.send(("done", (function(progress, *arguments),)))
        except Exception as error:
            connection.send(("failed", (UserError(str(for_user(error))),)))


class Job(Courier):
    """`function(progress, *arguments)` in a process of its own, which shares neither a crash nor Python's lock."""

    def __init__(
        self,
        function: Callable[..., T],
        arguments: tuple[object, ...],
        progress: Callable[[str, float], object],
        done: Callable[[T], object],
        failed: Failed,
    ) -> None:
        super().__init__()
        self._callbacks: dict[str, Callable[..., object]] = {"progress": progress, "done": done, "failed": failed}
        context = multiprocessing.get_context("spawn")
        self._ours, self._theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(self._theirs, function, arguments), daemon=True)
        self._started = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        kind = "progress"
        try:
            try:
                self._process.start()
            finally:
                self._started.set()
            self._theirs.close()
            while kind == "progress":
                kind, values = self._ours.recv()
                self.post(self._callbacks[kind], *values)
            self._process.join()
        except (EOFError, OSError):
            self.post(self._callbacks["failed"], UserError("That stopped unexpectedly. Please try again."))

    def cancel(self) -> None:
        """Safe at any point: imports commit in one transaction, and downloads resume."""
        self.open = False
        self._started.wait()
        if self._process.is_alive():
            self._process.kill()
