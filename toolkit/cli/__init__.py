"""The ``querist`` command. This imports nothing, so that Ctrl-C is handled from the start."""

import sys


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends in one line and exit status 2."""
    try:
        from querist.cli.app import run

        status = run((sys.argv[1:] if arguments is None else arguments) or ["--help"])
    except KeyboardInterrupt:
        print("querist: interrupted", file=sys.stderr)
        status = 130
    sys.exit(status)
