"""A competition's players, tasks and counts, in SQLite.

Each request is one transaction, which is on disk before its reply exists. So neither concurrent
requests, nor a second server on the same file, nor a restart can overspend a budget. Targets and
test words are stored whole: nothing depends on a seed or on this release's generator.
"""

import json
import os
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from querist.automata.errors import FormatError, UsageError
from querist.automata.formats.files import PathLike, check_writable
from querist.automata.machines import DFA
from querist.zulu.referee import Referee, Refusal
from querist.zulu.tasks import Setting, Task

APPLICATION_ID, VERSION = int.from_bytes(b"ZULU"), 1

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE entries (
    key TEXT PRIMARY KEY,
    player TEXT NOT NULL,
    task TEXT NOT NULL,
    budget INTEGER NOT NULL,
    spent INTEGER NOT NULL DEFAULT 0 CHECK (spent <= budget),
    locked INTEGER NOT NULL DEFAULT 0,
    score REAL,
    UNIQUE (player, task)
);
CREATE TABLE secrets (
    key TEXT PRIMARY KEY REFERENCES entries,
    target TEXT NOT NULL,
    tests TEXT NOT NULL
)
"""


class UnknownKey(Refusal):
    """No task has that key."""


class Entry(NamedTuple):
    """One player's attempt at one task."""

    player: str
    task: str
    key: str
    budget: int
    spent: int
    score: float | None


class Competition:
    def __init__(self, path: PathLike) -> None:
        """Open the file, or create it so that only its owner can read the targets."""
        self.path = Path(path)
        check_writable(path)
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        self._lock = threading.Lock()
        self._tasks: dict[str, Task] = {}
        with self._our_errors():
            self._db = sqlite3.connect(
                self.path.absolute(), timeout=30, isolation_level=None, check_same_thread=False
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def enrol(self, player: str, settings: Iterable[Setting]) -> list[Entry]:
        """Give the player a key for each setting. Keys that were given before stay as they are.

        Each key has a target of its own, so players gain nothing by pooling their answers.
        """
        if not (player.strip() and player.isprintable() and len(player) <= 80):
            raise UsageError(f"a player's name is 1 to 80 printable characters, not {player!r:.90}")
        held = {entry.task for entry in self.entries() if entry.player == player}
        for setting in settings:
            if setting.name not in held:
                self._add(player, setting.name, setting.task(secrets.randbits(128)))
                held.add(setting.name)
        return [entry for entry in self.entries() if entry.player == player]

    def settings(self) -> list[Setting]:
        """The sizes of the tasks that have been given out, in order."""
        with self._transaction() as db:
            query = "SELECT task, key, min(budget), max(budget) FROM entries GROUP BY task"
            settings = []
            for name, key, least, most in db.execute(f"{query} ORDER BY min(rowid)").fetchall():
                target = self._task(key).target
                derived = least < most or name == f"{len(target.alphabet)}x{len(target)}"
                settings.append(
                    Setting(name, len(target.alphabet), len(target), None if derived else least)
                )
        return settings

    def entries(self) -> list[Entry]:
        with self._transaction() as db:
            rows = db.execute(f"SELECT {', '.join(Entry._fields)} FROM entries ORDER BY rowid")
            return [Entry(*row) for row in rows]

    def reply(self, key: str, parameter: str, value: str) -> str:
        with self._transaction() as db:
            query = "SELECT spent, locked, score FROM entries WHERE key = ?"
            row = db.execute(query, (key,)).fetchone()
            if row is None:
                raise UnknownKey("no task has this key")
            referee = Referee(self._task(key), *row)
            text = referee.reply(parameter, value)
            state = (referee.spent, referee.locked, referee.score)
            if state != row:
                update = "UPDATE entries SET spent = ?, locked = ?, score = ? WHERE key = ?"
                db.execute(update, (*state, key))
        return text

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _add(self, player: str, name: str, task: Task) -> None:
        dfa = task.target
        accepting = list(filter(dfa.is_accepting, range(len(dfa))))
        target = json.dumps([task.alphabet, dfa.transitions, accepting, dfa.initial])
        with self._transaction() as db:
            key = _random_key()
            while db.execute("SELECT 1 FROM entries WHERE key = ?", (key,)).fetchone():
                key = _random_key()
            db.execute(
                "INSERT INTO entries (key, player, task, budget) VALUES (?, ?, ?, ?)",
                (key, player, name, task.budget),
            )
            db.execute("INSERT INTO secrets VALUES (?, ?, ?)", (key, target, ",".join(task.tests)))

    def _task(self, key: str) -> Task:
        if key not in self._tasks:
            query = "SELECT target, budget, tests FROM secrets NATURAL JOIN entries WHERE key = ?"
            [(target, budget, tests)] = self._db.execute(query, (key,))
            self._tasks[key] = Task(DFA(*json.loads(target)), budget, tuple(tests.split(",")))
        return self._tasks[key]

    def _prepare(self) -> None:
        with self._transaction() as db:
            [(owner,)] = db.execute("PRAGMA application_id")
            [(version,)] = db.execute("PRAGMA user_version")
            [(tables,)] = db.execute("SELECT count(*) FROM sqlite_master")
            if owner != APPLICATION_ID and (owner or tables):
                raise FormatError(f"{self.path} is a database, but not a Zulu competition")
            if tables and version != VERSION:
                raise FormatError(
                    f"{self.path} has format version {version}; this release reads {VERSION}"
                )
            for statement in [] if tables else _SCHEMA.split(";"):
                db.execute(statement)
        with self._our_errors():
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.execute("PRAGMA synchronous = FULL")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._our_errors(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    @contextmanager
    def _our_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise FormatError(f"cannot use {self.path} for a competition: {error}") from None


def _random_key() -> str:
    """Eight digits, of which the first is not 0: old clients keep their key in an integer."""
    return str(10**7 + secrets.randbelow(9 * 10**7))
