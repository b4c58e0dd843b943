"""Errors that come from a system or its journal."""

from collections.abc import Sequence
from typing import Any, Self

from querist.automata.errors import QueristError
from querist.automata.symbols import Symbol, Word, show, show_word


class SystemFault(QueristError):
    """The system raised, hung or went away. The run ends with the best model so far."""

    @classmethod
    def raised(cls, error: BaseException, word: Word) -> "SystemFault":
        detail = " ".join(str(error).split())
        what = "failed" if isinstance(error, cls) else f"raised {type(error).__name__}"
        return cls(f"the system {what} {_where(word)}" + (f": {detail}" if detail else ""))

    @classmethod
    def hung(cls, seconds: float, word: Word) -> "SystemFault":
        return cls(
            f"the system gave no answer within {seconds:g} s {_where(word)}; "
            "raise step_timeout if it is only slow"
        )

    @classmethod
    def unavailable(cls, symptom: str, seconds: float) -> "SystemFault":
        return cls(
            f"the system is down ({symptom:.200}) and did not come back within {seconds:.0f} s; "
            "if it is running, check that its reset brings it back"
        )


class Unavailable(SystemFault):
    """Raised by a system that is down for the moment. The run waits, and asks again."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """The seconds for which the system asked to be left alone, if it said."""


class LateReply(SystemFault):
    """Data arrived after the step that caused it had returned. The message names the setting."""

    def __init__(self, message: str, corrected: bool = False) -> None:
        super().__init__(message)
        self.corrected = corrected
        """Whether the system has adapted, so that the run can discard its answers and go on."""


def _where(word: Word) -> str:
    return f"on {show_word(word):.200}" if word else "before any input"


class NondeterminismError(QueristError):
    """One word gave two answers, and a vote could not choose between them."""

    result: Any = None
    """The run up to that point, with the best model so far."""

    def __init__(
        self, word: Word, first: Symbol, second: Symbol, cause: str = "", counts: Sequence[int] = ()
    ) -> None:
        super().__init__(word, first, second, cause, counts)
        self.counts = counts
        """If chance decides: how often each answer came, and how often the word was asked."""
        self.word = word
        """The shortest word that was seen to give two answers."""
        self.answers = first, second
        self.cause = cause

    def __str__(self) -> str:
        first, second = map(show, self.answers)
        if first == second:
            first, second = map(repr, self.answers)
        gave = f"{first:.120} and then {second:.120}"
        if self.counts:
            gave = "{3:.120} in {0} and {4:.120} in {1} of {2} tries".format(
                *self.counts, first, second
            )
        cause = f"; likely cause: {self.cause}" if self.cause else ""
        return f"the system is not deterministic: {show_word(self.word):.200} gave {gave}{cause}"


class TakeBack(QueristError):
    """Raised by a system in place of an answer, to withdraw the last new one that it gave.

    That answer is forgotten, and asked for again.
    """


class JournalError(QueristError):
    """A journal cannot be read or written, or does not describe the live system."""


class StaleJournalError(JournalError):
    """The live system no longer answers as the journal, or the resumed result, says."""

    @classmethod
    def of(cls, journal: object, question: str, recorded: Symbol, live: Symbol) -> Self:
        """`journal` is its path, or None for a resumed result."""
        since, remedy = f"the journal {journal} was written", "delete the journal or name another"
        if journal is None:
            since, remedy = "the resumed result was learned", "give its model as previous instead"
        return cls(
            f"the system has changed since {since}: {question:.200} gave {show(recorded):.80} "
            f"and now gives {show(live):.80}; {remedy}"
        )
