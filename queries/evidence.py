"""An account of what a run established about its model."""

from dataclasses import dataclass

from querist.queries.growth import Pump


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
    notes: tuple[str, ...] = ()

    def claims(self) -> list[str]:
        """The evidence in sentences."""
        claims = []
        if self.exact:
            claims.append("The model equals the known target.")
        elif self.methods:
            claims.append(
                f"No difference in {self.resets:,} queries and {self.symbols:,} inputs since the "
                f"last counterexample ({', '.join(self.methods)})."
            )
        else:
            claims.append("The model was not tested.")
        if self.extra_states is not None:
            claims.append(
                "Testing was complete for systems with up to "
                f"{self.extra_states} more state{'s' * (self.extra_states != 1)} than the model."
            )
        if self.epsilon is not None and self.delta is not None:
            claims.append(
                f"With probability at least {1 - self.delta:.12g}, the model is wrong on at most "
                f"{self.epsilon:g} of the sampled distribution."
            )
        if self.methods and len(claims) == 1 and not self.exact:
            claims.append("No bound on hidden states was proved.")
        return [*claims, *self.notes]

    def __str__(self) -> str:
        return " ".join(self.claims())
