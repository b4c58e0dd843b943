"""``querist bench``: compare learners and testers on known models."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from querist.automata.formats.files import checked_suffix, write_atomically
from querist.cli.experiments import Cluster, Journal, Workers, progress, resumable
from querist.cli.outputs import check_distinct, files_option
from querist.cli.status import Status

if TYPE_CHECKING:
    from querist.benchmarking import Run


class Measure(StrEnum):
    FIRST = "first"
    STOP = "stop"


def command(
    models: Annotated[
        list[str],
        Argument(
            metavar="MODELS...",
            help="Model files, folders of them, or random families such as "
            "mealy:states=50,inputs=4,outputs=3 (also moore: and dfa:).",
        ),
    ],
    learner: Annotated[
        list[str] | None,
        Option(
            "--learner",
            "-l",
            metavar="NAME",
            help="auto, another learner such as ttt or lsharp, aalpy-lstar, aalpy-kv, "
            "aalpy-lsharp, or your own as module:name or file.py:name. Repeatable; ratios are to "
            "the first. By default auto and ttt.",
        ),
    ] = None,
    tester: Annotated[
        list[str] | None,
        Option(
            "--tester",
            "-t",
            metavar="NAME",
            help="auto (each learner's own), exact, random-wp, random-words, random-walk, pac, w, "
            "wp, hybrid-ads, or your own. Settings go in brackets: 'wp(extra_states=1)'. "
            "Repeatable.",
        ),
    ] = None,
    max_transitions: Annotated[
        int | None, Option(metavar="N", help="Leave out models that have more.")
    ] = None,
    seeds: Annotated[int, Option(metavar="N", min=1, help="Runs on each model.")] = 5,
    first_seed: Annotated[int, Option(metavar="N", help="The seed of the first run.")] = 0,
    measure: Annotated[
        list[Measure] | None,
        Option(
            case_sensitive=False,
            help="Only the cost to the first correct hypothesis, or only the cost to stop.",
        ),
    ] = None,
    effort: Annotated[float, Option(metavar="X", help="Scales testing before a stop.")] = 1,
    reset_cost: Annotated[float, Option(metavar="X", help="What a reset costs, in inputs.")] = 1,
    max_cost: Annotated[
        float | None, Option(metavar="N", help="End a run that has spent this much.")
    ] = None,
    time_limit: Annotated[
        float, Option(metavar="SECONDS", help="The processor time that one run may take.")
    ] = 300,
    by_model: Annotated[bool, Option("--by-model", help="Print rows for each model too.")] = False,
    output: Annotated[
        list[Path] | None, files_option("Write the summary as .csv, or a plot as .svg .png .pdf.")
    ] = None,
    runs: Annotated[Path | None, Option(metavar="FILE", help="Write every run as .csv.")] = None,
    journal: Journal = Path("bench.journal"),
    reuse: Annotated[
        bool, Option("--reuse", help="Take runs from the journal even if its benchmark finished.")
    ] = False,
    workers: Workers = 1,
    cluster: Cluster = None,
) -> None:
    """Compare what learners and testers spend on known models, and how often they are right."""
    from querist import benchmarking
    from querist.benchmarking.results import check_destination

    paths = output or []
    for path in paths:
        check_destination(path)
    if runs is not None:
        checked_suffix(runs, [".csv"], "the list of runs")
    check_distinct([*paths, runs, journal], models)
    with progress("Runs", _failure) as on_run, resumable():
        results = benchmarking.bench(
            models,
            learner or ["auto", "ttt"],
            tester or ["auto"],
            max_transitions=max_transitions,
            seeds=seeds,
            first_seed=first_seed,
            measures=list(map(str, measure or Measure)),
            effort=effort,
            reset_cost=reset_cost,
            max_cost=max_cost,
            time_limit=time_limit,
            journal=journal,
            reuse=reuse,
            workers=workers,
            executor=cluster,
            on_run=on_run,
        )
    print(results.table(by_model=by_model))
    if runs is not None:
        write_atomically(runs, results.runs_to_csv())
        print(f"Wrote {runs}")
    for path in paths:
        results.save(path)
        print(f"Wrote {path}")
    if any(run.failure for run in results.runs):
        raise typer.Exit(Status.FAULT)


def _failure(run: "Run") -> str:
    return f"{run.learner} with the tester {run.tester} failed on {run.model}: {run.failure}"
