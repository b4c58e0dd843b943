"""Systems written for AALpy. Nothing here imports it."""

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
