"""Finds and signals all that a child process has started.

As a script, it reads the ids of children, each once when it starts and once when it has been
stopped, and at the end of its input kills those that are left. It runs without site packages.
"""

import os
import subprocess
import sys
from contextlib import suppress


def family(*leaders: int) -> list[int]:
    """The live processes in the sessions of `leaders`, and in the sessions that those have begun.

    A process group would not do: GNU ``timeout`` and shells with job control begin new ones.
    """
    members: dict[int, list[int]] = {}
    for pid in _processes():
        with suppress(OSError):
            members.setdefault(os.getsid(pid), []).append(pid)
    found = [pid for each in leaders for pid in members.pop(each, ()) if _parent(pid) is not None]
    if found:
        parents = {session: _parent(session) for session in members if session in members[session]}
        for pid in found:
            found += [each for s in parents if parents[s] == pid for each in members[s]]
    return found


def send_signal(pids: list[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def _processes() -> list[int]:
    names = os.listdir("/proc") if sys.platform == "linux" else _ps("-A", "-o", "pid=")
    return [int(name) for name in names if name.isdigit()]


def _parent(pid: int) -> int | None:
    """None if the process has ended."""
    try:
        if sys.platform == "linux":
            with open(f"/proc/{pid}/stat", errors="replace") as file:
                state, parent = file.read().rpartition(")")[2].split()[:2]
        else:
            state, parent = _ps("-o", "state=", "-o", "ppid=", "-p", str(pid))
    except (OSError, ValueError):
        return None
    return None if state.startswith("Z") else int(parent)


def _ps(*options: str) -> list[str]:
    return subprocess.run(["ps", *options], capture_output=True, text=True).stdout.split()


if __name__ == "__main__":
    children: set[int] = set()
    for line in sys.stdin:
        children ^= {int(line)}
    send_signal(family(*children) + [-each for each in children], 9)
