"""Running Graphviz's layout, from the copy inside pygraphviz.

It runs in a child process. The time it takes is hard to foresee, a call into C cannot be
interrupted, and Graphviz writes its warnings straight to standard error.
"""

import subprocess
import sys

from querist.automata.errors import FormatError, LimitError

MAX_SECONDS = 30

_PROGRAM = """
import sys
format, sys.path[:] = sys.argv[1], sys.argv[2:]
import pygraphviz
graph = pygraphviz.AGraph()
graph.read(open(0, "rb"))
sys.stdout.buffer.write(graph.draw(format=format, prog="dot"))
"""


def lay_out(source: str, format: str) -> bytes:
    """The picture of DOT text that we wrote. Other DOT could make Graphviz open files."""
    command = [sys.executable, "-S", "-c", _PROGRAM, format, *sys.path]
    try:
        done = subprocess.run(
            command, input=source.encode(), capture_output=True, timeout=MAX_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise LimitError(
            f"too large to draw: the layout took more than {MAX_SECONDS} seconds; "
            "save it as .json or .dot instead"
        ) from None
    if done.returncode or not done.stdout:
        *_, cause = ["it crashed", *done.stderr.decode(errors="replace").strip().splitlines()]
        raise FormatError(f"Graphviz could not draw the model: {cause}")
    return done.stdout
