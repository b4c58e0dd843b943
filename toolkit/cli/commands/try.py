"""``querist try``"""

from collections.abc import Iterable
from typing import Annotated

import typer
from typer import Argument, Option

from querist.automata.symbols import Alphabet
from querist.cli import systems
from querist.cli.status import Status
from querist.naming import open_system
from querist.queries.systems.connectors.base import Connector
from querist.queries.systems.source import Source
from querist.trying import suggestions
from querist.trying.attempts import Step, attempts
from querist.trying.survey import try_twice
from querist.trying.transcript import Transcript, printable


def command(
    system: Annotated[str, Argument(metavar="SYSTEM", help=systems.SYSTEM_HELP)],
    word: Annotated[
        list[str] | None,
        Argument(metavar="[WORD]", help="Characters, or names with spaces between them."),
    ] = None,
    alphabet: systems.Characters = None,
    inputs: systems.Inputs = None,
    calls: systems.Calls = None,
    reject_on: systems.RejectOn = None,
    step_timeout: systems.StepTimeout = None,
    full: Annotated[bool, Option("--full", help="Do not shorten long messages.")] = False,
) -> None:
    """Send WORD to SYSTEM, and show the bytes, the output and the time of each input.

    With no word, try each input twice, then all in a row, and suggest what the description lacks.
    The exit status is 0 if there is nothing to suggest, 1 if there is, and 4 if the system failed.
    """
    target = open_system(system, calls=calls or (), reject_on=reject_on or ())
    symbols = systems.choose_alphabet(target, alphabet, inputs)
    known = Alphabet(symbols)
    chosen = tuple(each for text in word or () for each in systems.parse_word(text, known))
    known.encode(chosen)  # Names an input that the system lacks.
    described = isinstance(target, Connector)
    transcript = Transcript(
        target.conceal if described else str,
        binary=described and getattr(target.settings, "shows_bytes", False),
        full=full,
    )
    with attempts(Source.of(target), isinstance(symbols, str), step_timeout) as tries:

        def show(steps: Iterable[Step]) -> None:
            for step in steps:
                print(*transcript.lines(step, tries.stepwise), sep="\n", flush=True)

        if word is not None:
            show(steps := tries.run(chosen))
            advice = list(suggestions.about_clocks(steps, described))
        else:
            pairs = try_twice(tries, tuple(known), show)
            steps = [step for pair in pairs for step in pair]
            advice = list(suggestions.about_pairs(pairs, described, tries.stepwise))
    advice = [*suggestions.about_waits(tries.corrections, steps), *advice]
    failed = any(step.failure for step in steps)
    if advice:
        print("\nSuggestions:")
        for text in dict.fromkeys(advice):
            print("-", "\n".join(map(printable, text.split("\n"))))
    elif word is None and not failed:
        print("\nEach input gave the same output twice. There is nothing to suggest.")
    raise typer.Exit(Status.FAULT if failed else Status.DIFFERENT if advice else Status.OK)
