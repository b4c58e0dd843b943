"""What is known about a system from the states in which a homing sequence has left it.

If the sequence is homing, its response determines the state in which it ends. From such a *home
state* the system can be asked as if it had been reset, except that the learner cannot choose which
comes next. So all work is a function of one home state, and raises `Unasked` with the first word
that it lacks there. The next visit starts over and gets further.

States are leaves of one discrimination tree. Every walk ends with the homing sequence, so the
answers to that are part of every response, and the tree is shallow. All home states share one
table of transitions. A transition is learned at the end of a path that is only *believed* to reach
its source. It is verified when a conflict calls it into question, and only two verified
observations split a state. With a true homing sequence every split is therefore real.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from querist.automata.symbols import Alphabet, Codes
from querist.learners.bisection import last_holding
from querist.queries.tree import ROOT, ObservationTree


class Unasked(Exception):
    def __init__(self, word: Codes) -> None:
        self.word = word


class NotHoming(Exception):
    """After one response, `word` gave two answers."""

    def __init__(self, word: Codes) -> None:
        self.word = word


class Transition(NamedTuple):
    label: int
    target: Block
    verified: bool


@dataclass(eq=False)
class Block:
    """A node of the discrimination tree: a state, until it is split by a `separator`."""

    parent: Block | None = None
    separator: Codes | None = None
    parts: dict[Codes, Block] = field(default_factory=dict)
    transitions: dict[int, Transition] = field(default_factory=dict)

    def lineage(self) -> Iterator[Block]:
        block: Block | None = self
        while block is not None:
            yield block
            block = block.parent


class HomeState:
    def __init__(self, alphabet: Alphabet, homing: Codes, named_by: Codes) -> None:
        self.named_by = named_by
        """The response to the homing sequence that ends here."""
        self._tree, self._homing = ObservationTree(alphabet), homing
        self.walks: list[tuple[Codes, Codes]] = []
        """Every word played from here, with its labels, up to the next home state."""
        self.agreed = (-1, 0)
        """How many walks the model was found to explain, and at which of its versions."""

    def record(self, word: Codes, labels: Codes) -> None:
        tree, node = self._tree, ROOT
        for steps, (code, label) in enumerate(zip(word, labels), 1):
            node = tree.child(node, code)
            if tree.label[node] not in (0, label):
                raise NotHoming(word[:steps])
            tree.label[node] = label

    def response(self, path: Codes, word: Codes) -> Codes:
        """The labels of `word` and of the homing sequence, after `path`."""
        node = self._tree.find(path + word + self._homing)
        if node is None:
            raise Unasked(path + word)
        return self._tree.labels_above(node, len(word) + len(self._homing))

    def label(self, word: Codes) -> int:
        if not (label := self._tree.known(word)):
            raise Unasked(word)
        return label


class PartialModel:
    def __init__(self, inputs: int) -> None:
        self._inputs = inputs
        self._top = Block(separator=())
        self.states = 1
        self.version = 0
        """Counts the changes to states and transitions."""

    def paths(self, home: HomeState) -> dict[Block, Codes]:
        """Learn every transition, and give the path to each state from `home`."""
        while (paths := self._explore(home)) is None:
            pass
        return paths

    def repair(self, home: HomeState) -> bool:
        """Mend the first mistake in a walk from `home`, and say whether there was one."""
        conflict = self._conflict(home, self._sift(home, ()))
        if conflict is not None:
            self._resolve(home, conflict)
        return conflict is not None

    def way_to(self, wanted: HomeState, paths: dict[Block, Codes]) -> Codes | None:
        """The shortest of the paths after which the homing sequence should end in `wanted`."""
        block = self._top.parts.get(wanted.named_by)
        return next((path for state, path in paths.items() if block in [*state.lineage()]), None)

    def _sift(self, home: HomeState, path: Codes) -> Block:
        block = self._top
        while block.separator is not None:
            response = home.response(path, block.separator)
            if response not in block.parts:
                block.parts[response] = Block(block)
                self.states += len(block.parts) > 1
                self.version += 1
            block = block.parts[response]
        return block

    def _explore(self, home: HomeState) -> dict[Block, Codes] | None:
        """The path to each state, or None after learning the nearest unknown transition."""
        paths: dict[Block, Codes] = {self._sift(home, ()): ()}
        queue = list(paths)
        for state in queue:
            for code in range(self._inputs):
                known = state.transitions.get(code)
                if known is None or known.target.separator is not None:
                    self._learn(home, paths[state], state, code)
                    return None
                if known.target not in paths:
                    paths[known.target] = (*paths[state], code)
                    queue.append(known.target)
        return paths

    def _learn(self, home: HomeState, path: Codes, state: Block, code: int) -> None:
        known, place = state.transitions.get(code), (*path, code)
        label, block = home.label(place), self._top if known is None else known.target
        # One answer takes the target a level down, so that other home states can go on from there.
        part = block.parts.get(home.response(place, block.separator or ()))
        if part is not None:
            state.transitions[code] = Transition(label, part, verified=False)
            self.version += 1
            return
        target = self._sift(home, place)
        state.transitions[code] = Transition(label, target, verified=not path)
        self.version += 1

    def _conflict(self, home: HomeState, start: Block) -> Codes | None:
        """The shortest beginning of a walk whose last label the model gets wrong."""
        version, agreed = home.agreed
        conflicts = []
        for word, labels in home.walks[agreed if version == self.version else 0 :]:
            state = start
            for steps, (code, label) in enumerate(zip(word, labels), 1):
                expected, state, _ = state.transitions[code]
                if label != expected:
                    conflicts.append((steps, word[:steps], labels))
                    break
        if not conflicts:
            home.agreed = self.version, len(home.walks)
            return None
        _, word, labels = min(conflicts)
        home.record(word, labels)
        return word

    def _resolve(self, home: HomeState, word: Codes) -> None:
        """Find a step of `word` that starts in the expected state and then goes wrong."""
        expected = [self._sift(home, ())]
        for code in word:
            expected.append(expected[-1].transitions[code].target)
        right = last_holding(0, len(word), lambda n: self._sift(home, word[:n]) is expected[n])
        state, code = expected[right], word[right]
        known, label = state.transitions[code], home.label(word[: right + 1])
        if known.verified and label != known.label:
            state.separator = (code,)
        else:
            target = self._sift(home, word[: right + 1])
            if known.verified:
                above = set(target.lineage())
                fork = next(block for block in known.target.lineage() if block in above)
                state.separator = (code, *(fork.separator or ()))
            state.transitions[code] = Transition(label, target, verified=True)
        self.version += 1
