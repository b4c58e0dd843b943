"""Timing work in a process of its own, so that no run inherits another's memory or imports."""

import io
import multiprocessing
import os
import resource
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from typing import Any, NamedTuple

Work = Callable[[], Any]

_PATIENCE = 2.0  # Seconds.
_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # In units of ru_maxrss.


class Timing(NamedTuple):
    seconds: float
    """Processor time."""
    megabytes: float
    """The peak of the whole process."""
    states: int | None = None
    """The size of the model that the work gave, if it gave one."""
    finished: bool = True


class _Late(BaseException):
    pass


def level_the_field() -> None:
    """Neither NumPy's idle threads nor compiling the source is anyone's work."""
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    """Call a function in a new interpreter."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(prepare: Callable[[], Work], limit: float = 0) -> Timing:
    """Time the work that `prepare` sets up, and give up after `limit` seconds if that is set."""
    return apart(_run, prepare, limit)


def best(run: Callable[[], Timing]) -> Timing:
    """The quickest of three runs, or the only one if it is slow."""
    first = run()
    others = [run(), run()] if first.seconds < _PATIENCE else []
    return min([first, *others], key=lambda timing: timing.seconds)


def _run(prepare: Callable[[], Work], limit: float) -> Timing:
    def look(*_: object) -> None:
        if _spent() - start >= limit:
            raise _Late

    warnings.simplefilter("ignore")
    with redirect_stdout(io.StringIO()):  # AALpy prints.
        work = prepare()
        start = _spent()
        # A timer on processor time would make that clock coarse.
        signal.signal(signal.SIGALRM, look)
        signal.setitimer(signal.ITIMER_REAL, bool(limit), 1)
        try:
            model = work()
        except _Late:
            return Timing(limit, _peak(), finished=False)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        seconds = _spent() - start
    return Timing(seconds, _peak(), _size(model))


def _size(model: Any) -> int | None:
    from querist.automata.model import Model

    return len(model) if isinstance(model, Model) else getattr(model, "size", None)


def _spent() -> float:
    """Child processes count too: pictures are laid out in one."""
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _MEGABYTE


def command(arguments: str) -> Timing:
    """Time Python with these arguments, from its start to its end."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [sys.executable, *shlex.split(arguments)], stdout=log, stderr=log
        )
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
        log.seek(0)
        output = log.read()
        if process.returncode not in (0, 1) or "Traceback" in output:
            sys.exit(f"python {arguments} ended with status {process.returncode}:\n{output}")
    return Timing(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _MEGABYTE)
