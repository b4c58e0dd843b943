"""Seeded targets and samples, and the plain Python systems that both tools learn."""

import random
from collections.abc import Callable
from typing import Any

import querist

SEED = 2027
LETTERS = "abcdefghij"


def machine(kind: str, states: int) -> Any:
    if kind == "DFA":
        return querist.random_dfa(states, LETTERS, seed=SEED)
    return querist.random_mealy(states, LETTERS, "xy", seed=SEED)


def model(kind: str, states: int) -> Any:
    """A target of any kind, with fewer inputs than `machine` gives it."""
    if kind == "Mealy":
        return querist.random_mealy(states, "abcd", "xyz", seed=SEED)
    if kind == "DFA":
        return querist.random_dfa(states, "ab", seed=SEED)
    if kind == "PFA":
        return querist.random_pfa(states, "ab", seed=SEED)
    if kind == "Transducer":
        return querist.random_transducer(states, "ab", "xy", seed=SEED)
    from querist.automata.trees import random_tree_automaton

    return random_tree_automaton(states, {"a": 0, "b": 0, "g": 1, "f": 2}, seed=SEED)


def mutant(mealy: Any) -> Any:
    """The same machine, but for the target of one transition."""
    rows = list(mealy.transitions)
    rows[-1] = ((rows[-1][0] + 1) % len(rows), *rows[-1][1:])
    return mealy.from_codes(mealy.alphabet, rows, mealy.labels, mealy.values)


def tariff(x: float, y: float, bands: int = 3) -> int:
    """A function with `bands` squared outcomes on the unit square."""
    return min(int(x * bands), bands - 1) * bands + min(int(y * bands), bands - 1)


def as_function(dfa: Any) -> Callable[[str], bool]:
    rows = [dict(zip(dfa.alphabet, row)) for row in dfa.transitions]
    accepting, initial = list(map(dfa.is_accepting, range(len(dfa)))), dfa.initial

    def accepts(word: str) -> bool:
        state = initial
        for letter in word:
            state = rows[state][letter]
        return accepting[state]

    return accepts


class Stepper:
    """A DFA or a Mealy machine that answers step by step."""

    def __init__(self, target: Any) -> None:
        self.initial = self.state = target.initial
        self.first = None if target.labels_edges else target.answer(())
        self.rows = [
            {
                letter: (row[code], target.values[target.trace((code,), state)[0]])
                for code, letter in enumerate(target.alphabet)
            }
            for state, row in enumerate(target.transitions)
        ]

    def reset(self) -> object:
        self.state = self.initial
        return self.first

    def step(self, letter: str) -> object:
        self.state, output = self.rows[self.state][letter]
        return output


def large_dfa(shape: str, states: int) -> Any:
    """Over two letters. Only long words tell the states of a chain apart."""
    from querist.automata.machines.generate import random_transitions

    if shape == "Chain":
        rows = [[min(state + 1, states - 1), 0] for state in range(states)]
        return querist.DFA("ab", rows, [states - 1])
    rng = random.Random(SEED)
    accepting = rng.sample(range(states), states // 2)
    return querist.DFA("ab", random_transitions(states, 2, rng), accepting)


def labelled_words(count: int, inputs: int) -> list[tuple[tuple[int, ...], bool]]:
    """Uniform words of 1 to 20 symbols, labelled by a DFA of 50 states."""
    target, rng = querist.random_dfa(50, range(inputs), seed=SEED), random.Random(SEED)
    words = [tuple(rng.choices(range(inputs), k=rng.randint(1, 20))) for _ in range(count)]
    return [(word, target.accepts(word)) for word in words]


def drawn_words(count: int, inputs: int) -> list[tuple[str, ...]]:
    """Words of a deterministic PFA of 50 states."""
    return querist.random_pfa(50, LETTERS[:inputs], seed=SEED).sample(count)
