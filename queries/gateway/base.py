"""What every gateway is made from, and what the driver needs of it, whatever its store."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from querist.automata.machines import Machine, Mealy
from querist.automata.model import Model
from querist.automata.symbols import NO_LABEL, Alphabet, Codes, Outputs, Symbol, Word
from querist.queries.dispatch import Dispatcher
from querist.queries.evidence import Evidence
from querist.queries.growth import GrowthWatch

if TYPE_CHECKING:
    from querist.automata.parts import MealyProduct
    from querist.automata.samples import Trace

Judge: TypeAlias = Callable[[Any, Word, Symbol], bool]


class Hints(NamedTuple):
    """What may choose the questions, and is never evidence."""

    previous: tuple[Machine, ...] = ()
    """Earlier models, each over its own alphabet."""
    traces: tuple["Trace", ...] = ()
    """Recorded sessions."""
    names: tuple[str, ...] = ()
    """The file name of each earlier model, or "" for an object."""
    keywords: tuple[str, ...] = ()
    """Strings that a system of text may treat specially."""
    products: tuple["MealyProduct", ...] = ()
    """Earlier models that are products."""


class Prices(NamedTuple):
    """What a reset and each input cost, in ordinary inputs."""

    reset: float
    inputs: Sequence[float]


@dataclass(frozen=True)
class GatewaySetup:
    alphabet: Alphabet
    labels_edges: bool
    """Whether the model is a Mealy machine, which has no answer to the empty word."""
    text: bool = False
    """Whether a function takes strings and not tuples."""
    examples: tuple[Codes, ...] = ()
    """Words whose answers even a best guess must get right."""
    hints: Hints = field(default_factory=Hints)
    growth: GrowthWatch | None = None
    known: Any = None
    """The `observations` of an earlier result, to start from."""
    earlier: Model | None = None
    """The model of that result."""
    doubted: bool = False
    """Whether that result ended in a diagnosis."""
    fallible: bool = False
    """Whether to repeat some answers that nothing else would, in case they are wrong."""
    judge: Judge | None = None
    """Says whether a hypothesis fits a word's answer, where `Model.agrees` cannot."""
    answers_are_words: bool = False
    """Whether the cost is to record the length of the longest answer."""
    divisible: bool = False
    """Whether a hypothesis may be a `MealyProduct`: no tester or observer needs it as one table."""

    @property
    def tabular(self) -> bool:
        """Whether a machine has a column for each input, and its labels are the answers."""
        return self.judge is None and type(self.alphabet) is Alphabet


class BaseGateway(ABC):
    """Any call that asks may raise `Stop` or `SystemFault`."""

    def __init__(self, dispatcher: Dispatcher, setup: GatewaySetup) -> None:
        self.dispatcher, self.setup = dispatcher, setup
        self.meter, self.width = dispatcher.meter, dispatcher.width
        """`width` queries can run at once. Callers that have a choice ask that many together."""
        self.alphabet, self.labels_edges = setup.alphabet, setup.labels_edges
        self.examples, self.hints, self.growth = setup.examples, setup.hints, setup.growth
        self._latest: Model | None = None
        self._prices: dict[int, Prices] = {}

    @property
    @abstractmethod
    def observations(self) -> Any:
        """The store, which a result keeps."""

    @property
    def latest(self) -> Model | None:
        """The hypothesis that was proposed last."""
        return self._latest

    @property
    def prices(self) -> Prices:
        """The same object for as long as no price changes."""
        stopwatch = self.dispatcher.stopwatch
        if stopwatch.version not in self._prices:
            inputs = list(map(stopwatch.price, self.alphabet))
            self._prices = {stopwatch.version: Prices(stopwatch.reset, inputs)}
        return self._prices[stopwatch.version]

    def propose(self, hypothesis: Model) -> None:
        """Called by the driver with each hypothesis, before it is tested."""
        self._latest = hypothesis

    def blank_model(self) -> Machine:
        """The model of a run that ended before its learner had one."""
        width = len(self.alphabet)
        rows, labels = [(0,) * width], [(NO_LABEL,) * width]
        return Mealy.from_codes(self.alphabet, rows, labels, Outputs().values)

    def drain(self, *, patient: bool) -> None:  # noqa: B027
        """Count and store the queries still under way, or cut them short if not `patient`."""

    def remarks(self, evidence: Evidence) -> Evidence:
        """`evidence` with what the gateway has to say about the system's answers."""
        return replace(evidence, notes=(*evidence.notes, *self.dispatcher.notes))
