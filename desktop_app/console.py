"""What the commands share: opening the data, and printing."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, TextIO

from integrations.errors import UserError

if TYPE_CHECKING:
    from integrations.userdata import UserData

Options = argparse.Namespace


def say(text: str, stream: TextIO | None = None) -> None:
    """Imported or synced text must not be able to send escape sequences to a terminal."""
    print("".join(c for c in text if c.isprintable() or c in "\n\t\u200d\xa0"), file=stream, flush=True)


@contextmanager
def open_data() -> Iterator["UserData"]:
    """The day's backup comes after the command, so that it delays no reply."""
    from desktop_app.logs import log_to
    from integrations.store import backups
    from integrations.userdata import UserData

    with closing(UserData()) as data:
        log_to(data.home)
        yield data
        try:
            backups.daily(data.store.sql, data.store.path)
        except UserError as error:
            say(str(error), sys.stderr)
