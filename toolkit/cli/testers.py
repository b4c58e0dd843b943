"""The options that say how a model is tested, and for how long."""

from collections.abc import Callable
from enum import StrEnum
from typing import Annotated

from typer import Option

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.queries import equivalence as oracles
from querist.queries.equivalence import Equivalence


class Method(StrEnum):
    AUTO = "auto"
    EXACT = "exact"
    PAC = "pac"
    W = "w"
    WP = "wp"
    HYBRID_ADS = "hybrid-ads"
    RANDOM_WP = "random-wp"
    RANDOM_WORDS = "random-words"
    RANDOM_WALK = "random-walk"


Tester = Annotated[
    Method,
    Option(
        "--equivalence",
        case_sensitive=False,
        metavar="METHOD",
        help=f"How to test: {', '.join(Method)}.",
    ),
]
ExtraStates = Annotated[
    int | None,
    Option(metavar="K", help="Test completely for systems with up to K states beyond the model."),
]
Epsilon = Annotated[float | None, Option(metavar="E", help="The error that PAC testing allows.")]
Delta = Annotated[float | None, Option(metavar="D", help="The chance that PAC testing may fail.")]
Effort = Annotated[float, Option(metavar="X", help="Scales testing; inf tests until stopped.")]
MaxQueries = Annotated[int | None, Option(metavar="N", help="The most resets or calls.")]
MaxSeconds = Annotated[float | None, Option(metavar="SECONDS", help="The longest to go on.")]
Seed = Annotated[int, Option(metavar="N", help="Fixes every random choice.")]

_COMPLETE: dict[Method, Callable[[int | None], Equivalence]] = {
    Method.W: oracles.WMethod,
    Method.WP: oracles.WpMethod,
    Method.HYBRID_ADS: oracles.HybridADS,
}
_RANDOM: dict[Method, type[Equivalence]] = {
    Method.RANDOM_WP: oracles.RandomWp,
    Method.RANDOM_WORDS: oracles.RandomWords,
    Method.RANDOM_WALK: oracles.RandomWalk,
}


def make_tester(
    method: Method,
    system: object,
    extra_states: int | None,
    epsilon: float | None = None,
    delta: float | None = None,
) -> Equivalence | None:
    bounds = {k: v for k, v in (("epsilon", epsilon), ("delta", delta)) if v is not None}
    if bounds and method is not Method.PAC:
        raise UsageError("--epsilon and --delta need --equivalence pac")
    if method in _COMPLETE:
        return _COMPLETE[method](extra_states)
    if extra_states is not None:
        if method is not Method.AUTO:
            raise UsageError(f"--extra-states does not apply to --equivalence {method}")
        return oracles.Chain(oracles.DefaultTester(), oracles.HybridADS(extra_states))
    if method is Method.PAC:
        return oracles.PACEquivalence(**bounds)  # type: ignore[arg-type]
    if method is Method.EXACT:
        if not isinstance(system, Model):
            raise UsageError("--equivalence exact needs a model file as the system")
        return oracles.ExactEquivalence(system)
    return _RANDOM[method]() if method in _RANDOM else None
