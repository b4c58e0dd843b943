"""The ``querist`` command. Each module of `commands` adds its own with ``register(app)``."""

import importlib
import io
import pkgutil
import signal
import sys

import typer

from querist.automata.errors import QueristError
from querist.cli import commands


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )

    @app.callback()
    def querist() -> None:
        """Learn models of black-box systems by asking them questions."""

    for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name).register(app)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one line and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Symbols may be beyond the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    # A CI job that is cancelled should clean up and keep its model, as it does on Ctrl-C.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        build_app()(arguments, prog_name="querist")
    except QueristError as error:
        print("querist:", *str(error).splitlines(), file=sys.stderr)
        sys.exit(2)
    finally:
        signal.signal(signal.SIGTERM, before)
