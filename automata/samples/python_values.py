"""What a Python collection that is given as a sample means."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.samples.sample import Sample
from querist.automata.samples.traces import Trace, is_pair, of_lists
from querist.automata.symbols import Symbol


def interpret(
    given: Iterable[Any],
    alphabet: Iterable[Symbol] | None,
    *,
    unlabelled: bool,
    symbols_are_pairs: bool,
    noisy: bool,
) -> Sample | list[Trace]:
    """Words, words with answers, or sessions. `unlabelled` says that words alone are expected.

    With `symbols_are_pairs`, a list of pairs is a word and not a session.
    """
    if isinstance(given, Counter):
        return Sample.of_words(given.elements(), alphabet)
    if isinstance(given, Mapping):
        return Sample.of_pairs(given.items(), alphabet)
    items = list(given)
    if any(isinstance(item, Trace) for item in items):
        return of_lists(items)
    # Where words alone are expected, one of two symbols must not be taken for a pair.
    if not any(map(_is_labelled, items)):
        if not symbols_are_pairs and are_sessions(items):
            return of_lists(items)
        if unlabelled or not all(map(is_pair, items)):
            return Sample.of_words(items, alphabet)
    return Sample.of_pairs(items, alphabet, noisy=noisy)


def are_sessions(items: list[Any]) -> bool:
    """Whether every item is a list of ``(input, output)`` steps."""
    if not all(isinstance(item, tuple | list) and all(map(is_pair, item)) for item in items):
        return False
    if not all(map(is_pair, items)):
        return any(items)
    # Two steps look like a word of two inputs with its outputs. Steps are tuples within lists.
    shapes = {(type(item), type(part)) for item in items for part in item}
    if shapes <= {(tuple, list)} or shapes == {(list, tuple)}:
        return shapes == {(list, tuple)}
    raise UsageError(
        f"is {items[0]!r:.80} two steps (input, output), or a word and its outputs? "
        "Pass read_traces(sessions) for steps, or a dict from words to outputs"
    )


def _is_labelled(item: object) -> bool:
    match item:
        case [str() | tuple() | list(), bool()]:
            return True
    return False
