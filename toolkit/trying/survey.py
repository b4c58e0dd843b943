"""What ``querist try`` sends if it is given no word, and shows as it goes."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from querist.automata.symbols import Word, identity
from querist.trying.attempts import Attempts, Step

Show: TypeAlias = Callable[[list[Step]], None]
Pair: TypeAlias = tuple[Step, Step]


def try_twice(tries: Attempts, inputs: Word, show: Show) -> list[Pair]:
    """Two tries of each input from a reset, and then of each step of all inputs in a row."""
    while True:
        firsts = _each_alone(tries, inputs, show)
        corrections = len(tries.corrections)
        if firsts is not None:
            # Backwards, so that what survives a reset meets other inputs.
            seconds = [one if one.failure else tries.run(one.inputs)[-1] for one in firsts[::-1]]
            pairs = list(zip(firsts, seconds[::-1]))
            _show_changes(pairs, show)
            if tries.stepwise and len(inputs) > 1 and not any(s.failure for s in firsts + seconds):
                pairs += _all_in_a_row(tries, inputs, show)
            if len(tries.corrections) == corrections:
                return pairs
        print("\nMore came after a reply. Starting again, with longer waits.\n")


def _each_alone(tries: Attempts, inputs: Word, show: Show) -> list[Step] | None:
    """None if a correction has outdated the steps that were shown."""
    corrections, firsts = len(tries.corrections), list[Step]()
    for symbol in inputs:
        steps = tries.run((symbol,))
        if firsts and len(tries.corrections) > corrections:
            return None
        corrections = len(tries.corrections)
        show(steps[-1:] if firsts else steps)
        firsts.append(steps[-1])
        if tries.stepwise and not steps[-1].inputs:  # The reset failed, and would again.
            break
    return firsts


def _all_in_a_row(tries: Attempts, inputs: Word, show: Show) -> list[Pair]:
    """Ids and times often show only after a login, or once something has been created."""
    pairs = list(zip(tries.run(inputs), tries.run(inputs)))
    pairs = [pair for pair in pairs if pair[0].inputs or pair[0].failure or pair[1].failure]
    print("\nAll in a row:")
    show([first if first.failure else replace(first, traffic=[]) for first, _ in pairs])
    _show_changes(pairs, show)
    return pairs


def _show_changes(pairs: list[Pair], show: Show) -> None:
    changed = [
        second
        for first, second in pairs
        if (second.failure, identity(second.output)) != (first.failure, identity(first.output))
    ]
    if changed:
        print("\nThe second time:")
        show(changed)
