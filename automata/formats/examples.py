"""Examples of text, from a file with one on each line or a folder with one in each file."""

from pathlib import Path

from querist.automata.errors import FormatError, LimitError
from querist.automata.formats.files import PathLike, read_text

MAX_EXAMPLES, MAX_LENGTH = 10_000, 10_000


def read_examples(path: PathLike) -> list[str]:
    """Blank lines and hidden files are skipped. A file in a folder is taken whole."""
    if Path(path).is_dir():
        files = sorted(p for p in Path(path).iterdir() if p.is_file() and p.name[0] != ".")
        found = [read_text(file, 4 * MAX_LENGTH) for file in files[: MAX_EXAMPLES + 1]]
    else:
        found = [line for line in read_text(path).split("\n") if line.strip()]
    if not found:
        raise FormatError(f"{path} holds no examples")
    if len(found) > MAX_EXAMPLES or max(map(len, found)) > MAX_LENGTH:
        limit = f"{MAX_EXAMPLES:,} examples of {MAX_LENGTH:,} characters"
        raise LimitError(f"{path} is past the limit of {limit}; a few short ones serve best")
    return list(dict.fromkeys(found))
