"""The journal's file: questions and their answers in SQLite, each committed as it arrives.

It is a log: a question that was asked twice has two entries. An entry may follow another, as one
stretch of a walk goes on from the one before.

The file holds a series of runs on one system. Only the last is ever read, and nothing of the
earlier ones is deleted.
"""

import os
import sqlite3
from collections.abc import Hashable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from querist.automata.errors import FormatError, LimitError
from querist.automata.formats.codec import decode_symbol, encode_symbol, json_text, parse_json
from querist.automata.symbols import UNKNOWN, Symbol, identity
from querist.queries.errors import JournalError

APPLICATION_ID, VERSION = int.from_bytes(b"QRST"), 2
START = 0
_BUSY = "another run is using it"

_UPGRADES = (
    f"""
    PRAGMA application_id = {APPLICATION_ID};
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        system TEXT NOT NULL,
        finished INTEGER NOT NULL DEFAULT 0,
        noisy INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE answers (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL REFERENCES runs,
        follows INTEGER NOT NULL,
        question TEXT NOT NULL,
        answer TEXT
    )""",
    """
    ALTER TABLE runs RENAME COLUMN noisy TO doubted;
    ALTER TABLE runs ADD COLUMN first INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD COLUMN cost TEXT;
    ALTER TABLE runs ADD COLUMN model TEXT;
    UPDATE answers SET answer = '[' || answer || ']'
        WHERE run IN (SELECT id FROM runs WHERE system LIKE '%, by steps')""",
)
"""From each format version to the next. An empty file has version 0."""


class Entry(NamedTuple):
    number: int
    follows: int
    question: Symbol
    answer: Symbol


class Run(NamedTuple):
    """A row of the table of runs."""

    id: int
    system: str
    finished: bool
    doubted: bool
    """The system contradicted itself past repair, so some of the answers may not hold."""
    first: int
    """Entries before this one have been replaced."""
    cost: str | None
    model: str | None


