"""A limit on the rate of messages, shared by the threads and processes of one machine."""

import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path


class RateLimit:
    """Limits with one `identity` take turns. The time of the next turn is kept in a small file."""

    def __init__(self, per_second: float, identity: str) -> None:
        self._interval = 1 / per_second
        self._path = Path(tempfile.gettempdir(), f"querist-rate-{identity}")
        self._next = 0.0

    def wait(self) -> None:
        """Return when the next message may be sent."""
        with closing(sqlite3.connect(self._path, timeout=60, isolation_level=None)) as shared:
            shared.executescript(
                "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE;"
                "CREATE TABLE IF NOT EXISTS turn (next REAL)"
            )
            (booked,) = shared.execute("SELECT max(next) FROM turn").fetchone()
            turn = max(time.monotonic(), booked or 0, self._next)
            self._next = turn + self._interval
            shared.execute("REPLACE INTO turn (rowid, next) VALUES (1, ?)", [self._next])
            shared.execute("COMMIT")
        time.sleep(max(0, turn - time.monotonic()))

    def close(self) -> None:
        """Remove the file, unless another worker has booked a turn since this one's last."""
        if self._next and self._path.exists():
            with suppress(sqlite3.Error, OSError):
                with closing(sqlite3.connect(self._path)) as shared:
                    (booked,) = shared.execute("SELECT next FROM turn").fetchone()
                if booked == self._next:
                    self._path.unlink()
