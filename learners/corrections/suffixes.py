"""L* with corrections by a shortest suffix (Becerra-Bonache, Dediu and Tîrnăucă, 2006).

What a word still needs depends only on the state that it reaches, so the corrections form a Moore
machine with the DFA's own states. Its outputs tell more states apart than yes and no can, and many
come free: a correction also answers every word on its way, and a dead end answers all beyond it.
"""

import random
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.machines import DFA, Machine
from querist.automata.model import Model
from querist.automata.symbols import (
    ACCEPT,
    REJECT,
    Codes,
    Outputs,
    Symbol,
    Word,
    show_word,
)
from querist.learners.base import Learner
from querist.learners.corrections.answers import read_correction
from querist.learners.table import RivestSchapire
from querist.queries.dispatch import Dispatcher
from querist.queries.errors import SystemFault
from querist.queries.gateway import Gateway, GatewaySetup, WordGateway
from querist.queries.oracles import Teacher
from querist.queries.oracles.corrections import Completions
from querist.queries.oracles.languages import language_of
from querist.queries.outputs import WordOutputs
from querist.queries.route import WordRoute
from querist.queries.tree import ObservationTree


class CorrectionLStar(Learner):
    """The system returns a shortest accepted word that starts with the given one, or None."""

    asks = "suffix correction"
    shape = "words"
    answers_are_words = True

    def __init__(self, inner: Learner | None = None, *, ordered: bool = False) -> None:
        """
        Args:
            inner: The algorithm that learns the Moore machine; by default Rivest and Schapire's.
            ordered: The system breaks ties in one fixed alphabetical order. Then a suffix's
                symbols identify states, and not just its length.
        """
        self._inner, self._ordered = inner or RivestSchapire(), ordered

    def teacher(self, target: Model) -> object:
        teacher = Teacher(language_of(target))
        return lambda word: teacher.member(word) or teacher.completion(word)

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._needs = _Needs(gateway, self._ordered)
        self._completions = lru_cache(maxsize=1)(Completions)
        self._inner.start(self._needs, rng)

    def refine(self, counterexample: Codes) -> None:
        # A DFA that misjudges a correction is wrong about the system's completion or its own.
        needs, machine = self._needs, self._machine()
        theirs = needs.suffix(counterexample) or ()
        ours = Completions(self.hypothesis()).of_word(counterexample) or ()
        word = needs.test(machine, [counterexample + end for end in ((), theirs, ours)])
        if word is None:
            shown = show_word(machine.alphabet.decode(counterexample))
            raise SystemFault(f"the correction of {shown:.200} contradicts an earlier one")
        self._inner.refine(word)

    def hypothesis(self) -> DFA:
        machine = self._machine()
        labels = [(ACCEPT if label == ACCEPT else REJECT,) for (label,) in machine.labels]
        return DFA.from_codes(
            machine.alphabet, machine.transitions, labels, Outputs().values, machine.initial
        )

    def _machine(self) -> Machine:
        machine = self._inner.hypothesis()
        assert isinstance(machine, Machine)
        return machine

    def agrees(self, hypothesis: DFA, word: Word, answer: Symbol) -> bool:
        codes = hypothesis.alphabet.encode(word)
        ours, theirs = self._completions(hypothesis).of_word(codes), self._needs.read(codes, answer)
        if ours is None or theirs is None or ours == theirs:
            return ours == theirs
        completed = word + hypothesis.alphabet.decode(theirs)
        return len(ours) == len(theirs) and hypothesis.accepts(completed)


class _Needs(WordGateway):
    """The inner learner's gateway. It answers what a word still needs: True for nothing, False if
    no suffix helps.

    It has no system, and costs only the corrections. What is deduced is kept apart, so that it
    never passes for something the system said.
    """

    def __init__(self, corrections: Gateway, ordered: bool) -> None:
        alphabet = corrections.alphabet
        route = WordRoute(Dispatcher(corrections.meter), ObservationTree(alphabet, WordOutputs()))
        super().__init__(route, GatewaySetup(alphabet, False, growth=corrections.growth))
        self._corrections, self._ordered = corrections, ordered
        self._deduced = ObservationTree(alphabet, self.tree.outputs)

    def suffix(self, word: Codes) -> Codes | None:
        tree = self._corrections.tree
        label = tree.label[self._corrections.ask(word)]
        return self.read(word, tree.outputs.values[label])

    def read(self, word: Codes, answer: Symbol) -> Codes | None:
        corrected = read_correction(self.alphabet, word, answer)
        if corrected is not None and corrected[: len(word)] != word:
            asked = show_word(self.alphabet.decode(word))
            raise UsageError(f"the correction of {asked:.60} must start with it: {answer!r:.60}")
        return None if corrected is None else corrected[len(word) :]

    def _fetch_all(self, nodes: list[int], words: Iterable[Any]) -> bool:
        tree = self.tree
        for node in nodes:
            if not tree.label[node]:
                tree.label[node] = self._need(tree.word(node))
                tree.answered.append(node)
        return True

    def _need(self, word: Codes) -> int:
        tree = self._deduced
        node = above = tree.reach(word)
        if tree.label[node]:
            return tree.label[node]
        while above and not tree.label[above]:
            above = tree.parent[above]
        suffix = None if tree.label[above] == REJECT else self.suffix(word)
        if suffix is None:
            tree.label[node] = REJECT
            return REJECT
        for taken in range(len(suffix) + 1):
            below, rest = tree.reach(suffix[:taken], node), suffix[taken:]
            need = True if not rest else rest if self._ordered else len(rest)
            tree.label[below] = tree.label[below] or tree.outputs.code(need)
        return tree.label[node]
