"""The folder ``.querist``, which keeps journals and models that were given no other place."""

import hashlib
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from querist.automata.errors import FormatError
from querist.naming import source_file

FOLDER = Path(".querist")


def run_name(system: str, *identity: object) -> str:
    """A name that changes with whatever could change the answers, the system's own code included.

    A changed system thus gets a new journal, and the old one stays for `--journal` to name.
    """
    digest = hashlib.sha256(repr(identity).encode())
    file = source_file(system)
    if file is not None and file.suffix.lower() != ".toml":  # That has a fingerprint of its own.
        with suppress(OSError):
            digest.update(
                f"{file.resolve()} {system.rpartition(':')[2]}".encode() + file.read_bytes()
            )
    else:
        digest.update(b"" if file else system.encode())
    stem = re.sub(
        r"[^\w-]+", "-", file.stem if ":" not in system and file else system.rpartition(":")[2]
    )
    return f"{stem[:40]}-{digest.hexdigest()[:10]}"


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


def prepare_folder() -> Path:
    """Answers may be confidential, so the folder is private and stays out of version control."""
    try:
        if not FOLDER.is_dir():
            FOLDER.mkdir(mode=0o700, exist_ok=True)
            (FOLDER / ".gitignore").write_text("*\n")
    except OSError as error:
        raise FormatError(
            f"cannot make the folder {FOLDER}: {error.strerror}; "
            "run elsewhere, or give --journal PATH or --no-journal, and -o MODEL.json"
        ) from None
    return FOLDER
