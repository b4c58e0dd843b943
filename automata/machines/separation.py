"""Words that reach states, and words that tell states apart. All are encoded."""

from collections.abc import Hashable

from querist.automata.machines.core import MachineTables
from querist.automata.machines.refinement import Refinement
from querist.automata.symbols import Codes


def access_codes(machine: MachineTables) -> dict[int, Codes]:
    """The first word to each reachable state, by length and then by the alphabet's order."""
    access: dict[int, Codes] = {machine.initial: ()}
    queue = [machine.initial]
    for state in queue:
        for code, target in enumerate(machine.transitions[state]):
            if target >= 0 and target not in access:
                access[target] = (*access[state], code)
                queue.append(target)
    return access


class Separators:
    """A characterising set, and the part of it that identifies each state.

    Any two inequivalent states have a word that separates them in both their `identifiers`.
    """

    def __init__(self, machine: MachineTables) -> None:
        self._machine = machine
        self._refinement = Refinement(machine.transitions, machine.labels)
        self.identifiers: list[tuple[Codes, ...]] = [()] * len(machine)
        self.words: list[Codes] = []

        block = self._refinement.block
        # Each group holds states that no word before the given position separates.
        groups: list[tuple[list[int], int, tuple[Codes, ...]]] = [([*range(len(machine))], 0, ())]
        for states, position, used in groups:
            rival = next((s for s in states if block[s] != block[states[0]]), None)
            if rival is None:
                for state in states:
                    self.identifiers[state] = used
                continue
            parts: dict[Hashable, list[int]] = {}
            while len(parts) < 2:
                if position == len(self.words):
                    self.words.append(self.between(states[0], rival))
                word = self.words[position]
                position += 1
                parts = {}
                for state in states:
                    parts.setdefault(self.response(state, word), []).append(state)
            groups += [(part, position, (*used, word)) for part in parts.values()]

    def response(self, state: int, word: Codes) -> Hashable:
        """What one query of `word` is sure to reveal about `state`."""
        machine = self._machine
        trace = machine.trace(word, state)
        if machine.labels_edges:
            return tuple(trace)
        if len(trace) < len(word):
            return None
        return trace[-1] if word else machine.labels[state][0]

    def between(self, left: int, right: int) -> Codes:
        """A shortest word that separates two inequivalent states."""
        machine, apart = self._machine, self._refinement.round_apart
        word: list[int] = []
        while min(left, right) >= 0:
            for probe, ours, theirs in zip(
                machine.probes, *(machine.labels[s] for s in (left, right))
            ):
                if ours != theirs:
                    return (*word, *probe)
            pairs = list(zip(machine.transitions[left], machine.transitions[right]))
            word.append(min(range(len(pairs)), key=lambda code: apart(*pairs[code])))
            left, right = pairs[word[-1]]
        return tuple(word)