class Journal:
    """Questions and answers are symbols; a word is a tuple or a string, and so a symbol too."""

    def __init__(self, path: str | os.PathLike[str], system: str, *, reuse: bool = False) -> None:
        """Resume the file's last run. If that one finished, begin another unless `reuse` is set.

        `system` is a fingerprint. A file that was made with another is refused, unless its run
        ended in a diagnosis: mending the cause may well change the fingerprint.
        """
        self.path, new = Path(path), not os.path.lexists(path)
        try:
            self._db = sqlite3.connect(
                self.path.absolute(), timeout=0, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self._failure(error) from None
        try:
            self._prepare()
            self.run = self._choose_run(system, reuse)
            """As it was when the file was opened."""
            self._inherited = self.newest()
            self.update(system=system, finished=False)
        except BaseException as error:
            self.close()
            if new and _BUSY not in str(error):  # The disk is full, for one.
                self.path.unlink(missing_ok=True)
            raise

    def entries(self, after: int = 0) -> Iterator[Entry]:
        """The run's entries that have an answer, in order."""
        query = """SELECT id, follows, question, answer FROM answers
            WHERE run = ? AND id > ? AND id >= (SELECT first FROM runs WHERE id = run)
            AND answer IS NOT NULL ORDER BY id"""
        try:
            for number, follows, *texts in self._execute(query, (self.run.id, after)).fetchall():
                question, answer = (decode_symbol(parse_json(text)) for text in texts)
                yield Entry(number, follows, question, answer)
        except (sqlite3.Error, FormatError, LimitError) as error:
            raise self._failure(error) from None

    def append(self, question: str, answer: str, follows: int = START) -> int:
        """Store the JSON of a question and its answer durably, and give the entry's number."""
        insert = "INSERT INTO answers VALUES (NULL, ?, ?, ?, ?)"
        return self._execute(insert, (self.run.id, follows, question, answer)).lastrowid or 0

    def withdraw(self, number: int) -> None:
        self._execute("UPDATE answers SET answer = NULL WHERE id = ?", (number,))

    def newest(self) -> int:
        return int(self._execute("SELECT coalesce(max(id), 0) FROM answers").fetchone()[0])

    # One answer for each question

    def lookup(self, question: Symbol) -> Symbol:
        """The answer that was recorded last, or `UNKNOWN`."""
        return self._latest.get(identity(question), UNKNOWN)

    def record(self, question: Symbol, answer: Symbol) -> None:
        self._latest[identity(question)] = answer
        self.append(as_json(question), as_json(answer))

    @cached_property
    def _latest(self) -> dict[Hashable, Symbol]:
        return {identity(entry.question): entry.answer for entry in self.entries()}

    # The run

    def update(self, **columns: object) -> None:
        """Set fields of the `Run`."""
        assignments = ", ".join(f"{name} = ?" for name in columns)
        values = *columns.values(), self.run.id
        self._execute(f"UPDATE runs SET {assignments} WHERE id = ?", values)

    def finish(self) -> None:
        """End the run, so that the next one starts from nothing unless it asks otherwise."""
        self.update(finished=True, doubted=False)

    def restore(self) -> None:
        """Put the run back as it was when the file was opened."""
        with self.together():
            self._execute("DELETE FROM answers WHERE id > ?", (self._inherited,))
            self.update(**self.run._asdict())

    @contextmanager
    def together(self) -> Iterator[None]:
        """Commit several changes at once, or none."""
        self._execute("BEGIN")
        try:
            yield
            self._execute("COMMIT")
        finally:
            if self._db.in_transaction:
                self._execute("ROLLBACK")

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _prepare(self) -> None:
        """Take the file for this run alone. Somebody else's database is not written to."""
        self._execute("PRAGMA locking_mode = EXCLUSIVE")
        [(owner,)] = self._execute("PRAGMA application_id")
        [(version,)] = self._execute("PRAGMA user_version")
        [(tables,)] = self._execute("SELECT count(*) FROM sqlite_master")
        if owner != APPLICATION_ID and (owner or tables):
            raise JournalError(f"{self.path} is a database, but not a querist journal")
        if tables and not 1 <= version <= VERSION:
            raise JournalError(
                f"{self.path} has format version {version}; this release reads 1 to {VERSION}"
            )
        # A commit is then one small write, which outlives the process without waiting for the disk.
        for setting in ("page_size = 1024", "journal_mode = WAL", "synchronous = NORMAL"):
            self._execute(f"PRAGMA {setting}")
        with self.together():
            for upgrade in _UPGRADES[version if tables else 0 :]:
                for statement in upgrade.split(";"):
                    self._execute(statement)
            self._execute(f"PRAGMA user_version = {VERSION}")

    def _choose_run(self, system: str, reuse: bool) -> Run:
        query = f"SELECT {', '.join(Run._fields)} FROM runs ORDER BY id DESC LIMIT 1"
        last = next((Run(*row) for row in self._execute(query).fetchall()), None)
        mended = last and last.doubted and last.system.endswith(system.rpartition(",")[2])
        if last is not None and last.system != system and not mended:
            raise JournalError(
                f"the journal {self.path} was made for another system ({last.system!s:.100}, "
                f"not {system:.100}); delete it or name another"
            )
        if last is not None and (reuse or not last.finished):
            return last
        self._execute("INSERT INTO runs (system) VALUES (?)", (system,))
        return Run(*self._execute(query).fetchall()[0])

    def _execute(self, statement: str, values: tuple[Any, ...] = ()) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> JournalError:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        cause = _BUSY if busy else error
        return JournalError(f"cannot use the journal {self.path}: {cause}")


def as_json(value: Symbol) -> str:
    """A lone surrogate, which SQLite refuses, becomes its JSON escape."""
    return json_text(encode_symbol(value)).encode(errors="backslashreplace").decode()


def replies_to_resume(journal: Path | None) -> int:
    """How many replies the unfinished run in `journal` has recorded."""
    return _peek(
        journal,
        """SELECT count(answer) FROM answers, runs WHERE run = runs.id
        AND NOT finished AND run = (SELECT max(id) FROM runs)""",
    )


def ended_in_diagnosis(journal: Path) -> bool:
    return bool(_peek(journal, "SELECT doubted AND NOT finished FROM runs ORDER BY id DESC"))


def _peek(journal: Path | None, query: str) -> int:
    if journal is None or not journal.is_file():
        return 0
    try:
        with closing(sqlite3.connect(journal.absolute(), timeout=0)) as database:
            return int((database.execute(query).fetchone() or [0])[0])
    except sqlite3.Error:  # Opening it for a run will say what is wrong with it.
        return 0
