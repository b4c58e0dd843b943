"""A word with the outputs that one or two sides give to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import (
    UNKNOWN,
    Codes,
    Symbol,
    Word,
    identity,
    show,
    show_distinctly,
    show_word,
)

MAX_ROWS = 60


class Step(NamedTuple):
    inputs: Word
    """One input; or a whole word, if only its answer is known; or none, for the first output."""
    outputs: tuple[Symbol, ...]
    """One for each side. It is `UNKNOWN` where a partial model has no such step."""

    @property
    def differs(self) -> bool:
        return len(set(map(identity, self.outputs))) > 1

    def shown(self) -> list[str]:
        """The inputs, then each output."""
        outputs = show_distinctly(self.outputs) if self.differs else map(show, self.outputs)
        return [show_word(self.inputs), *outputs]


@dataclass(frozen=True)
class Trace:
    sides: tuple[str, ...]
    steps: tuple[Step, ...]
    loop: int = 0
    """How many of the last steps repeat for ever."""

    @classmethod
    def of(cls, word: Word, outputs: dict[str, Sequence[Symbol]], loop: int = 0) -> "Trace":
        """Each side has an output for each input, or just one for the whole word."""
        columns = list(zip(*outputs.values()))
        inputs = [(symbol,) for symbol in word] if len(columns) == len(word) else [word]
        return cls(tuple(outputs), tuple(map(Step, inputs, columns)), loop)

    @property
    def word(self) -> Word:
        if len(self.steps) == 1:  # A whole word, which stays a string for a model of text.
            return self.steps[0].inputs
        return tuple(symbol for step in self.steps for symbol in step.inputs)

    def __str__(self) -> str:
        rows = [(["input", *self.sides], False)]
        rows += [(_cells(step), step.differs) for step in self.steps]
        if len(rows) > MAX_ROWS:
            gap = [f"({len(rows) - MAX_ROWS:,} more steps)", *[""] * len(self.sides)]
            rows[MAX_ROWS // 2 : -MAX_ROWS // 2] = [(gap, False)]
        widths = [max(map(len, column)) for column in zip(*(cells for cells, _ in rows))]
        lines = [
            ("> " if marked else "  ") + "  ".join(map(str.ljust, cells, widths)).rstrip()
            for cells, marked in rows
        ]
        if self.loop > MAX_ROWS // 2:
            lines.append(f"  (the last {self.loop:,} steps repeat for ever)")
        elif self.loop:
            lines.insert(-self.loop, "  (from here on, repeated for ever)")
        return "\n".join(lines)


def _cells(step: Step) -> list[str]:
    """A long output on which the sides agree is spelled out once."""
    inputs, first, *others = step.shown()
    return [inputs, first, *("(same)" if o == first and len(o) > 12 else o for o in others)]


def outputs_of(model: Model, word: Word) -> list[Symbol]:
    """What `Trace.of` takes: a machine's output at each step, or else the model's answer."""
    if isinstance(model, MealyProduct) and word:
        return list(model.run(word))
    if not isinstance(model, Machine) or not word:
        return [model.answer(word)]
    labels = model.trace(model.alphabet.encode(word), model.initial)
    return [model.values[label] for label in labels] + [UNKNOWN] * (len(word) - len(labels))


def trace_of(machine: Machine, codes: Codes, loop: int = 0) -> Trace:
    """An encoded word with the machine's outputs."""
    word = machine.alphabet.decode(codes)
    return Trace.of(word, {"model": outputs_of(machine, word)}, loop)


def indented(blocks: Iterable[object]) -> str:
    return "\n".join(f"  {line}" for block in blocks for line in str(block).splitlines())
