"""Queries that submit a whole language, as the systems and equivalence oracles of a run."""

from collections.abc import Iterable
from dataclasses import dataclass

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.nfa import NFA
from querist.automata.symbols import Alphabet, Symbol, Word
from querist.queries.equivalence import Trial
from querist.queries.oracles.metered import Metered
from querist.queries.oracles.protocols import StrongEquivalence


def finite_dfa(words: Iterable[Iterable[Symbol]], alphabet: Iterable[Symbol]) -> DFA:
    """The partial DFA, shaped as a tree, that accepts just these words."""
    inputs = Alphabet(alphabet)
    rows: list[list[int | None]] = [[None] * len(inputs)]
    accepting = []
    for word in words:
        state = 0
        for code in inputs.encode(word):
            target = rows[state][code]
            if target is None:
                target = rows[state][code] = len(rows)
                rows.append([None] * len(inputs))
            state = target
        accepting.append(state)
    return DFA(inputs, rows, accepting)


def language_of(model: Model) -> DFA:
    if isinstance(model, NFA):
        return model.to_dfa()
    if not isinstance(model, DFA):
        raise UsageError(f"these queries are about a DFA's language, not a {type(model).__name__}")
    return model


@dataclass(frozen=True)
class OracleEquivalence:
    """Checks each hypothesis with one strong equivalence query, which the budget pays for."""

    oracle: StrongEquivalence

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        trial.begin("strong equivalence queries")
        word = Metered(self.oracle, trial.gateway.dispatcher).counterexample(
            language_of(hypothesis)
        )
        trial.establish(exact=word is None)
        return word


@dataclass(frozen=True)
class InclusionEquivalence:
    """Checks each hypothesis with a subset query and then a superset query."""

    oracle: object

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        trial.begin("subset and superset queries")
        oracle, dfa = Metered(self.oracle, trial.gateway.dispatcher), language_of(hypothesis)
        word = oracle.excess(dfa)
        if word is None:
            word = oracle.missing(dfa)
        trial.establish(exact=word is None)
        return word
