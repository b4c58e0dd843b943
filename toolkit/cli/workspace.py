"""The folder ``.querist``, which keeps journals and models that were given no other place."""

import hashlib
import re
from contextlib import suppress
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
