"""Words that show which state a test has reached.

Identifiers are *harmonised*: any two states have words in theirs that begin alike up to where the
two states answer differently. That is what makes a suite built on them complete.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from querist.automata.machines import Machine
from querist.automata.machines.separation import Separators
from querist.automata.symbols import Codes

_OPTIMISED_STATES, _CANDIDATES = 100, 200
"""Up to this size, a function's identifiers are chosen from among this many further words."""


class _ByLastAnswer(Separators):
    def response(self, state: int, word: Codes) -> Hashable:
        return self._machine.trace(word, state)[-1]


def separators_for(machine: Machine, stepwise: bool) -> Separators:
    """Separators that count only on what a query reveals: of a whole word, its last output."""
    return (_ByLastAnswer if machine.labels_edges and not stepwise else Separators)(machine)


def whole_word_identifiers(machine: Machine) -> list[tuple[Codes, ...]]:
    """For each state of a minimal machine, words whose last answers alone identify it.

    Most tests of a parser end in its sink, so states count by the transitions into them, and each
    word is the one that divides that weight most evenly.
    """
    separators = separators_for(machine, stepwise=False)
    if len(machine) > _OPTIMISED_STATES:
        return separators.identifiers
    states, columns = range(len(machine)), list(zip(*machine.transitions))
    words = {
        tuple([separators.response(state, word) for state in states]): word
        for word in reversed([*machine.probes, *separators.words])
    }
    queue = sorted(words, key=lambda answers: len(words[answers]))
    for answers in islice(queue, _CANDIDATES):
        for code, column in enumerate(columns):
            longer = tuple([answers[target] for target in column])
            if longer not in words and len(words) < len(states) + _CANDIDATES:
                words[longer] = (code, *words[answers])
                queue.append(longer)
    weight = Counter(chain(states, *columns))

    def unevenness(group: list[int], answers: tuple[Hashable, ...]) -> int:
        parts: dict[Hashable, int] = {}
        for state in group:
            parts[answers[state]] = parts.get(answers[state], 0) + weight[state]
        return sum([part**2 for part in parts.values()])

    identifiers: list[tuple[Codes, ...]] = [()] * len(machine)
    groups = [list(states)]
    for group in groups:
        if len(group) > 1:
            # The word itself is asked in any case, so a state's own output comes first.
            free = [answers for answers in queue[:1] if not words[answers]]
            free = [answers for answers in free if len({answers[s] for s in group}) > 1]
            answers = min(free or queue, key=partial(unevenness, group))
            parts: dict[Hashable, list[int]] = {}
            for state in group:
                identifiers[state] += (words[answers],)
                parts.setdefault(answers[state], []).append(state)
            groups += parts.values() if len(parts) > 1 else ()
    return identifiers


def adaptive_identifiers(machine: Machine) -> list[tuple[Codes, ...]]:
    """For each state of a minimal machine, its path through an adaptive distinguishing sequence.

    Where that sequence merges states before telling them apart, another starts for just those.
    """
    tree = _SplittingTree(machine)
    identifiers: list[tuple[Codes, ...]] = [()] * len(machine)
    # Each group maps its states to where the word so far has taken them.
    groups: list[tuple[dict[int, int], Codes]] = [
        ({state: state for state in block}, ()) for block in tree.first_blocks
    ]
    for group, word in groups:
        if len(set(group.values())) > 1:
            more = tree.common_ancestor(group.values()).word
            parts: dict[Codes, dict[int, int]] = {}
            for state, current in group.items():
                response = tuple(machine.trace(more, current))
                parts.setdefault(response, {})[state] = machine.follow(more, current)
            groups += [(part, word + more) for part in parts.values()]
            continue
        for state in group:
            identifiers[state] += (word,)
        if len(group) > 1:
            groups.append(({state: state for state in group}, ()))
    return identifiers


@dataclass(eq=False)
class _Block:
    states: list[int]
    parent: _Block | None = None
    depth: int = 0
    word: Codes = ()
    """Gives different outputs from states in different children."""


class _SplittingTree:
    """Lee and Yannakakis (1994). A *valid* split merges no states that it does not separate.

    Invalid splits are made only when no valid one is left, as in Smeenk and others (2015).
    """

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        root = _Block(list(range(len(machine))))
        self._leaf = [root] * len(machine)
        # A state's own output is seen on the way in, before any identifier starts.
        own = [() if machine.labels_edges else labels for labels in machine.labels]
        blocks = self._divide(root, own)
        self.first_blocks = [block.states for block in blocks]
        valid_only = True
        while blocks := [block for block in blocks if len(block.states) > 1]:
            before, blocks = blocks, [b for block in blocks for b in self._split(block, valid_only)]
            valid_only = len(blocks) > len(before)

    def common_ancestor(self, states: Iterable[int]) -> _Block:
        blocks = {self._leaf[state] for state in states}
        while len(blocks) > 1:
            deepest = max(block.depth for block in blocks)
            blocks = {b.parent if b.parent and b.depth == deepest else b for b in blocks}
        return blocks.pop()

    def _split(self, block: _Block, valid_only: bool) -> list[_Block]:
        machine = self._machine
        words: list[tuple[int, int, int, Codes]] = []  # The best comes first when sorted.
        for code in range(len(machine.alphabet)):
            outputs = [machine.trace((code,), state)[0] for state in block.states]
            targets = [machine.transitions[state][code] for state in block.states]
            merged = len(targets) - len(set(zip(outputs, targets)))
            if merged and valid_only:
                continue
            if len(set(outputs)) > 1:
                words.append((merged, 1, -len(set(outputs)), (code,)))
            elif rest := self.common_ancestor(targets).word:
                words.append((merged, 1 + len(rest), 0, (code, *rest)))
        if not words:
            return [block]
        block.word = min(words)[-1]
        return self._divide(block, [tuple(machine.trace(block.word, s)) for s in block.states])

    def _divide(self, block: _Block, responses: Iterable[Hashable]) -> list[_Block]:
        children: dict[Hashable, _Block] = {}
        for state, response in zip(block.states, responses):
            if response not in children:
                children[response] = _Block([], block, block.depth + 1)
            self._leaf[state] = children[response]
            self._leaf[state].states.append(state)
        return list(children.values())
