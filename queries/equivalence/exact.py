"""Equivalence answered by a teacher who knows the target."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Codes, Outputs, Symbol, Word, identity
from querist.queries.equivalence.base import Trial, require

LARGE = 200
"""From a hypothesis of this many states on, one search gives several counterexamples."""
_STALE = 1.25  # A search serves until the hypothesis has grown by this factor.


@dataclass(frozen=True)
class ExactEquivalence:
    """Gives a shortest counterexample, and spends no query.

    A tree learner asks for nearly every state, so a search for each would take quadratic time.
    For a large hypothesis the last search goes on instead, unless `always_shortest` is set.
    """

    target: Model
    always_shortest: bool = False

    def __post_init__(self) -> None:
        require(isinstance(self.target, Model), "ExactEquivalence needs the target as a model")

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        trial.begin("exact comparison")
        word = self._difference(hypothesis, trial)
        if word is None:
            trial.establish(exact=True)
        return word

    def _difference(self, hypothesis: Model, trial: Trial) -> Word | None:
        target = self.target
        if (
            len(hypothesis) >= LARGE
            and not self.always_shortest
            and isinstance(hypothesis, Machine)
            and isinstance(target, Machine)
            and trial.recall(_Search, target).complete
            and hypothesis.labels_edges == target.labels_edges
            and hypothesis.with_alphabet(target.alphabet) is hypothesis
        ):
            return trial.recall(_Search, target).difference(target, hypothesis)
        return target.shortest_difference(hypothesis)


class _Search:
    """The words on which an earlier hypothesis differed, most of which a later one still does."""

    def __init__(self, target: Machine) -> None:
        self.complete = target.is_complete
        self._words: Iterator[Codes] = iter(())
        self._size = 0

    def difference(self, target: Machine, hypothesis: Machine) -> Word | None:
        fresh = len(hypothesis) <= _STALE * self._size
        for word in islice(self._words, len(hypothesis) * fresh):
            if _last_output(target, word) != _last_output(hypothesis, word):
                return target.alphabet.decode(word)
        self._words, self._size = _differences(target, hypothesis), len(hypothesis)
        codes = next(self._words, None)
        return None if codes is None else target.alphabet.decode(codes)


def _differences(target: Machine, hypothesis: Machine) -> Iterator[Codes]:
    """A word for each pair of states whose outputs differ, breadth first."""
    alike = list(map(identity, hypothesis.values)) == list(map(identity, target.values))
    shown = hypothesis.labels if alike else hypothesis.labels_in(Outputs(target.values))
    labels, size = target.labels, len(hypothesis)

    def differing(ours: int, theirs: int, word: Codes) -> Codes:
        cells = zip(target.probes, labels[ours], shown[theirs])
        return word + next(probe for probe, right, given in cells if right != given)

    queue = [(ours := target.initial, theirs := hypothesis.initial, Codes())]
    seen = {ours * size + theirs}
    if labels[ours] != shown[theirs]:
        yield differing(*queue.pop())
    for left, right, word in queue:  # It grows faster than it is read, so pairs are compared first.
        rows = zip(target.transitions[left], hypothesis.transitions[right])
        for code, (ours, theirs) in enumerate(rows):
            if (pair := ours * size + theirs) not in seen:
                seen.add(pair)
                if labels[ours] == shown[theirs]:
                    queue.append((ours, theirs, (*word, code)))
                else:
                    yield differing(ours, theirs, (*word, code))


def _last_output(machine: Machine, word: Codes) -> list[Symbol]:
    """Empty if there is none."""
    last = machine.trace(word, machine.initial)[len(word) - 1 :]
    return [machine.values[label] for label in last]
