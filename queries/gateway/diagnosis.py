"""For a system that is not deterministic: the shortest word that shows it, and a guess at why."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from querist.automata.symbols import Codes, show
from querist.queries.budget import Stop
from querist.queries.errors import NondeterminismError, SystemFault
from querist.queries.gateway.jury import Jury
from querist.queries.tree import ROOT, ObservationTree

_CANDIDATES, _ROUNDS, _REPEATS = 8, 12, 24
_STAMP = re.compile(r"\d\d:\d\d|\d{6}|\d\.\d{3}|[0-9a-fA-F]{8}")
_NUMBER = re.compile(r"[0-9a-fA-F]*\d[0-9a-fA-F]*")

STAMPED = "the output contains a timestamp or an id, which must be masked"
COUNTED = "the output contains a counter or a timestamp; mask it, or make the reset clear it"
LEAKING = "the reset leaves state behind, so an answer depends on earlier queries"
INCOMPARABLE = "the answers are objects that equal only themselves; return bool(...) or text"
RANDOM = "the system chooses at random, or races with a timeout, or its reset leaves state behind"


def diagnose(
    tree: ObservationTree, jury: Jury, node: int, sample: Callable[[Codes], int]
) -> NondeterminismError:
    """`sample` asks the live system for the label of a word, and stores nothing."""
    # A stray wrong answer on a shorter word would only mislead.
    suspects = [n for n, votes in jury.dissent.items() if votes.total() > 1 or not jury.blips]
    node = min([node, *suspects], key=lambda node: len(tree.word(node)))
    word, seen, in_a_row = tree.word(node), jury.labels(node), list[int]()
    shorter = {w: tree.known(w) for w in islice(_shorter(word, tree), _CANDIDATES)}
    answered = [node for node, label in enumerate(tree.label) if label]
    with suppress(Stop, SystemFault):
        for earlier in random.Random(0).choices(answered, k=_ROUNDS):
            if shorter:
                sample(tree.word(earlier))  # State that leaks shows only after other queries.
            for candidate, first in shorter.items():
                label = shorter[candidate] = sample(candidate)
                if first and label != first:
                    word, seen = candidate, [first, label]
                    break
            shorter = {w: label for w, label in shorter.items() if len(w) < len(word)}
        in_a_row = [sample(word) for _ in range(_REPEATS)]
    answers = [tree.outputs.values[label] for label in dict.fromkeys(seen + in_a_row)]
    texts = list(map(show, answers))
    lookalikes = texts[0] == texts[1] or " at 0x" in texts[0]
    cause = INCOMPARABLE if lookalikes else _cause(texts, in_a_row)
    return NondeterminismError(tree.alphabet.decode(word), answers[0], answers[1], cause)


def _shorter(word: Codes, tree: ObservationTree) -> Iterator[Codes]:
    """Shorter words with the same last input, shortest first: all short ones, then suffixes."""
    inputs = len(tree.alphabet)
    if word and tree.label[ROOT]:
        yield ()
    for length in range(len(word) - 1):
        if inputs**length <= _CANDIDATES // 2:
            yield from ((*start, word[-1]) for start in product(range(inputs), repeat=length))
        else:
            yield word[-length - 1 :]


def _cause(texts: list[str], in_a_row: Sequence[int]) -> str:
    only_numbers_differ = len({_NUMBER.sub("0", text) for text in texts}) == 1
    if only_numbers_differ and all(map(_STAMP.search, texts)):
        return STAMPED
    if len(in_a_row) == len(set(in_a_row)) > 0:
        return COUNTED if only_numbers_differ else STAMPED
    # Leaked state makes one word, asked again and again, settle down or go round in a cycle.
    settled = in_a_row[_REPEATS // 3 :]
    periodic = any(settled[period:] == settled[:-period] for period in range(1, 1 + _REPEATS // 3))
    return LEAKING if settled and periodic else RANDOM
