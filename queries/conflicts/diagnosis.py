"""For a system that is not deterministic: the shortest word that shows it, and a guess at why."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, product

from querist.automata.symbols import Codes, show
from querist.queries.budget import Stop
from querist.queries.conflicts.votes import Votes
from querist.queries.errors import NondeterminismError, SystemFault
from querist.queries.route import Route
from querist.queries.tree import ROOT, ObservationTree

_CANDIDATES, _ROUNDS = 8, 12
_SETTLING, _REPEATS, _MOST_REPEATS = 8, 24, 72
_STAMP = re.compile(r"\d\d:\d\d|\d{6}|\d\.\d{3}|[0-9a-fA-F]{8}")
_NUMBER = re.compile(r"[0-9a-fA-F]*\d[0-9a-fA-F]*")

STAMPED = "the output contains a timestamp or an id, which must be masked"
COUNTED = "the output contains a counter or a timestamp; mask it, or make the reset clear it"
LEAKING = "the reset leaves state behind, so an answer depends on earlier queries"
DOWN_AT_FIRST = f"the system was down at first, so run again; or {LEAKING}"
INCOMPARABLE = "the answers are objects that equal only themselves; return bool(...) or text"
RANDOM = (
    "the system chooses at random, or races with a timeout, or its reset leaves state behind; "
    "if it does choose, the learner mdp or nondeterministic goes on from the same journal"
)


def diagnose(
    route: Route, votes: Votes, node: int, tried: Counter[int] | None = None
) -> NondeterminismError:
    """`tried` has the answers of the word at `node`, if it has just been asked many times."""
    tree = route.tree
    word, seen = tree.word(node), votes.labels(node)
    in_a_row: list[int] = []
    with suppress(Stop, SystemFault):
        word, seen = _shortest_unstable(route, votes, node)
        in_a_row = [route.sample(word)[-1] for _ in range(_REPEATS)]
        # A rare choice may not show in a few tries, and would then pass for a leak.
        while len(set(in_a_row[_SETTLING:])) == 1 and len(in_a_row) < _MOST_REPEATS:
            in_a_row.append(route.sample(word)[-1])
    texts = [show(tree.outputs.values[label]) for label in dict.fromkeys(seen + in_a_row)]
    lookalikes = texts[0] == texts[1] or " at 0x" in texts[0]
    cause = INCOMPARABLE if lookalikes else _cause(texts, in_a_row)
    counts = Counter(in_a_row) + (tried if tried and word == tree.word(node) else Counter())
    if cause == LEAKING and tried:  # The longer series has more to say than a chance cycle.
        word, counts, seen = tree.word(node), tried, [*tried, *seen]
        never_again = len(tried) > tried.total() / 2
        texts = [show(tree.outputs.values[label]) for label in tried]
        cause = _cause(texts, list(tried)) if never_again else RANDOM
    if cause == LEAKING and _was_down(votes):
        cause = DOWN_AT_FIRST
    frequencies: list[int] = []
    if cause == RANDOM and len(counts) > 1:
        seen = [label for label, _ in counts.most_common(2)]
        frequencies = [counts[seen[0]], counts[seen[1]], counts.total()]
    first, second = (tree.outputs.values[label] for label in seen[:2])
    return NondeterminismError(tree.alphabet.decode(word), first, second, cause, frequencies)


def _was_down(votes: Votes) -> bool:
    """Whether several inputs gave one and the same output where they now give others."""
    old = votes.first_changes(votes.dissent)
    return len(old) > len({label for _, label in old}) == 1


def _shortest_unstable(route: Route, votes: Votes, node: int) -> tuple[Codes, list[int]]:
    """The shortest word with two answers that a brief search finds, and those answers."""
    tree = route.tree
    # A stray wrong answer on a shorter word would only mislead.
    suspects = [n for n, n_votes in votes.dissent.items() if n_votes.total() > 1]
    suspects = suspects if votes.recoveries else list(votes.dissent)
    node = min([node, *suspects], key=lambda node: len(tree.word(node)))
    word, seen = tree.word(node), votes.labels(node)
    shorter = {w: tree.known(w) for w in islice(_shorter(word, tree), _CANDIDATES)}
    for earlier in random.Random(0).choices(tree.answered, k=_ROUNDS):
        if shorter:
            route.sample(tree.word(earlier))  # State that leaks shows only after other queries.
        for candidate, first in shorter.items():
            label = shorter[candidate] = route.sample(candidate)[-1]
            if first and label != first:
                word, seen = candidate, [first, label]
                break
        shorter = {w: label for w, label in shorter.items() if len(w) < len(word)}
    return word, seen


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
    settled = in_a_row[_SETTLING:]
    periodic = any(settled[period:] == settled[:-period] for period in range(1, 1 + _SETTLING))
    return LEAKING if settled and periodic else RANDOM
