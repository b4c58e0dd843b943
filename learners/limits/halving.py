"""The halving algorithm: propose what most candidates say, and a counterexample removes half.

So log₂ of the class's size is enough equivalence queries. The catch is that the majority vote is
seldom in the class, and its DFA can be exponentially larger than any candidate.
"""

from collections.abc import Iterable, Sequence

from querist.automata.errors import LimitError
from querist.automata.graphs import Numbering
from querist.automata.machines import DFA, UNDEFINED
from querist.automata.symbols import ACCEPT
from querist.learners.limits.candidates import CandidateLearner, narrow
from querist.queries.oracles import StrongEquivalence

MAX_VOTES = 2_000_000
"""The most states of the majority's DFA, each counted once for every candidate alive in it."""


def majority(candidates: Sequence[DFA]) -> DFA:
    """The words that more than half of the candidates accept. They share one order of inputs."""
    half, inputs = len(candidates) / 2, candidates[0].alphabet
    places = Numbering([tuple([(voter, dfa.initial) for voter, dfa in enumerate(candidates)])])
    rows, accepting, votes = [], [], 0
    for state, place in enumerate(places):
        if sum(candidates[voter].labels[s][0] == ACCEPT for voter, s in place) > half:
            accepting.append(state)
        row = []
        for code in range(len(inputs)):
            steps = ((voter, candidates[voter].transitions[s][code]) for voter, s in place)
            alive = tuple([step for step in steps if step[1] != UNDEFINED])
            row.append(places.number(alive if len(alive) > half else ()))
        rows.append(row)
        votes += len(place)
        if votes > MAX_VOTES:
            raise LimitError(f"the majority's DFA passes the limit of {MAX_VOTES:,} votes")
    return DFA(inputs, rows, accepting).minimize()


def halve(candidates: Iterable[DFA], oracle: StrongEquivalence) -> DFA:
    """The target, which must be a candidate, from at most log₂ strong equivalence queries."""
    return narrow(candidates, oracle, majority)


class Halving(CandidateLearner):
    """The halving algorithm as a learner for `learn`, which also tests the last candidate."""

    def hypothesis(self) -> DFA:
        return majority(self.remaining)
