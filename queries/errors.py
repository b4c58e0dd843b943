"""The ways in which a system can let a run down."""

from typing import Any

from querist.automata.errors import QueristError
from querist.automata.symbols import Symbol, Word, show, show_word


class SystemFault(QueristError):
    """The system raised, hung or went away. The run ends with the best model so far."""

    @classmethod
    def raised(cls, error: BaseException, word: Word) -> "SystemFault":
        where = f"on {show_word(word):.200}" if word else "before any input"
        return cls(f"the system raised {type(error).__name__} {where}: {error}")


class NondeterminismError(QueristError):
    """One word gave two answers."""

    result: Any = None
    """The run up to that point, with the best model so far."""

    def __init__(self, word: Word, first: Symbol, second: Symbol) -> None:
        super().__init__(
            f"the system is not deterministic: {show_word(word)} "
            f"gave {show(first)} and then {show(second)}"
        )
        self.word = word


class TakeBack(QueristError):
    """Raised by a system in place of an answer, to withdraw the one it gave before.

    That answer is forgotten, and asked for again.
    """


class JournalError(QueristError):
    """A journal cannot be read or written, or does not describe the live system."""
