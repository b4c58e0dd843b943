"""``querist check``"""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from querist import reports
from querist.automata.errors import UsageError
from querist.automata.formats import load
from querist.checking import Check, check, export_pytest, write_junit
from querist.checking.export import check_test_path
from querist.checking.junit import check_junit_path
from querist.checking.settings import gather_properties
from querist.cli import logs, outputs, properties, systems, testers
from querist.cli.status import Status
from querist.cli.updating import Updater
from querist.naming import open_system
from querist.queries.budget import StopReason
from querist.reports.page import check_report_path
from querist.traces import read_traces


def command(
    source: Annotated[Path, Argument(metavar="MODEL", help="A model file.")],
    system: Annotated[str | None, Argument(metavar="[SYSTEM]", help=systems.SYSTEM_HELP)] = None,
    never: properties.Never = None,
    always: properties.Always = None,
    ltl: properties.Ltl = None,
    property_files: properties.Files = None,
    within: Annotated[
        int | None,
        Option(min=1, metavar="N", help="For an MDP: the probability of a violation in N steps."),
    ] = None,
    traces: logs.Traces = None,
    column: logs.Columns = None,
    junit: Annotated[
        Path | None, Option(metavar="FILE.xml", help="Write the outcome as JUnit XML, for CI.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="After a difference, learn SYSTEM again and replace MODEL.")
    ] = False,
    pytest: Annotated[
        Path | None, Option(metavar="TESTS.py", help="Also write the tests as a pytest file.")
    ] = None,
    report: outputs.Report = None,
    as_json: outputs.AsJson = False,
    alphabet: systems.Characters = None,
    inputs: systems.Inputs = None,
    calls: systems.Calls = None,
    reject_on: systems.RejectOn = None,
    equivalence: testers.Tester = testers.Method.AUTO,
    extra_states: testers.ExtraStates = None,
    effort: testers.Effort = 1.0,
    max_queries: testers.MaxQueries = None,
    max_seconds: testers.MaxSeconds = None,
    step_timeout: systems.StepTimeout = None,
    workers: systems.Workers = 1,
    cluster: systems.Cluster = None,
    seed: testers.Seed = 0,
) -> None:
    """Test a live SYSTEM against MODEL, and check properties and logs.

    The exit status is 0 if all is well, 1 for a difference or a violation, 3 if a limit cut the
    tests short or MODEL is unfinished, and 4 if the system failed.
    """
    if report is not None:
        check_report_path(report)
    if junit is not None:
        check_junit_path(junit)
    outputs.check_distinct([report, junit, pytest], [source, *(traces or ())])
    if system is None and (update or pytest is not None):
        raise UsageError(f"--{'update' if update else 'pytest'} needs the SYSTEM")
    if pytest is not None:
        check_test_path(pytest)
    python: dict[str, Any] = {"calls": calls or (), "reject_on": reject_on or ()}

    files, updated = outputs.Files(), None
    with outputs.keeping_stdout_clear(as_json):
        # The system first: the model's symbols may be members of its enumerations.
        target = None if system is None else open_system(system, **python)
        model = load(source)
        symbols = systems.given_alphabet(model.alphabet, alphabet, inputs)
        updater = Updater(source, model, target, symbols) if update else None
        systems.share_code(system or "", cluster)
        options: dict[str, Any] = {
            "properties": gather_properties(
                never or (), always or (), ltl or (), property_files or ()
            ),
            "equivalence": testers.make_tester(equivalence, target, extra_states),
            "effort": effort,
            "max_queries": max_queries,
            "max_seconds": max_seconds,
            "step_timeout": step_timeout,
            "workers": workers,
            "executor": cluster,
            "seed": seed,
            "progress": True,
        }
        sessions = read_traces(traces or (), columns=logs.chosen_columns(column), system=target)
        tested = symbols if updater is None else updater.shared_inputs
        outcome = check(model, target, tested, within=within, traces=sessions, **options)
        if system is not None and updater is not None and updater.is_due(outcome):
            updated = updater.relearn(system, open_system(system, **python), outcome, **options)
            if updated.result.converged:
                model = updated.result.model
                files.save(model, [source])
        if system is not None:
            files.write(pytest, partial(export_pytest, model, system, alphabet=symbols, **python))
    shown = outcome if updated is None or updated.changes is None else updated.changes
    files.write(report, partial(reports.report, shown, title=source.name))
    files.write(junit, partial(write_junit, outcome, name=source.stem))

    if as_json:
        more = {} if updated is None else {"update": updated.as_json()}
        outputs.print_json(reports.as_json(outcome) | more, files.written)
    else:
        print(outcome, *([] if updated is None else [updated]), sep="\n\n")
        if files.written and (updated or outcome.traces()):
            print()
        outputs.print_lines(files.lines())
    status = _status(outcome) if updated is None else updated.status
    if status is Status.OK and outcome.failed:
        status = Status.DIFFERENT
    raise typer.Exit(status if files.complete or status else Status.BAD_INPUT)


def _status(outcome: Check) -> Status:
    if outcome.failed or outcome.passed:
        return Status.DIFFERENT if outcome.failed else Status.OK
    if outcome.stop_reason is StopReason.FAULT or outcome.stop_reason is StopReason.INTERRUPTED:
        return Status.after(outcome.stop_reason)
    return Status.UNFINISHED
