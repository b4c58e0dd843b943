"""The client of a competition server. It gives the same `Face` as a local task."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import httpx

from querist.automata.errors import UsageError
from querist.automata.formats.files import PathLike
from querist.queries.errors import SystemFault
from querist.queries.journal.store import Journal
from querist.zulu.referee import Face, Refusal

_TIMEOUT = 60


@contextmanager
def connect(url: str, key: str | int, *, journal: PathLike | None = None) -> Iterator[Face]:
    """The task that `key` opens. `url` is the server's, with or without ``oracle.php``.

    The server refunds nothing, so no request is ever sent again unasked. With a `journal`, answers
    outlive this process, and a word that is in it is not paid for twice.
    """
    key = check_key(key)
    if not url.lower().startswith(("http://", "https://")):
        raise UsageError(f"the server's address begins with http:// or https://, unlike {url!r}")
    address = url if url.endswith(".php") else url.rstrip("/") + "/oracle.php"
    record: Journal | None = None

    def send(parameter: str, value: str) -> str:
        stored = record.lookup(value) if record is not None and parameter == "word" else None
        if isinstance(stored, str):
            return stored
        text = _get(client, address, {"problem": key, parameter: value})
        if record is not None and parameter == "word" and text.strip() in ("Yes", "No"):
            record.record(value, text)
        return text

    with httpx.Client(timeout=_TIMEOUT) as client, ExitStack() as stack:
        face = Face(send)  # A wrong address or key fails here, and leaves no file behind.
        if journal is not None:
            record = stack.enter_context(Journal(journal, f"Zulu task {key}", reuse=True))
        yield face


def check_key(key: str | int) -> str:
    if not re.fullmatch(r"[0-9]{8}", str(key).strip()):
        raise UsageError(f"a key is 8 digits, not {key!r:.40}")
    return str(key).strip()


def _get(client: httpx.Client, address: str, parameters: dict[str, str]) -> str:
    try:
        response = client.get(address, params=parameters)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise SystemFault(f"no reply from {address}: {error or type(error).__name__}") from None
    text = response.text.removesuffix("\n")
    if text.startswith("Error: "):
        raise Refusal(f"the server refused: {text.removeprefix('Error: '):.300}")
    if response.status_code != 200:
        raise SystemFault(f"{address} answered {response.status_code} {response.reason_phrase}")
    return text
