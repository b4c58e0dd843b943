"""A person who answers the questions, and judges the hypotheses."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from querist.automata.errors import QueristError, UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.symbols import Alphabet, Symbol, Word, show, show_distinctly, show_word
from querist.queries.errors import SystemFault, TakeBack

if TYPE_CHECKING:
    from querist.queries.equivalence import Trial

UNDO = "undo"
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}


class _Questioned:
    """Asks a person, who also judges each hypothesis: testing would take too many questions."""

    step_timeout = None

    def __init__(self, alphabet: Iterable[Symbol], ask: Callable[[str], str] = input) -> None:
        """`ask` shows a question and gives the line that is typed in answer."""
        self.alphabet = alphabet if isinstance(alphabet, str) else Alphabet(alphabet)
        self.fingerprint = type(self).__name__
        self._ask = ask
        self._preface = f"Answer {UNDO} to take back your previous answer.\n"

    def spawn(self, index: int) -> _Questioned:
        if index:
            raise UsageError("a person answers one question at a time, so use one worker")
        return self

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        if not isinstance(hypothesis, Machine):
            raise UsageError("a person can judge DFAs, Moore and Mealy machines only")
        gateway = trial.gateway
        found = gateway.stored_conflict(hypothesis)
        if found is None:
            trial.begin("a person's judgement")
            self._preface += f"\nIs this right?\n{_table(hypothesis)}\n"
        while found is None:
            text = self._line(
                "Give a word that it gets wrong (ε is the empty one), or press Enter: "
            )
            if not text:
                return None
            try:
                word = gateway.alphabet.encode(self._parse(text))
            except (QueristError, ValueError) as error:
                self._preface += f"{error}\n"
                continue
            found = gateway.refute(hypothesis, word)
            if found is None:
                self._preface += "The model already agrees with you there.\n"
        return gateway.alphabet.decode(found)

    def _line(self, question: str) -> str:
        preface, self._preface = self._preface, ""
        try:
            text = self._ask(preface + question).strip()
        except EOFError:
            raise SystemFault("the input ended before the questions did") from None
        if text.lower() == UNDO:
            raise TakeBack
        return text

    def _parse(self, text: str) -> Iterable[Symbol]:
        if text == "ε":
            return ()
        if isinstance(self.alphabet, str):
            return text if " " in self.alphabet else text.replace(" ", "")
        named = dict(zip(show_distinctly(self.alphabet), self.alphabet))
        return [named.get(name, name) for name in shlex.split(text)]


class Person(_Questioned):
    """Says whether words belong to a language."""

    def __call__(self, word: str | Word) -> bool:
        shown = f'"{word}"' if word and isinstance(word, str) else show_word(tuple(word))
        while (answer := _ANSWERS.get(self._line(f"Is {shown} accepted? [y/n] ").lower())) is None:
            self._preface = f"Answer y, n or {UNDO}.\n"
        return answer


class Operator(_Questioned):
    """Works a device by hand, and types what it does."""

    def reset(self) -> None:
        self._preface += "\nReset the system.\n"

    def step(self, symbol: Symbol) -> str:
        while not (output := self._line(f"Give it {show(symbol)}. What happens? ")):
            self._preface = "Name the output, for instance: nothing\n"
        return output


def _table(machine: Machine) -> str:
    """A row for each state, the initial one marked, and a column for each input."""
    outputs = machine.shown_outputs()
    rows = [["", *show_distinctly(machine.alphabet)]]
    for state, (targets, labels) in enumerate(zip(machine.transitions, machine.labels)):
        name = ("→ " if state == machine.initial else "  ") + machine.name(state)
        cells = list(map(machine.name, targets))
        if machine.labels_edges:
            cells = [f"{outputs[label]} → {cell}" for label, cell in zip(labels, cells)]
        else:
            output = outputs[labels[0]]
            name += f" ({ {'True': 'accepts', 'False': 'rejects'}.get(output, output) })"
        rows.append([name, *cells])
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
