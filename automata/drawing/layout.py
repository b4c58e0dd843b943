"""Running Graphviz's layout, from the copy inside pygraphviz.

It runs in a child process. The time it takes is hard to foresee, a call into C cannot be
interrupted, and Graphviz writes its warnings straight to standard error.
"""

import marshal
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from querist.automata.drawing.limits import too_large
from querist.automata.errors import FormatError

MAX_SECONDS = 30

_PROGRAM = """
import marshal, sys
format, sys.path[:] = sys.argv[1], sys.argv[2:]
import pygraphviz
pictures = []
for source in marshal.load(sys.stdin.buffer):
    graph = pygraphviz.AGraph(string=source)
    if format == "png":  # Sharp, but at most 10,000 pixels on a side.
        graph.graph_attr.update(dpi=125, size="80,80")
    pictures.append(graph.draw(format=format, prog="dot"))
marshal.dump(pictures, sys.stdout.buffer)
"""


def lay_out(sources: Sequence[str], format: str) -> list[bytes]:
    """The pictures of DOT texts that we wrote. Other DOT could make Graphviz open files."""
    command = [sys.executable, "-S", "-c", _PROGRAM, format, *sys.path]
    try:
        done = subprocess.run(
            command,
            input=marshal.dumps(list(sources)),
            capture_output=True,
            env=_environment(),
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise too_large(f"the layout took more than {MAX_SECONDS} seconds") from None
    if done.returncode or not done.stdout:
        *_, cause = ["it crashed", *done.stderr.decode(errors="replace").strip().splitlines()]
        raise FormatError(f"Graphviz could not draw the model: {cause}")
    pictures: list[bytes] = marshal.loads(done.stdout)
    return list(map(_tidied, pictures)) if format == "svg" else pictures


def _tidied(svg: bytes) -> bytes:
    """Without Graphviz's names for things, which browsers would show as tooltips."""
    bare = re.sub(rb"<title>[^<]*</title>\n|<!--[^<]*-->\n", b"", svg)
    return bare.replace(b"&#45;", b"-")  # So that a search finds ids and symbols.


def _environment() -> dict[str, str] | None:
    """A bare Linux container has no fonts, so it borrows matplotlib's."""
    if sys.platform != "linux" or os.path.isdir("/etc/fonts"):
        return None
    spec = find_spec("matplotlib")
    folder = os.path.dirname(spec.origin or "") if spec else ""
    return {**os.environ, "XDG_DATA_HOME": os.path.join(folder, "mpl-data")}
