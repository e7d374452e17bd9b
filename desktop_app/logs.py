"""A small rotating log of bugs. It holds where they happened, and none of the user's text."""

import logging
import traceback
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any


class _WithoutMessages(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """An exception's message may quote a request or a note, so only its type and frames are kept."""
        return "".join([*traceback.format_tb(ei[2]), ei[0].__name__])


def log_to(home: Path) -> None:
    logging.raiseExceptions = False
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").disabled = True
    with suppress(OSError):
        handler = RotatingFileHandler(
            home / "retinue.log", maxBytes=500_000, backupCount=1, encoding="utf-8", delay=True
        )
        handler.setFormatter(_WithoutMessages("%(asctime)s %(name)s: %(message)s"))
        logging.basicConfig(handlers=[handler], level=logging.ERROR)
