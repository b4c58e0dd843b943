"""The folder ``.querist``, which keeps journals and models that were given no other place."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from querist.automata.errors import FormatError
from querist.naming import source_file
from querist.queries.journal.store import ended_in_diagnosis, replies_to_resume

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


def default_journal(name: str, model: Path | None) -> tuple[Path, bool]:
    """The journal of a run that writes `model`, and whether it was just copied from another's.

    Runs that write different files may be aimed at different systems, so each has its own. It
    begins as a copy of that of a run with no file, or of a run that ended in a diagnosis before
    the system was mended.
    """
    folder, stem = prepare_folder(), name.rpartition("-")[0]
    place = "" if model is None else os.path.realpath(model)
    suffix = f"-{hashlib.sha256(os.fsencode(place)).hexdigest()[:6]}" if place else ""
    journal, plain = folder / f"{name}{suffix}.sqlite", folder / f"{name}.sqlite"
    if journal.exists():
        return journal, False
    versions = sorted(folder.glob(f"{stem}-{'?' * 10}{suffix}.sqlite"), key=os.path.getmtime)
    diagnosed = [path for path in versions[-1:] if ended_in_diagnosis(path)]
    for earlier in [plain] if replies_to_resume(plain) else diagnosed:
        with suppress(OSError):  # Looking into it has merged its newest answers into the file.
            return shutil.copyfile(earlier, journal), True
        journal.unlink(missing_ok=True)  # A full disk leaves part of a copy.
    return journal, False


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
