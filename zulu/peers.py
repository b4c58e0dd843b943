"""AALpy's learners, driven as well as we know how.

Left to itself, AALpy asks every prefix of a word and knows no budget. Here it pays for whole words
only and never twice, stored answers are tried as counterexamples first (shortest first), then words
like the test words, and its last hypothesis is scored.
"""

import random
from contextlib import suppress
from typing import Any

from aalpy.learning_algs import run_KV, run_Lstar

from querist.automata.formats.aalpy import from_aalpy
from querist.automata.machines import DFA
from querist.automata.machines.typical_words import depth_of, fresh_words
from querist.automata.symbols import Alphabet
from querist.zulu.referee import BudgetSpent, Face


class _Teacher:
    """Both the system and the equivalence oracle, with the counters that AALpy reads."""

    num_queries = num_steps = num_cached_queries = 0

    def __init__(self, face: Face) -> None:
        self._face, self._alphabet = face, Alphabet(face.alphabet)
        self._answers: dict[str, bool] = {}
        self._rng = random.Random(0)
        self.latest = DFA(face.alphabet, [[0] * len(face.alphabet)], [])

    def query(self, word: tuple[str, ...]) -> list[bool]:
        text = "".join(word)
        if text not in self._answers:
            self._answers[text] = self._face.ask(text)
        return [self._answers[text]]

    def keep(self, hypothesis: Any) -> None:
        model: Any = from_aalpy(hypothesis).with_alphabet(self._alphabet)
        self.latest = model

    def find_cex(self, hypothesis: Any) -> tuple[str, ...] | None:
        self.keep(hypothesis)
        model, letters = self.latest, self._face.alphabet
        rows = [dict(zip(letters, row)) for row in model.transitions]
        accepting = list(map(model.is_accepting, range(len(model))))

        def accepts(word: str) -> bool:
            state = model.initial
            for letter in word:
                state = rows[state][letter]
            return accepting[state]

        def spell(codes: tuple[int, ...]) -> str:
            return "".join([letters[code] for code in codes])

        for word in sorted(self._answers, key=len):
            if accepts(word) != self._answers[word]:
                return tuple(word)
        words = fresh_words(
            self._rng, len(letters), depth_of(model), lambda codes: spell(codes) in self._answers
        )
        return next(tuple(w) for w in map(spell, words) if self.query(tuple(w)) != [accepts(w)])


def learn_with_aalpy(algorithm: str, face: Face) -> DFA:
    teacher = _Teacher(face)
    run = {"kv": run_KV, "lstar": run_Lstar}[algorithm]
    with suppress(BudgetSpent):
        run(
            list(face.alphabet),
            teacher,
            teacher,
            "dfa",
            cex_processing="rs",
            cache_and_non_det_check=False,
            print_level=0,
        )
    return teacher.latest
