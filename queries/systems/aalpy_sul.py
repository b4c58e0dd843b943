"""Systems written for AALpy. Nothing here imports it."""

from collections.abc import Sequence
from typing import Any, Literal

from querist.automata.symbols import Symbol

_OUTPUTS_ON_STATES = ("Dfa", "MooreMachine")


def is_sul(system: object) -> bool:
    """Whether an object or a class has the methods of AALpy's ``SUL``."""
    return all(callable(getattr(system, name, None)) for name in ("pre", "step", "post"))


class AalpySystem:
    """An AALpy ``SUL``, unchanged: each query is ``pre()``, some steps, then ``post()``."""

    def __init__(
        self, sul: Any, outputs_on: Literal["states", "transitions"] | None = None
    ) -> None:
        """With outputs on states, ``step(None)`` gives the first one, as in AALpy.

        By default they are on transitions, unless the SUL plays one of AALpy's own DFAs or Moore
        machines.
        """
        automaton = getattr(sul, "automaton", None)
        on_states = type(automaton).__name__ in _OUTPUTS_ON_STATES
        self.sul = sul
        self.outputs_on = outputs_on or ("states" if on_states else "transitions")
        self.alphabet = getattr(sul, "alphabet", None)
        if self.alphabet is None and hasattr(automaton, "get_input_alphabet"):
            self.alphabet = getattr(automaton, "get_input_alphabet")()  # noqa: B009
        self._in_query = False

    def reset(self) -> Symbol:
        self.close()
        self.sul.pre()
        self._in_query = True
        return self.sul.step(None) if self.outputs_on == "states" else None

    def step(self, symbol: Symbol) -> Symbol:
        return self.sul.step(symbol)

    def close(self) -> None:
        if self._in_query:
            self._in_query = False
            self.sul.post()


class AalpyQueries:
    """A ``SUL`` that overrides ``query``, as a function: AALpy's learners call nothing else."""

    def __init__(self, system: AalpySystem) -> None:
        self._sul, self.alphabet, self.outputs_on = system.sul, system.alphabet, system.outputs_on
        self.fingerprint = (self._sul if isinstance(self._sul, type) else type(self._sul)).__name__

    def __call__(self, word: Sequence[Symbol]) -> Any:
        if isinstance(self._sul, type):
            self._sul = self._sul()
        if self.outputs_on == "states":
            return self._sul.query(tuple(word))[-1]
        return self._sul.query(tuple(word)) if word else ()


def answers_whole_words(sul: object) -> bool:
    """Whether a ``SUL`` has a ``query`` of its own."""
    query = getattr(sul, "query", None)
    return callable(query) and getattr(query, "__module__", None) != "aalpy.base.SUL"
