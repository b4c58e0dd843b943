"""Proper equivalence queries: the hypothesis must itself belong to a given class."""

from collections.abc import Hashable, Iterable

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.automata.symbols import Alphabet, Word
from querist.queries.oracles.languages import language_of
from querist.queries.oracles.protocols import StrongEquivalence


class ProperEquivalence:
    """Passes strong equivalence queries on to `oracle`, and refuses those outside the class."""

    def __init__(self, oracle: StrongEquivalence, hypotheses: Iterable[DFA] | int) -> None:
        """The class is a list of DFAs, or all complete DFAs of up to a number of states."""
        self._oracle = oracle
        self._most_states = hypotheses if type(hypotheses) is int else 0
        listed = hypotheses if isinstance(hypotheses, Iterable) else ()
        self._languages = set(map(_normal_form, listed))
        if self._most_states < 1 and not self._languages:
            raise UsageError(f"a class is a list of DFAs or a number of states: {hypotheses!r:.60}")

    def counterexample(self, hypothesis: DFA) -> Word | None:
        if not self._most_states:
            if _normal_form(hypothesis) not in self._languages:
                raise UsageError("the query is not proper: its language is not in the class")
        elif (size := len(language_of(hypothesis).complete().minimize())) > self._most_states:
            raise UsageError(
                f"the query is not proper: its language needs {size:,} states, "
                f"and the class allows {self._most_states:,}"
            )
        return self._oracle.counterexample(hypothesis)


def _normal_form(dfa: DFA) -> Hashable:
    """Equal for two DFAs if, and only if, they have the same inputs and language."""
    inputs = Alphabet(sorted(language_of(dfa).alphabet, key=repr))
    minimal = language_of(dfa).with_alphabet(inputs).complete().minimize()
    return tuple(inputs.identities()), minimal.transitions, minimal.labels
