"""The base of every view: it reloads when the data changes, or when next shown."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from desktop_app.ui.backend import Backend


class View(QFrame):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend
        self._stale = True
        backend.changed.connect(self._changed)

    def reload(self) -> None:
        raise NotImplementedError

    def new(self) -> None:
        """Start a new thing of the kind that the view shows."""

    def reveal(self, kind: str, key: str, at: str) -> None:
        """Open the thing that a card or a search result stands for."""

    def _changed(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.reload()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._stale = False
            self.reload()
