"""An account of what a run established about its model."""

from dataclasses import dataclass

from querist.automata.symbols import Symbol, Word, show, show_word
from querist.automata.wording import counted
from querist.queries.growth import Pump


@dataclass(frozen=True)
class Instability:
    """Answers that the system itself contradicted, and that a vote overruled."""

    overruled: int
    answers: int
    """How many answers the system gave from the first conflict on."""
    word: Word
    """The word that was outvoted most often."""
    kept: Symbol
    dropped: Symbol

    def __str__(self) -> str:
        return (
            f"The system is unstable: {self.overruled:,} of {self.answers:,} answers "
            f"{'was' if self.overruled == 1 else 'were'} outvoted; {show_word(self.word):.200} "
            f"gave {show(self.dropped):.80} as well as {show(self.kept):.80}. "
            "If this is not noise, check that a reset clears all state."
        )


@dataclass(frozen=True)
class Evidence:
    methods: tuple[str, ...] = ()
    """The ways in which the model was tested."""
    exact: bool = False
    """A teacher who knows the target confirmed the model."""
    extra_states: int | None = None
    """The model is right unless the system has more than this many states beyond the model's."""
    epsilon: float | None = None
    delta: float | None = None
    """With probability 1 - `delta`, at most `epsilon` of the sampled distribution is wrong."""
    resets: int = 0
    symbols: int = 0
    """The effort that went into testing this model, since the last counterexample."""
    pump: Pump | None = None
    """The word whose repetition kept adding states, if that ended the run."""
    instability: Instability | None = None
    notes: tuple[str, ...] = ()

    def claims(self) -> list[str]:
        """The evidence in sentences."""
        claims = []
        if self.exact:
            claims.append("The model equals the known target.")
        elif self.methods:
            spent = (("query", self.resets), ("input", self.symbols))
            effort = " and ".join(counted(count, unit) for unit, count in spent if count)
            effort = f"{effort} since the last counterexample" if effort else "the stored answers"
            claims.append(f"No difference in {effort} ({', '.join(self.methods)}).")
        else:
            claims.append("The model was not tested.")
        if self.extra_states is not None:
            extra = self.extra_states
            bound = f"up to {counted(extra, 'more state')}" if extra else "no more states"
            claims.append(f"Testing was complete for systems with {bound} than the model.")
        if self.epsilon is not None and self.delta is not None:
            claims.append(
                f"With probability at least {1 - self.delta:.12g}, the model is wrong on at most "
                f"{self.epsilon:g} of the sampled distribution."
            )
        if self.methods and len(claims) == 1 and not self.exact:
            claims.append("No bound on hidden states was proved.")
        if self.instability is not None:
            claims.append(str(self.instability))
        return [*claims, *self.notes]

    def __str__(self) -> str:
        return " ".join(self.claims())
