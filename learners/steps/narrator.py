"""What the learners that explain their moves have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeAlias

from querist.automata.drawing import Diagram
from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.steps.spelling import Speller
from querist.learners.steps.step import Step
from querist.learners.steps.table_view import TableView
from querist.queries.gateway import Gateway

OnStep: TypeAlias = Callable[[Step], object]


class Narrated:
    """A learner that can explain its moves."""

    def __init__(self, on_step: OnStep | None = None) -> None:
        """`on_step` is called with a `Step` after each move, until it returns False."""
        self.on_step = on_step


class Narrator(ABC):
    """Turns a learner's moves into steps. It reads stored answers, and never asks.

    It is false when nobody listens, so that ``if narrator: narrator.moved()`` costs nothing.
    """

    def __init__(self, on_step: OnStep | None, gateway: Gateway) -> None:
        self._on_step, self._gateway, self._answers = on_step, gateway, gateway.tree

    def __bool__(self) -> bool:
        return self._on_step is not None

    @abstractmethod
    def _access(self) -> Sequence[int]:
        """The node of each state in the observation tree."""

    @abstractmethod
    def _machine(self) -> Machine:
        """The hypothesis as it stands."""

    @cached_property
    def _spell(self) -> Speller:
        return Speller(self._gateway.alphabet, self._answers.outputs.values)

    def _word(self, node: int) -> str:
        return self._spell.word(self._answers.word(node))

    def _state(self, state: int) -> str:
        return self._spell.state(self._answers.word(self._access()[state]), state)

    def _hypothesis(self) -> Machine:
        words = list(map(self._answers.word, self._access()))
        return self._spell.with_state_names(self._machine(), words)

    def _disagreement(self, word: Codes, hypothesis: Machine, start: int = 0) -> str:
        real = self._answers.known(word, self._access()[start])
        predicted = self._spell.answer(hypothesis.trace(word, start)[-1:])
        return f"the system gives {self._spell.answer([real])}, and the hypothesis {predicted}"

    def _tell(
        self,
        action: str,
        explanation: str,
        view: TableView | Diagram,
        counterexample: Codes | None = None,
        hypothesis: Machine | None = None,
    ) -> None:
        step = Step(
            action,
            explanation,
            view if isinstance(view, TableView) else None,
            view if isinstance(view, Diagram) else None,
            hypothesis or self._hypothesis(),
            None if counterexample is None else self._gateway.alphabet.decode(counterexample),
            self._gateway.meter.resets,
        )
        if self._on_step is not None and self._on_step(step) is False:
            self._on_step = None
