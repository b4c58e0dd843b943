"""``querist learn``"""

import sys
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from querist import reports
from querist.automata.analysis.verdicts import violations_text
from querist.automata.errors import UsageError
from querist.automata.formats import check_destination
from querist.automata.formats.examples import read_examples
from querist.automata.model import Model
from querist.automata.symbols import Alphabet
from querist.automata.text import TEXT
from querist.automata.wording import counted
from querist.cli import logs, outputs, properties, systems, testers, workspace
from querist.cli.learned import Destinations
from querist.cli.messages import complain
from querist.cli.status import Status
from querist.cli.steps import ACTIVE, Recorder, Steps
from querist.learners.registry import LEARNERS, make_learner, name_of
from querist.learners.result import Result
from querist.learning import learn
from querist.naming import open_system
from querist.queries.errors import JournalError, NondeterminismError
from querist.queries.journal.store import replies_to_resume
from querist.queries.oracles.person import Operator, Person
from querist.queries.systems.importing import resolve
from querist.queries.systems.source import Source
from querist.reports.page import check_report_path
from querist.traces import read_traces

PEOPLE = {"person": Person, "operator": Operator}
SYSTEM_HELP = f"{systems.SYSTEM_HELP} Or `person` or `operator`, to answer at the terminal."


class Place(StrEnum):
    STATES = "states"
    TRANSITIONS = "transitions"


