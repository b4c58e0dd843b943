"""``querist init``"""

import os
import shlex
import tomllib
from pathlib import Path
from typing import Annotated
from urllib.parse import SplitResult, quote, urljoin, urlsplit

from typer import Argument, Option

from querist.automata.errors import UsageError
from querist.automata.formats.files import blaming, checked_suffix, write_atomically
from querist.automata.wording import counted
from querist.drafting.draft import Draft, Input, printable
from querist.drafting.selection import Selection
from querist.drafting.source import is_address, read_draft
from querist.queries.systems.connectors.http.cookies import is_loopback
from querist.queries.systems.connectors.http.settings import HttpSettings
from querist.queries.systems.connectors.variables import REFERENCE


def command(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="OpenAPI 3 or a HAR recording: a file or an address.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.toml", help="The description to write.")
    ],
    url: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="A test instance. Needed unless SOURCE names a local one."),
    ] = None,
    server: Annotated[
        str | None,
        Option(metavar="COMMAND", help="Start the server for each run: 'node app.js {{port}}'."),
    ] = None,
    reset: Annotated[
        list[str] | None,
        Option(metavar="REQUEST", help="What clears the server: 'POST /test/reset'. Repeatable."),
    ] = None,
    tag: Annotated[
        list[str] | None, Option(metavar="NAME", help="Take operations with this tag. Repeatable.")
    ] = None,
    path: Annotated[
        list[str] | None,
        Option("--path", metavar="PATH", help="Take requests at or below this path. Repeatable."),
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace FILE.toml if it exists.")] = False,
) -> None:
    """Write a description of a web application, from OpenAPI 3 or a HAR recording."""
    checked_suffix(output, [".toml"], "a description")
    if output.exists() and not force:
        raise UsageError(f"{output} exists and may hold your edits; to replace it, add --force")
    draft = read_draft(source, Selection(tag or (), path or ()), url or "")
    if server is not None:
        _add_server(draft, server, output)
    draft.url = _address(draft, source, url)
    if reset:
        draft.reset = [Input(line) for line in reset]
        draft.inputs = {k: each for k, each in draft.inputs.items() if each.send not in reset}
    draft.drop_unused()
    if draft.lasting and not draft.reset:
        draft.note(f"What {', '.join(draft.lasting)} changes may outlast a reset: give `reset`.")
    text = draft.toml().encode(errors="replace").decode()
    with blaming(output):
        keys = tomllib.loads(text)
        HttpSettings.checked({k: keys[k] for k in keys.keys() - {"version", "connector", "folder"}})
    write_atomically(output, text)
    _summarise(draft, output)


def _add_server(draft: Draft, command: str, output: Path) -> None:
    try:
        draft.server = shlex.split(command)
    except ValueError as error:
        raise UsageError(f"--server: {error}") from None
    draft.folder = os.path.relpath(Path.cwd(), output.resolve().parent)


def _address(draft: Draft, source: str, url: str | None) -> str:
    """The user's address, with the source's base path if it has no path; else a local one."""
    named = _split(urljoin(source, draft.url or "/") if is_address(source) else draft.url)
    base = quote("/" + named.path.removeprefix(".").strip("/"), safe="/%:@").rstrip("/")
    if url is None and any("{{port}}" in argument for argument in draft.server):
        url = "http://127.0.0.1:{{port}}"
    if url is not None:
        given = _split(REFERENCE.sub("1", url))
        if not is_address(url) or not given.hostname:
            raise UsageError("--url: write it like http://localhost:8000")
        return url if given.path or given.query else url + base
    if named.scheme in ("http", "https") and is_loopback(host := named.hostname or ""):
        host = f"[{host}]" if ":" in host else quote(host)
        return f"{named.scheme}://{host}{f':{named.port}' if named.port else ''}{base}"
    found = f"{named.hostname}, which is not this machine" if named.hostname else "no address"
    raise UsageError(
        f"the source names {printable(found)}. Learning sends every request, DELETE too, in "
        "every order: give a test instance with --url, or a command that starts one with --server"
    )


def _split(url: str) -> SplitResult:
    """The parts of an address, or none if it is malformed."""
    try:
        _ = urlsplit(url).port
    except ValueError:
        return urlsplit("")
    return urlsplit(url)


def _summarise(draft: Draft, output: Path) -> None:
    print(f"Wrote {output}: {counted(len(draft.inputs), 'input')} for {draft.url}")
    captured = dict.fromkeys(name for each in draft.inputs.values() for name in each.capture)
    if captured or draft.capture:
        print("Captured from replies:", ", ".join([*captured, *draft.capture]))
    for request in draft.reset:
        print("Sent at each reset:", request.send)
    for name, meaning in draft.environment.items():
        print(f"Set the environment variable {name}: {meaning}")
    for note in draft.notes:
        print(note)
    quoted = shlex.quote(str(output))
    print(f"Read it, then run `querist try {quoted}` and `querist learn {quoted}`.")
