"""Running the command line inside a test."""

import contextlib
import io
from typing import NamedTuple

from querist.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def querist_command(*arguments):
    out, err, status = io.StringIO(), io.StringIO(), 0
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as exit_:
            status = exit_.code or 0
    return Outcome(status, out.getvalue(), err.getvalue())
