"""The `retinue` command. Each subcommand imports only what it needs, since start-up time is felt."""

import argparse
import io
import json
import logging
import os
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from desktop_app import keeping
from desktop_app.console import Options, open_data, say
from integrations.errors import UserError
from models.protocol import ModelError

if TYPE_CHECKING:
    from desktop_app.assistant import Assistant
    from desktop_app.chat.runs import Run
    from models.catalogue import Entry

ASK_CHAT = "command-line"  # one chat for every `ask`, so that the next one can answer a question


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("retinue", description="A private assistant. With no command, opens the window.")
    parser.add_argument("--quick", action="store_true", help="show the quick entry box")
    parser.add_argument("--tray", action="store_true", help="start in the tray, without the window")
    parser.add_argument("--demo", action="store_true", help="open a throwaway data folder with a week of examples")
    parser.set_defaults(command=_window)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(
        name: str,
        run: Callable[[Options], int],
        under: "argparse._SubParsersAction[argparse.ArgumentParser]" = commands,
    ) -> argparse.ArgumentParser:
        sub = under.add_parser(name, help=run.__doc__, description=run.__doc__)
        sub.set_defaults(command=run)
        return sub

    ask, chat = command("ask", _ask), command("chat", _chat)
    ask.add_argument("text", nargs="+")
    for sub in (ask, chat):
        sub.add_argument("--json", action="store_true", help="print one JSON object for each request")
        sub.add_argument("--yes", action="store_true", help="approve whatever waits for approval")
    command("undo", _undo).set_defaults(forward=False)
    command("redo", _undo).set_defaults(forward=True)
    load = command("import", _import)
    load.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    load.add_argument("--unit", choices=["kg", "lb"], help="for a file whose weights name no unit")
    load.add_argument("--dates", choices=["dmy", "mdy"], help="for a file whose dates could be read both ways")
    command("export", _export).add_argument("folder", type=Path, metavar="DIR")
    models = command("models", _models).add_subparsers(metavar="ACTION")
    install, path = command("install", _install, models), command("path", _path, models)
    install.add_argument(
        "--from", dest="folder", type=Path, help="a folder with the model's files, instead of a download"
    )
    for sub in (install, path):
        sub.add_argument("name", metavar="NAME")
    keeping.register(command)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads would spin on the model's cores
    os.umask(0o077)  # whatever Retinue writes is for its owner alone
    options = _parser().parse_args(arguments)
    try:
        return int(options.command(options))
    except (UserError, ModelError) as error:
        print(error, file=sys.stderr)
    except sqlite3.DatabaseError as error:
        print(f"Your data could not be read: {error}. `retinue restore` brings back a backup.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception:
        logging.getLogger(__name__).exception("A command failed")
        print(
            "Something went wrong inside Retinue. The details are in retinue.log, in its data folder.", file=sys.stderr
        )
    return 1


@contextmanager
def _bar() -> Iterator[Callable[[str, float], None]]:
    """Progress on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda _stage, _done: None
        return
    from tqdm import tqdm

    with tqdm(total=1.0, leave=False, bar_format="{desc} {percentage:3.0f}% {bar}") as bar:

        def show(stage: str, done: float) -> None:
            bar.set_description_str(stage[-50:], refresh=False)
            bar.update(done - bar.n)

        yield show


@contextmanager
def _assistant() -> Iterator["Assistant"]:
    """The first use installs the models, as the window's first start does."""
    from concurrent.futures import ThreadPoolExecutor

    from models.catalogue import QUICK
    from models.host import Host

    if not QUICK.path.exists():
        _install(Options(name=QUICK.name, folder=None))
    host = Host()
    with ThreadPoolExecutor(1) as loader:  # the model loads while Python imports the rest
        loading = loader.submit(host.prepare, [])
        from desktop_app.assistant import Assistant
    loading.result()
    with open_data() as data:
        data.note_search.embed = host.embed
        yield Assistant(data, host)


def _print(run: "Run", options: Options) -> None:
    fields = {"reply": run.reply, "status": run.status, "agents": run.agents, "ms": round(run.ms or 0, 1)}
    say(json.dumps(fields) if options.json else run.reply)


def _window(options: Options) -> int:
    try:
        from desktop_app.ui.app import run
    except ImportError as error:
        raise UserError(f"The window cannot start: {error}. The README lists the system libraries it needs.") from error
    return run(quick=options.quick, tray=options.tray, demo=options.demo)


def _ask(options: Options) -> int:
    """Do one request. The next one can answer its question or approval."""
    with _assistant() as assistant:
        run = assistant.ask(ASK_CHAT, " ".join(options.text), approve=options.yes)
        _print(run, options)
        return int(run.status == "failed")


def _chat(options: Options) -> int:
    """Start a chat: one request a line on standard input."""
    chat, prompt = os.urandom(16).hex(), "> " * (sys.stdin.isatty() and not options.json)
    with _assistant() as assistant:
        while print(prompt, end="", flush=True) or (line := sys.stdin.readline()):
            _print(assistant.ask(chat, line, approve=options.yes), options)
            assistant.prepare(chat)
    return 0


def _undo(options: Options) -> int:
    """Take back the latest change, or make it again."""
    from desktop_app.chat.undo import step_back

    with open_data() as data:
        print(step_back(data.store, forward=options.forward))
    return 0


def _import(options: Options) -> int:
    """Import calendars, notes or fitness data from files, folders or zip archives."""
    from integrations.importers.batch import Options as Choices
    from integrations.importers.run import import_paths

    with open_data() as data:
        with _bar() as progress:
            report = import_paths(data, options.paths, Choices(options.unit, options.dates), progress)
        if report.commit or not report.problems:
            print(report.text)
        for problem in report.problems:
            print(problem, file=sys.stderr)
        if report.choice:
            print(
                f"Nothing was imported. Add --{report.choice.option} {' or '.join(report.choice.values)}.",
                file=sys.stderr,
            )
        if report.batch.taken["note"]:
            from models.host import Host

            data.note_search.embed = Host().embed
            data.note_search.catch_up(2)  # the window, or later searches, index the rest
    return int(bool(report.problems))


def _export(options: Options) -> int:
    """Write all data to a folder, as iCalendar, Markdown and CSV files."""
    from integrations.importers.export import export

    with open_data() as data:
        print(f"Exported {export(data, options.folder)} files to {options.folder}.")
    return 0


def _entry(name: str) -> "Entry":
    from models.catalogue import CATALOGUE

    if name not in CATALOGUE:
        raise UserError(f"There is no model called {name}. The models are: {', '.join(CATALOGUE)}.")
    return CATALOGUE[name]


def _models(_options: Options) -> int:
    """List, install and locate models."""
    from models.catalogue import CATALOGUE

    for entry in CATALOGUE.values():
        state = "installed" if entry.path.exists() else f"{entry.download_size / 1e6:,.0f} MB to download"
        print(f"{entry.name:<14}{entry.purpose} ({state})")
    return 0


def _install(options: Options) -> int:
    """Download a model and prepare it. `quick` brings `embedding` with it."""
    from models.catalogue import NEEDED, QUICK
    from models.install import install_all

    entries = NEEDED if (entry := _entry(options.name)) is QUICK else (entry,)
    print(f"Installing the {entry.name} model from {options.folder or 'huggingface.co'}…", file=sys.stderr)
    with _bar() as progress:
        install_all(entries, progress, options.folder)
    print(f"Installed: {entry.path}", file=sys.stderr)
    return 0


def _path(options: Options) -> int:
    """Print the file of an installed model."""
    print(_entry(options.name).installed_path())
    return 0
