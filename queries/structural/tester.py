"""The default tester of tree automata and grammars."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.probabilistic import EmptyLanguageError
from querist.automata.symbols import ACCEPT, Codes, Word, show
from querist.automata.trees import Grammar, TreeAutomaton
from querist.automata.trees.grammar import Token
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Tester, Trial
from querist.queries.oracles import Metered
from querist.queries.structural.forest import Forest
from querist.queries.structural.guesses import Guesses

_DRAWS_PER_RULE = 10
_LONGER = 5
"""How much longer guessing goes on while accepted trees are few, or a terminal is unused."""
_FEW = 50
_SMALL_GRAMMAR = 5
_MOST_EFFORT = 100


@dataclass(frozen=True)
class RandomTrees(Tester):
    """Tries missing rules, the smallest trees, and accepted trees with one part replaced."""

    tests: int = 2000
    """Random tests of each hypothesis, before `effort` scales them."""
    guesses: int = 20_000
    """The same for tests of the rules that it lacks."""
    oracle: object = None
    """Answers positive sampling queries, which then take the place of those guesses."""

    @property
    def method(self) -> str:
        return f"{'missing rules' if self.oracle is None else 'sampled'}, small and random trees"

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        if not isinstance(hypothesis, TreeAutomaton):
            raise UsageError("RandomTrees tests tree automata only")
        # Stored answers come last: there may be far more of them than it takes to refute.
        gateway = trial.gateway
        trial.begin(self.method)
        found = gateway.test(hypothesis, self.words(hypothesis, trial))
        if found is None and (found := gateway.stored_conflict(hypothesis)) is None:
            self._check_symbols(hypothesis, trial)
            return None
        return gateway.alphabet.decode(found)

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        assert isinstance(hypothesis, TreeAutomaton)
        forest = Forest(hypothesis, trial.rng, [*trial.examples, *trial.counterexamples])
        if not forest.parts:
            return
        wider = self._guesses if self.oracle is None else self._samples
        beyond, small = wider(hypothesis, trial), forest.small_trees()
        for _ in trial.repeats(self.tests):
            yield from islice(beyond, 2)
            yield forest.test()
            for tree in islice(small, 1):
                before, after = trial.rng.choice(forest.contexts)
                yield tree
                yield before + tree + after
        yield from beyond

    def _guesses(self, hypothesis: TreeAutomaton, trial: Trial) -> Iterator[Codes]:
        guesses, unit = iter(Guesses(hypothesis)), self.guesses * min(trial.effort, _MOST_EFFORT)
        # A grammar's rules are few, and far apart.
        grammar = isinstance(hypothesis, Grammar)
        scale = min(max(1, len(hypothesis) / _SMALL_GRAMMAR), _LONGER) if grammar else 1
        yield from islice(guesses, int(unit * scale))
        if (grammar and _unused_leaves(hypothesis)) or trial.gateway.tree.label.count(
            ACCEPT
        ) < _FEW:
            yield from islice(guesses, int(unit * (_LONGER - scale)))

    def _samples(self, hypothesis: TreeAutomaton, trial: Trial) -> Iterator[Codes]:
        oracle = Metered(self.oracle, trial.gateway.dispatcher, trial.rng)
        with suppress(EmptyLanguageError):
            for _ in trial.repeats(self.tests + _DRAWS_PER_RULE * len(hypothesis.rules)):
                if not hypothesis.answer(tree := oracle.positive()):
                    yield hypothesis.alphabet.encode(tree)

    def _check_symbols(self, hypothesis: TreeAutomaton, trial: Trial) -> None:
        # A grammar's terminals were listed because its rules use them.
        guessed = self.oracle is None and isinstance(hypothesis, Grammar)
        if guessed and (unused := _unused_leaves(hypothesis)):
            raise Stop(
                StopReason.INCONCLUSIVE,
                f"found no rule that uses {', '.join(unused):.200}; give a skeleton for each in "
                "examples, or leave it out of the terminals",
            )
        if ACCEPT not in trial.gateway.tree.label:
            note = "No accepted tree was seen; give one in examples."
            trial.establish(notes=(*trial.evidence.notes, note))


def _unused_leaves(automaton: TreeAutomaton) -> list[str]:
    return [
        show(label)
        for code, (label, arity) in enumerate(automaton.alphabet)
        if not (arity or label is None or (code,) in automaton.rules)
        and not (isinstance(label, Token) and label.ignored)
    ]
