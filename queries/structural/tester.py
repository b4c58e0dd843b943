"""The default tester of tree automata and grammars."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.automata.probabilistic import EmptyLanguageError
from querist.automata.symbols import ACCEPT, Codes, show
from querist.automata.trees import Grammar, TreeAutomaton
from querist.automata.trees.grammar import Token
from querist.automata.wording import counted
from querist.queries.budget import Stop, StopReason
from querist.queries.equivalence import Outcomes, Tester, Trial
from querist.queries.equivalence.base import require_count
from querist.queries.oracles import Metered
from querist.queries.structural import constants
from querist.queries.structural.generation import TreeGenerator
from querist.queries.structural.missing_rules import MissingRules


@dataclass(frozen=True)
class RandomTrees(Tester):
    """Tries missing rules, the smallest trees, and accepted trees with one part replaced."""

    tests: int = 2000
    """Random tests of each hypothesis, before `effort` scales them."""
    guesses: int = 20_000
    """The same for tests of the rules that it lacks."""
    oracle: object = None
    """Answers positive sampling queries, which then take the place of those guesses."""

    def __post_init__(self) -> None:
        require_count("tests", self.tests, 0)
        require_count("guesses", self.guesses, 0)

    @property
    def method(self) -> str:
        return f"{'missing rules' if self.oracle is None else 'sampled'}, small and random trees"

    def search(self, hypothesis: Model, trial: Trial) -> Outcomes:
        if not isinstance(hypothesis, TreeAutomaton):
            raise UsageError("RandomTrees tests tree automata only")
        trial.begin(self.method)
        yield trial.gateway.test(hypothesis, self.words(hypothesis, trial))
        # Stored answers come last: there may be far more of them than it takes to refute.
        yield trial.gateway.stored_conflict(hypothesis)
        self._check_symbols(hypothesis, trial)

    def words(self, hypothesis: Model, trial: Trial) -> Iterator[Codes]:
        assert isinstance(hypothesis, TreeAutomaton)
        rng = trial.dice()
        trees = TreeGenerator(hypothesis, rng, [*trial.examples, *trial.counterexamples])
        if not trees.parts:
            return
        wider = self._guesses if self.oracle is None else self._samples
        beyond, small = wider(hypothesis, trial), trees.small_trees()
        for _ in trial.repeats(self.tests):
            yield from islice(beyond, 2)
            yield trees.test()
            for tree in islice(small, 1):
                before, after = rng.choice(trees.contexts)
                yield tree
                yield before + tree + after
        yield from beyond

    def _guesses(self, hypothesis: TreeAutomaton, trial: Trial) -> Iterator[Codes]:
        missing, longer = MissingRules(hypothesis), constants.LONGER
        guesses, unit = iter(missing), self.guesses * min(trial.effort, constants.MOST_EFFORT)

        def few_accepted() -> bool:
            return trial.gateway.tree.label.count(ACCEPT) < constants.FEW_ACCEPTED

        if not isinstance(hypothesis, Grammar):
            yield from islice(guesses, int(unit))
            yield from islice(missing.hidden_states(), int(unit * constants.HIDDEN[few_accepted()]))
            rules = counted(missing.searched + 1, "unknown rule")
            trial.note(f"A part of the language that takes {rules} or more at once may be missing.")
            return
        # A grammar's rules are few and far apart, and too long to try all pairs of them.
        scale = min(max(1, len(hypothesis) / constants.SMALL_GRAMMAR), longer)
        yield from islice(guesses, int(unit * scale))
        if few_accepted() or _unused_leaves(hypothesis):
            yield from islice(guesses, int(unit * (longer - scale)))

    def _samples(self, hypothesis: TreeAutomaton, trial: Trial) -> Iterator[Codes]:
        oracle = Metered(self.oracle, trial.gateway.dispatcher, trial.rng)
        with suppress(EmptyLanguageError):
            for _ in trial.repeats(self.tests + constants.DRAWS_PER_RULE * len(hypothesis.rules)):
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
            trial.note("No accepted tree was seen; give one in examples.")


def _unused_leaves(automaton: TreeAutomaton) -> list[str]:
    return [
        show(label)
        for code, (label, arity) in enumerate(automaton.alphabet)
        if not (arity or label is None or (code,) in automaton.rules)
        and not (isinstance(label, Token) and label.ignored)
    ]
