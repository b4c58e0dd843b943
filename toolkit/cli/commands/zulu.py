"""``querist zulu``: a tournament, and ``serve`` and ``play`` for a competition over HTTP."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from querist.automata.errors import QueristError, UsageError
from querist.cli.experiments import Cluster, Journal, Workers, progress, resumable
from querist.cli.messages import complain
from querist.cli.outputs import check_distinct, files_option
from querist.cli.status import Status
from querist.queries.systems.importing import resolve

if TYPE_CHECKING:
    from querist.zulu import Entrant, Match
    from querist.zulu.online.competition import Entry

_TASKS = (
    "zulu2010 (the 24 published tasks), numbers and ranges such as 1-6,19, or "
    "LETTERSxSTATES:QUERIES. Without :QUERIES, the budget is what the baseline needs for 70%."
)
_ENTRANT = (
    "budgeted, baseline, another learner of DFAs such as kv or ttt, aalpy-kv, aalpy-lstar, "
    "or your own as module:function or file.py:function."
)


command = typer.Typer(rich_markup_mode=None)


@command.callback(invoke_without_command=True)
def compete(
    context: typer.Context,
    entrant: Annotated[
        list[str] | None,
        Option(
            "--entrant",
            "-e",
            metavar="NAME",
            help=f"{_ENTRANT} Repeatable. By default budgeted, kv and baseline.",
        ),
    ] = None,
    tasks: Annotated[str, Option(metavar="LIST", help=_TASKS)] = "zulu2010",
    seeds: Annotated[int, Option(metavar="N", min=1, help="Targets drawn for each task.")] = 3,
    first_seed: Annotated[int, Option(metavar="N", help="The seed of the first target.")] = 0,
    scale: Annotated[
        list[float] | None,
        Option(metavar="X", help="Play at this multiple of each budget. Repeat it for curves."),
    ] = None,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="What an entrant has for one task.")
    ] = 300,
    output: Annotated[
        list[Path] | None,
        files_option("Write the leaderboard as .csv or .json, or a plot as .svg .png .pdf."),
    ] = None,
    journal: Journal = Path("zulu-tournament.journal"),
    workers: Workers = 1,
    cluster: Cluster = None,
) -> None:
    """Run a tournament: who learns the most accurate DFA from a fixed number of queries?"""
    if context.invoked_subcommand is not None:
        _refuse_own_options(context)
        return
    from querist.zulu import tournament
    from querist.zulu.leaderboard import check_destination

    paths = output or []
    for path in paths:
        check_destination(path)
    check_distinct([*paths, journal], [])
    entrants = {name: _entrant(name) for name in entrant or ["budgeted", "kv", "baseline"]}
    with progress("Matches", _loss) as on_match, resumable():
        board = tournament(
            entrants,
            tasks,
            seeds=seeds,
            first_seed=first_seed,
            scales=scale or [1],
            time_limit=time_limit,
            journal=journal,
            workers=workers,
            executor=cluster,
            on_match=on_match,
        )
    print(board)
    for path in paths:
        board.save(path)
        print(f"Wrote {path}")


@command.command()
def serve(
    state: Annotated[
        Path, Argument(metavar="[FILE]", help="The competition's SQLite file; made if need be.")
    ] = Path("zulu.sqlite"),
    player: Annotated[
        list[str] | None,
        Option("--player", "-p", metavar="NAME", help="Enrol a player for --tasks. Repeatable."),
    ] = None,
    tasks: Annotated[
        str | None,
        Option(
            metavar="LIST",
            help=f"{_TASKS} By default the competition's, or zulu2010 for a new one.",
        ),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines connect.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes any free port.")] = 8000,
    keys_only: Annotated[
        bool, Option("--keys-only", help="Enrol and print the keys, without serving.")
    ] = False,
) -> None:
    """Host a competition over the original HTTP protocol. Prints each player's keys."""
    from querist.zulu import ZULU_2010, parse_settings
    from querist.zulu.online.competition import Competition
    from querist.zulu.online.server import create_server, listen

    named = [] if tasks is None else parse_settings(tasks)
    with Competition(state) as competition:
        held = competition.settings()
        if held and not player and {s.name for s in named} - {s.name for s in held}:
            raise UsageError("--tasks names new tasks; say with -p which players get them")
        for name in player or ([] if held else ["guest"]):
            competition.enrol(name, named or held or ZULU_2010)
        _warn_of_missing_keys(competition.entries())
        print(f"{'Key':<10}{'Queries':>9}  {'Task':<12}Player")
        for entry in competition.entries():
            print(f"{entry.key:<10}{entry.budget:>9}  {entry.task:<11} {entry.player}")
        if keys_only:
            return
        with listen(host, port) as listener, suppress(KeyboardInterrupt):
            place = f"[{host}]" if ":" in host else host
            url = f"http://{place}:{listener.getsockname()[1]}/"
            print(f"Serving {url} (leaderboard) and {url}oracle.php; Ctrl-C stops.", flush=True)
            create_server(competition).run([listener])


@command.command()
def play(
    url: Annotated[str, Argument(metavar="URL", help="The server's address.")],
    key: Annotated[str, Argument(metavar="KEY", help="The task's 8-digit key.")],
    entrant: Annotated[str, Option("--entrant", "-e", metavar="NAME", help=_ENTRANT)] = "budgeted",
    journal: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Keeps the answers, so that running again pays for none twice. "
            "By default zulu-KEY.journal.",
        ),
    ] = None,
) -> None:
    """Play one task on a server, submit, and print the score."""
    from querist.zulu import enter
    from querist.zulu.online.client import check_key, connect

    player = _entrant(entrant)
    record = journal or f"zulu-{check_key(key)}.journal"
    with resumable(), connect(url, key, journal=record) as face:
        print(f"Letters {face.alphabet}, {face.budget:,} queries", flush=True)
        try:
            score = enter(player, face)
        except QueristError:
            raise
        except Exception as error:
            complain(f"{entrant} raised {type(error).__name__}: {error}")
            raise typer.Exit(Status.FAULT) from None
    print(f"Score {score:.2f}")


def _warn_of_missing_keys(entries: list["Entry"]) -> None:
    tasks = len({entry.task for entry in entries})
    for name, keys in Counter(entry.player for entry in entries).items():
        if keys < tasks:
            complain(
                f"{name} has no key for {tasks - keys} of {tasks} tasks, which count as 0; "
                "enrol the player again without --tasks to give the keys"
            )


def _entrant(name: str) -> "Entrant":
    from querist.zulu.entrants import built_in

    entrant: Entrant = resolve(name) if ":" in name else built_in(name)
    if not callable(entrant):
        raise UsageError(f"{name} is not a function")
    return entrant


def _refuse_own_options(context: typer.Context) -> None:
    for name in context.params:
        source = context.get_parameter_source(name)
        if source is not None and source.name == "COMMANDLINE":
            option, chosen = name.replace("_", "-"), context.invoked_subcommand
            raise UsageError(f"--{option} before `{chosen}` has no effect; options go after it")


def _loss(match: "Match") -> str:
    return f"{match.entrant} lost task {match.task}, seed {match.seed}: {match.failure}"
