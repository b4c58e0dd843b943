"""Reading and writing whole files, with one-line errors and no damage to an older file."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from querist.automata.errors import FormatError, LimitError, ModelError, UsageError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_FILE_BYTES = 1 << 30
MAX_TOML_BYTES = 1 << 20


def read_text(path: PathLike, max_bytes: int = MAX_FILE_BYTES) -> str:
    """The text of a UTF-8 file, without a byte-order mark and with ``\\n`` for each line end."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            if os.fstat(file.fileno()).st_size <= max_bytes:
                text = file.read(max_bytes + 1)  # A pipe has no size to check beforehand.
                if len(text) <= max_bytes:
                    return text
    except OSError as error:
        raise FormatError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise FormatError(f"cannot read {path}: it is not UTF-8 text; save it as UTF-8") from None
    raise LimitError(f"cannot read {path}: it is larger than the limit of {max_bytes:,} bytes")


def read_toml(path: PathLike) -> dict[str, Any]:
    import tomllib  # Most readers of files do not need it, and start sooner without.

    text = read_text(path, MAX_TOML_BYTES)
    with blaming(path):
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise FormatError(f"not valid TOML: {error}") from None


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Give `path` all of `content` or, on any failure, leave it as it was."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    check_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".querist-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise FormatError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def checked_suffix(path: PathLike, known: Sequence[str], what: str) -> str:
    """The suffix of `path`. Fails now if writing `what` there is bound to fail later."""
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        choices = " or ".join(filter(None, [", ".join(known[:-1]), known[-1]]))
        raise FormatError(f"cannot write {path}: the name of {what} must end in {choices}")
    check_writable(path)
    return suffix


def check_writable(path: PathLike) -> None:
    """Fail now if writing `path` is bound to fail later."""
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:  # A name that is too long, or a loop of links.
        raise FormatError(f"cannot write {path}: {error.strerror}") from None
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if not os.path.isdir(folder):
        raise FormatError(f"cannot write {path}: there is no folder {Path(path).parent}")
    if os.path.exists(target) and not os.path.isfile(target):
        raise FormatError(f"cannot write {path}: it is not a regular file")
    if not all(os.access(place, os.W_OK) for place in (folder, target) if os.path.exists(place)):
        raise FormatError(f"cannot write {path}: permission denied")


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Put the name of a file in front of errors about its content."""
    try:
        yield
    except (FormatError, ModelError, UsageError) as error:
        raise FormatError(f"{path}: {' '.join(str(error).splitlines())}") from None
    except LimitError as error:
        raise LimitError(f"{path}: {error}") from None
