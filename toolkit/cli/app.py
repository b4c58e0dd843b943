"""Choosing and running a command: the `command` of its module in `commands`."""

import importlib
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import typer

from querist.automata.errors import QueristError
from querist.cli.messages import complain

COMMANDS = {
    "init": "Describe a web application, from OpenAPI or a recording.",
    "try": "Send a few inputs, and suggest what a description lacks.",
    "learn": "Learn a model of a system by asking it questions.",
    "infer": "Infer a model from a file of words or a log.",
    "render": "Draw a model, or convert it to another format.",
    "generate": "Write words that a model accepts, or nearly accepts.",
    "diff": "List the shortest differences between two models.",
    "check": "Test a live system against a model, and check properties.",
    "cover": "Find arguments for every outcome of a function or a program.",
    "bench": "Compare learners and testers on known models.",
    "zulu": "Compete at learning on a budget of queries.",
}
"""Listed here so that only the module of the command that runs is imported."""


def run(arguments: list[str]) -> int:
    """Gives the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Symbols may be beyond the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _ending_as_on_ctrl_c(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain(message)
            status = _build_app(arguments)(arguments, prog_name="querist", standalone_mode=False)
            sys.stdout.flush()
            return status or 0
    except QueristError as error:
        complain(error)
    except typer.TyperException as error:
        complain(error.format_message())
    except MemoryError:
        complain("out of memory")
        return 4
    except OSError as error:  # Such as a full disk, or a closed pipe, behind standard output.
        complain(f"cannot write {error.filename or 'the output'}: {error.strerror or error}")
        with suppress(OSError, ValueError):  # Or Python would try again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 2


def _build_app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def querist(
        _: bool = typer.Option(
            False, "--version", callback=_show_version, help="Show the version and exit."
        ),
    ) -> None:
        """Learn models of black-box systems by asking them questions."""

    chosen = next((word for word in arguments if not word.startswith("-")), None)
    for name, summary in COMMANDS.items():
        if name != chosen:
            app.command(name, short_help=summary)(lambda: None)
            continue
        command = importlib.import_module(f"querist.cli.commands.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("querist", version("querist"))
        raise typer.Exit


@contextmanager
def _ending_as_on_ctrl_c() -> Iterator[None]:
    """A cancelled CI job or a closed terminal should clean up and keep its model too."""
    numbers = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]
    fatal = [each for each in numbers if signal.getsignal(each) == signal.SIG_DFL]  # Not in nohup.
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