def command(
    system: Annotated[str, Argument(metavar="SYSTEM", help=SYSTEM_HELP)],
    output: outputs.ModelFiles = None,
    report: outputs.Report = None,
    steps: Steps = None,
    as_json: outputs.AsJson = False,
    alphabet: systems.Characters = None,
    inputs: systems.Inputs = None,
    text: Annotated[bool, Option("--text", help="SYSTEM takes any string.")] = False,
    calls: systems.Calls = None,
    reject_on: systems.RejectOn = None,
    examples: Annotated[
        list[str] | None,
        Option("--example", "-e", metavar="WORD", help="A word worth trying. Repeatable."),
    ] = None,
    example_files: Annotated[
        list[Path] | None,
        Option("--examples", metavar="PATH", help="A file of examples, or a folder. Repeatable."),
    ] = None,
    keywords: Annotated[
        list[str] | None,
        Option("--keyword", metavar="TEXT", help="A string that may be special. Repeatable."),
    ] = None,
    previous: Annotated[
        list[Path] | None,
        Option(metavar="MODEL", help="An earlier model, to choose what to ask. Repeatable."),
    ] = None,
    traces: logs.Traces = None,
    column: logs.Columns = None,
    never: properties.Never = None,
    always: properties.Always = None,
    ltl: properties.Ltl = None,
    property_files: properties.Files = None,
    stop_at_violation: properties.StopAtViolation = False,
    learner: Annotated[
        str,
        Option("--learner", "-l", metavar="NAME", help=f"{', '.join(LEARNERS)} or module:name."),
    ] = "auto",
    outputs_on: Annotated[
        Place | None, Option(metavar="PLACE", help="Put outputs on states, or on transitions.")
    ] = None,
    equivalence: testers.Tester = testers.Method.AUTO,
    extra_states: testers.ExtraStates = None,
    epsilon: testers.Epsilon = None,
    delta: testers.Delta = None,
    effort: testers.Effort = 1.0,
    reset_cost: Annotated[
        float | None, Option(metavar="INPUTS", help="What a reset costs. By default measured.")
    ] = None,
    max_queries: testers.MaxQueries = None,
    max_states: Annotated[int | None, Option(metavar="N", help="The most states.")] = None,
    max_seconds: testers.MaxSeconds = None,
    step_timeout: systems.StepTimeout = None,
    journal: Annotated[
        Path | None, Option(metavar="FILE", help="Record answers here, and not under .querist/.")
    ] = None,
    no_journal: Annotated[bool, Option("--no-journal", help="Record no answers.")] = False,
    reuse_answers: Annotated[
        bool, Option("--reuse-answers", help="Resume the journal even if its run finished.")
    ] = False,
    workers: systems.Workers = 1,
    cluster: systems.Cluster = None,
    seed: testers.Seed = 0,
) -> None:
    """Learn a model of SYSTEM by asking it questions.

    An unfinished run goes on where it stopped when the command is run again. The exit status is 0
    if testing found no difference, 1 if the system violated a property, 2 for bad input, 3 if the
    run did not converge, 4 if the system failed, and 130 after Ctrl-C.
    """
    paths = list(output or ())
    for path in paths:
        check_destination(path)
    if report is not None:
        check_report_path(report)
    read = [system, *(traces or ()), *(example_files or ())]
    outputs.check_distinct([*paths, report, steps, journal], read)
    if text and (alphabet or inputs):
        raise UsageError("--text rules out --alphabet and --input")
    if no_journal and (journal or reuse_answers):
        raise UsageError("--no-journal rules out --journal and --reuse-answers")

    with outputs.keeping_stdout_clear(as_json):
        if system in PEOPLE:
            chosen = systems.given_alphabet(None, alphabet, inputs)
            if chosen is None:
                raise UsageError("say what to ask about, with --alphabet or --input")
            target: Any = PEOPLE[system](chosen, _ask)
        else:
            target = open_system(system, calls=calls or (), reject_on=reject_on or ())
        algorithm = make_learner(resolve(learner) if ":" in learner else learner, target)
        recorder = Recorder(steps, algorithm, name_of(algorithm), ACTIVE)
        symbols = TEXT if text else systems.choose_alphabet(target, alphabet, inputs)
        given = [*(examples or ()), *chain.from_iterable(map(read_examples, example_files or ()))]
        verbatim = getattr(symbols, "spells_text", False)
        words = given if verbatim else [systems.parse_word(each, symbols) for each in given]
        tester = testers.make_tester(equivalence, target, extra_states, epsilon, delta)
        sessions = read_traces(traces or (), columns=logs.chosen_columns(column), system=target)

        systems.share_code(system, cluster)

        # A model answers faster than a journal would, and is never lost.
        borrowed, model_file = False, next(filter(outputs.holds_model, paths), None)
        if not isinstance(target, Model):
            name = workspace.run_name(
                system,
                Source.of(target).fingerprint,
                isinstance(symbols, str) or (verbatim and "text"),
                sorted(map(repr, Alphabet(symbols))) if system in PEOPLE else None,
                algorithm.asks,
                name_of(algorithm) == "homing",  # Taking over another run's journal needs resets.
                outputs_on,
            )
            if journal is None and not no_journal:
                journal, borrowed = workspace.default_journal(name, model_file)
            if model_file is None and not (no_journal and as_json):
                paths.append(workspace.prepare_folder() / f"{name}.json")
        destinations = Destinations(paths, report, Path(system).name)
        run = partial(
            learn,
            target,
            symbols,
            algorithm,
            equivalence=tester,
            examples=words,
            previous=previous or (),
            traces=sessions,
            keywords=keywords or (),
            never=never or (),
            always=always or (),
            ltl=ltl or (),
            properties=property_files or (),
            stop_at_violation=stop_at_violation,
            effort=effort,
            reset_cost=reset_cost,
            max_queries=max_queries,
            max_states=max_states,
            max_seconds=max_seconds,
            step_timeout=step_timeout,
            journal=journal,
            reuse_answers=reuse_answers,
            workers=workers,
            executor=cluster,
            seed=seed,
            on_hypothesis=destinations.propose,
            outputs_on=None if outputs_on is None else outputs_on.value,
            progress=system not in PEOPLE,
        )
        with destinations.kept_current():
            result = _outcome(run, journal if borrowed else None)

    status = Status.DIFFERENT if result.violated else Status.after(result.stop_reason)
    if status is Status.OK and any(verdict.undecided for verdict in result.verdicts):
        status = Status.BAD_INPUT  # A property names an output wrongly, or is too large.
    learned = result.rounds or len(result.model) > 1 or status is Status.UNFINISHED
    files = destinations.write(result) if learned else outputs.Files()
    recorder.write(files, Path(system).name)
    if as_json:
        outputs.print_json(reports.as_json(result), files.written)
    else:
        outputs.print_lines([*result.summary(), *files.lines()])
        if kept := replies_to_resume(journal):
            replies = counted(kept, "reply")
            outputs.print_lines([("Journal", f"{journal} keeps {replies} for the next run")])
        for violation in violations_text(result.verdicts):
            print(f"\n{violation}")
    raise typer.Exit(status if files.complete or status else Status.BAD_INPUT)


def _outcome(run: Callable[[], Result[Any]], borrowed: Path | None) -> Result[Any]:
    """A `borrowed` journal is a copy, which may turn out to be of another system."""
    try:
        return run()
    except NondeterminismError as error:
        if not sys.stdout.isatty():  # There, the summary says it on the next lines.
            complain(error)
        result: Result[Any] = error.result
        return result
    except JournalError:
        if borrowed is None:
            raise
        borrowed.unlink()
        return _outcome(run, None)


def _ask(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    return input()
