"""What every kind of model offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from copy import copy
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, ParamSpec, Self, TypeVar

from querist.automata.drawing import Diagram
from querist.automata.errors import LimitError, ModelError, UsageError
from querist.automata.symbols import Alphabet, Symbol, Word, identity
from querist.automata.wording import counted

if TYPE_CHECKING:
    import graphviz
    import networkx

P = ParamSpec("P")
R = TypeVar("R")


class Model(ABC):
    """An immutable automaton with states ``0 .. len(model) - 1``."""

    kind: ClassVar[str]
    """The name of this type of model in files and messages."""

    compares_with_dfa: ClassVar[bool] = False
    """Whether it is no machine, but its `shortest_difference` takes a DFA."""

    alphabet: Alphabet

    unfinished: str | None = None
    """Why learning stopped before this model was established; None if it did not stop early."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is immutable")

    def _freeze(self, **fields: object) -> None:
        """Set fields, during construction only."""
        self.__dict__.update(fields)

    def _state(self, state: int) -> int:
        if type(state) is not int or not 0 <= state < len(self):
            raise ModelError(f"{state!r} is not a state: they are numbered 0 to {len(self) - 1}")
        return state

    def as_unfinished(self, reason: str) -> Self:
        """A copy that records that learning stopped early, and why."""
        if not isinstance(reason, str) or not reason.strip():
            raise UsageError(f"the reason why a model is unfinished is a text, not {reason!r:.40}")
        marked = copy(self)
        marked._freeze(unfinished=" ".join(reason.split()))
        return marked

    @abstractmethod
    def __len__(self) -> int:
        """The number of states."""

    @abstractmethod
    def answer(self, word: Iterable[Symbol]) -> Any:
        """What a system that behaves like this model answers to the whole `word`."""

    @abstractmethod
    def shortest_difference(self, other: Self) -> Word | None:
        """A shortest word that the two models answer differently, or None if there is none."""

    def agrees(self, word: Iterable[Symbol], answer: Symbol) -> bool:
        """Whether a system's `answer` to `word` is the one that this model predicts."""
        return identity(self.answer(word)) == identity(answer)

    def equivalent(self, other: Self) -> bool:
        return self.shortest_difference(other) is None

    def reduced(self) -> Self:
        """This model without what a learner may have left in it to no purpose."""
        return self

    def simplest(self, max_states: int | None = None) -> Model:
        """The same behaviour in the plainest kind of model that stays small."""
        return self

    def diagram(self, *, show_all: bool = False) -> Diagram:
        """What a picture of this model shows. With `show_all`, nothing is folded away."""
        raise ModelError(f"a {type(self).__name__} cannot be drawn")

    def to_graphviz(self, **drawing: Any) -> graphviz.Digraph:
        """The picture as a graph of the `graphviz` package, to restyle or extend."""
        return self.diagram(**drawing).to_graphviz()

    def to_networkx(self) -> networkx.MultiDiGraph:
        """The whole model as a graph whose nodes are its states."""
        return self.diagram(show_all=True).to_networkx()

    def _repr_svg_(self) -> str | None:
        """Notebooks show the picture or, for a model too large to draw, the `repr`."""
        try:
            return self.diagram().to_svg()
        except LimitError:
            return None

    def __repr__(self) -> str:
        mark = "" if self.unfinished is None else ", unfinished"
        return f"<{type(self).__name__}: {self._summary()}{mark}>"

    def _summary(self) -> str:
        return f"{counted(len(self), 'state')}, {counted(len(self.alphabet), 'input')}"


class NamedStates(Model):
    """A model that remembers what its states were called."""

    names: tuple[str, ...] | None
    """What the states were called where the model came from."""

    def name(self, state: int) -> str:
        return f"s{state}" if self.names is None else self.names[state]


def keeps_unfinished(function: Callable[P, R]) -> Callable[P, R]:
    """Decorate a function that makes a model or a diagram from models.

    If an argument is unfinished, so is the resulting model, and a diagram says so in a note.
    """

    @wraps(function)
    def marking(*arguments: P.args, **options: P.kwargs) -> R:
        made: Any = function(*arguments, **options)
        for given in (*arguments, *options.values()):
            if isinstance(given, Model) and given.unfinished is not None:
                if isinstance(made, Diagram):
                    made = made.with_notes(f"Unfinished, and may be wrong: {given.unfinished}")
                elif made.unfinished is None:
                    made = made.as_unfinished(given.unfinished)
                break
        return made  # type: ignore[no-any-return]

    return marking


def common_alphabet(left: Model, right: Model) -> Alphabet:
    """The inputs of two models, in an order that does not depend on which model comes first."""
    ours, theirs = left.alphabet.identities(), right.alphabet.identities()
    if list(ours) == list(theirs):
        return left.alphabet
    if ours != theirs:
        odd = next(
            symbol
            for symbol in left.alphabet + right.alphabet
            if symbol not in left.alphabet or symbol not in right.alphabet
        )
        raise ModelError(f"the alphabets differ: only one model has the input {odd!r}")
    return Alphabet(sorted(left.alphabet, key=repr))
