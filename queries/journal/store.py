"""The journal's file: questions and their answers in SQLite, each committed as it arrives.

An entry may follow another, so a walk through a system is a chain of one-input questions and
costs one row a step. A question about a whole word follows nothing (`START`).

The file holds a series of runs on one system. Only the last is ever read, and nothing of the
earlier ones is deleted.
"""

import logging
import os
import random
import sqlite3
from collections.abc import Callable, Hashable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from querist.automata.errors import FormatError, LimitError
from querist.automata.formats.codec import (
    StandIn,
    decode_symbol,
    encode_symbol,
    json_text,
    parse_json,
)
from querist.automata.symbols import UNKNOWN, Symbol, identity, show
from querist.queries.errors import JournalError, StaleJournalError

APPLICATION_ID, VERSION = int.from_bytes(b"QRST"), 1
START = 0
SPOT_CHECKS = 8

_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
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
);
COMMIT;
"""

_log = logging.getLogger("querist")


class Entry(NamedTuple):
    number: int
    follows: int
    question: Symbol
    answer: Symbol
    """`UNKNOWN` if it was withdrawn, or is of a type that cannot be stored."""


class Journal:
    """Questions and answers are symbols; a word is a tuple or a string, and so a symbol too."""

    def __init__(self, path: str | os.PathLike[str], system: str, *, reuse: bool = False) -> None:
        """Resume the file's last run. If that one finished, begin another unless `reuse` is set.

        `system` is a fingerprint, and a file that was made with another is refused.
        """
        self.path = Path(path)
        self.noisy = False
        """Whether the system has been seen to give wrong answers."""
        self._entries: dict[tuple[int, Hashable], Entry] = {}
        self._texts: dict[Hashable, str | None] = {}
        self._steps: dict[Hashable, str] = {}
        try:
            self._db = sqlite3.connect(
                self.path.absolute(), timeout=0, isolation_level=None, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self._failure(error) from None
        try:
            self._prepare()
            self._begin(system, reuse)
        except BaseException:
            self.close()
            raise
        self.resumed = len(self._entries)
        """How many entries came from the file."""

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Entry]:
        """The entries, each after the one that it follows."""
        return iter(list(self._entries.values()))

    def lookup(self, question: Symbol, follows: int = START) -> Symbol:
        """The recorded answer, or `UNKNOWN`."""
        entry = self._entries.get((follows, identity(question)))
        return UNKNOWN if entry is None else entry.answer

    def record(
        self, question: Symbol, answer: Symbol, follows: int = START, *, replace: bool = True
    ) -> int:
        """Store an answer durably, and give the number by which later entries follow it."""
        key = follows, identity(question)
        old = self._entries.get(key)
        if old is None:
            # A system that answers by steps is asked the same few questions again and again.
            asked = self._steps.get(key[1]) or _encode(question)
            if follows != START:
                self._steps[key[1]] = asked
            number = self._execute(
                "INSERT INTO answers VALUES (NULL, ?, ?, ?, ?)",
                (self._run, follows, asked, self._text(answer)),
            ).lastrowid
        elif (replace or old.answer is UNKNOWN) and identity(old.answer) != identity(answer):
            number = old.number
            self._execute(
                "UPDATE answers SET answer = ? WHERE id = ?", (self._text(answer), number)
            )
        else:
            return old.number
        entry = self._entries[key] = Entry(number or START, follows, question, answer)
        return entry.number

    @contextmanager
    def together(self) -> Iterator[None]:
        """Commit several records at once, at the end and whatever ends it."""
        self._execute("BEGIN")
        try:
            yield
        finally:
            if self._db.in_transaction:
                self._execute("COMMIT")

    def forget(self, question: Symbol, follows: int = START) -> None:
        self.record(question, UNKNOWN, follows)

    def spot_check(self, ask: Callable[[Symbol], Symbol], count: int = SPOT_CHECKS) -> None:
        """Put a few whole questions to the live system again. `ask` counts what it spends."""
        entries = [e for e in self if e.follows == START and e.answer is not UNKNOWN]
        for entry in random.Random(len(entries)).sample(entries, min(count, len(entries))):
            answer = ask(entry.question)
            if identity(answer) != identity(entry.answer):
                raise self.stale(show(entry.question), entry.answer, answer)

    def stale(self, question: str, recorded: Symbol, live: Symbol) -> StaleJournalError:
        return StaleJournalError(
            f"the system has changed since the journal {self.path} was written: {question:.200} "
            f"gave {show(recorded):.80} and now gives {show(live):.80}; "
            "delete the journal or name another"
        )

    def note_noise(self) -> None:
        self.noisy = True
        self._execute("UPDATE runs SET noisy = 1 WHERE id = ?", (self._run,))

    def finish(self) -> None:
        """End the run, so that the next one starts from nothing unless it asks otherwise."""
        self._execute("UPDATE runs SET finished = 1 WHERE id = ?", (self._run,))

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
        if tables and version != VERSION:
            raise JournalError(
                f"{self.path} has format version {version}; this release reads {VERSION}"
            )
        # A commit is then one small write, which outlives the process without waiting for the disk.
        for setting in ("page_size = 1024", "journal_mode = WAL", "synchronous = NORMAL"):
            self._execute(f"PRAGMA {setting}")
        if not tables:
            for statement in _SCHEMA.split(";"):
                self._execute(statement)

    def _begin(self, system: str, reuse: bool) -> None:
        last = self._execute(
            "SELECT id, system, finished, noisy FROM runs ORDER BY id DESC"
        ).fetchone()
        if last is not None and last[1] != system:
            raise JournalError(
                f"the journal {self.path} was made for another system ({last[1]!s:.100}, "
                f"not {system:.100}); delete it or name another"
            )
        if last is None or (last[2] and not reuse):
            self._run = self._execute("INSERT INTO runs (system) VALUES (?)", (system,)).lastrowid
            return
        self._run, self.noisy = last[0], bool(last[3])
        self._execute("UPDATE runs SET finished = 0 WHERE id = ?", (self._run,))
        query = "SELECT id, follows, question, answer FROM answers WHERE run = ? ORDER BY id"
        values: dict[str | None, Symbol] = {None: UNKNOWN}
        try:
            for number, follows, asked, answered in self._execute(query, (self._run,)):
                for text in (asked, answered):
                    if text not in values:
                        values[text] = decode_symbol(parse_json(text))
                answer = values[answered] if _is_genuine(values[answered]) else UNKNOWN
                entry = Entry(number, follows, values[asked], answer)
                self._entries[follows, identity(entry.question)] = entry
        except (sqlite3.Error, FormatError, LimitError) as error:
            raise self._failure(error) from None

    def _text(self, answer: Symbol) -> str | None:
        key = identity(answer)
        if key not in self._texts:
            try:
                self._texts[key] = None if answer is UNKNOWN else _encode(answer)
            except (FormatError, LimitError) as error:
                if not any(t is None and k != identity(UNKNOWN) for k, t in self._texts.items()):
                    _log.warning("a resumed run will ask for some answers again: %s", error)
                self._texts[key] = None
        return self._texts[key]

    def _execute(self, statement: str, values: tuple[Any, ...] = ()) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.Error as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> JournalError:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        cause = "another run is using it" if busy else error
        return JournalError(f"cannot use the journal {self.path}: {cause}")


def _encode(value: Symbol) -> str:
    """A lone surrogate, which SQLite refuses, becomes its JSON escape."""
    return json_text(encode_symbol(value)).encode(errors="backslashreplace").decode()


def _is_genuine(value: Symbol) -> bool:
    """A stand-in for a value of a class that is not imported would never equal a live answer."""
    if isinstance(value, StandIn):
        return False
    return not isinstance(value, tuple | frozenset) or all(map(_is_genuine, value))


def answers_to_resume(journal: Path | None, *, even_if_finished: bool = False) -> int:
    """How many answers a run would take from `journal`. Some learners record none."""
    if journal is None or not journal.is_file():
        return 0
    query = """SELECT count(answer) FROM answers WHERE run = (
        SELECT id FROM runs WHERE id = (SELECT max(id) FROM runs) AND (? OR NOT finished))"""
    try:
        with closing(sqlite3.connect(journal.absolute(), timeout=0)) as database:
            return int(database.execute(query, [even_if_finished]).fetchone()[0])
    except sqlite3.Error:  # Opening it for the run will say what is wrong with it.
        return 0
