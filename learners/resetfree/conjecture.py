"""What is known about a system from the places where a homing sequence has left it.

If the sequence is homing, its response determines the state in which it ends. Each response is
then a *landing* from which the system can be asked as if it had been reset, except that the
learner cannot choose where it lands next. So all work is a function of one landing, and raises
`Unasked` with the first word that it lacks there. The next visit starts over and gets further.

States are leaves of one discrimination tree, and all landings share one table of transitions. A
transition is learned at the end of a path that is only *believed* to reach its source. It is
verified when a conflict calls it into question, and only two verified observations split a state.
With a true homing sequence every split is therefore real, which bounds their number.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from querist.automata.symbols import Alphabet, Codes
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
    separator: Codes = ()
    parts: dict[Codes, Block] = field(default_factory=dict)
    transitions: dict[int, Transition] = field(default_factory=dict)

    def lineage(self) -> Iterator[Block]:
        block: Block | None = self
        while block is not None:
            yield block
            block = block.parent


class Landing:
    def __init__(self, alphabet: Alphabet) -> None:
        self._tree = ObservationTree(alphabet)
        self.walks: list[tuple[Codes, Codes]] = []
        """Every word played from here, with its labels, up to the next landing."""
        self.agreed = (-1, 0)
        """How many walks the atlas was found to explain, and at which of its versions."""

    def record(self, word: Codes, labels: Codes) -> None:
        tree, node = self._tree, ROOT
        for steps, (code, label) in enumerate(zip(word, labels), 1):
            node = tree.child(node, code)
            if tree.label[node] not in (0, label):
                raise NotHoming(word[:steps])
            tree.label[node] = label

    def response(self, path: Codes, word: Codes) -> Codes:
        node = self._tree.find(path + word)
        if node is None:
            raise Unasked(path + word)
        return self._tree.labels_above(node, len(word))


class Atlas:
    def __init__(self, inputs: int) -> None:
        self._inputs = inputs
        self._top = Block()
        self.states = 1
        self.version = 0
        """Counts the changes to states and transitions."""

    def complete(self, landing: Landing) -> dict[Block, Codes]:
        """Learn until the landing's walks are explained. Gives the path to each state from it."""
        while True:
            paths = self._explore(landing)
            if paths is not None:
                conflict = self._conflict(landing, next(iter(paths)))
                if conflict is None:
                    return paths
                self._resolve(landing, conflict)

    def _sift(self, landing: Landing, path: Codes) -> Block:
        block = self._top
        while block.separator:
            response = landing.response(path, block.separator)
            if response not in block.parts:
                block.parts[response] = Block(block)
                self.states += len(block.parts) > 1
                self.version += 1
            block = block.parts[response]
        return block

    def _explore(self, landing: Landing) -> dict[Block, Codes] | None:
        """The path to each state, or None after learning the nearest unknown transition."""
        paths: dict[Block, Codes] = {self._sift(landing, ()): ()}
        queue = list(paths)
        for state in queue:
            for code in range(self._inputs):
                known = state.transitions.get(code)
                if known is None or known.target.separator:
                    self._learn(landing, paths[state], state, code)
                    return None
                if known.target not in paths:
                    paths[known.target] = (*paths[state], code)
                    queue.append(known.target)
        return paths

    def _learn(self, landing: Landing, path: Codes, state: Block, code: int) -> None:
        known, place = state.transitions.get(code), (*path, code)
        if known is not None:  # Its target was split, and one more answer may settle the part.
            part = known.target.parts.get(landing.response(place, known.target.separator))
            if part is not None:
                state.transitions[code] = Transition(known.label, part, verified=False)
                self.version += 1
                return
        target = self._sift(landing, place)
        [label] = landing.response(path, (code,))
        state.transitions[code] = Transition(label, target, verified=not path)
        self.version += 1

    def _conflict(self, landing: Landing, start: Block) -> Codes | None:
        """The shortest beginning of a walk whose last label the atlas gets wrong."""
        version, agreed = landing.agreed
        conflicts = []
        for word, labels in landing.walks[agreed if version == self.version else 0 :]:
            state = start
            for steps, (code, label) in enumerate(zip(word, labels), 1):
                expected, state, _ = state.transitions[code]
                if label != expected:
                    conflicts.append((steps, word[:steps], labels))
                    break
        if not conflicts:
            landing.agreed = self.version, len(landing.walks)
            return None
        _, word, labels = min(conflicts)
        landing.record(word, labels)
        return word

    def _resolve(self, landing: Landing, word: Codes) -> None:
        """Find a step of `word` that starts in the expected state and then goes wrong."""
        expected = [self._sift(landing, ())]
        for code in word:
            expected.append(expected[-1].transitions[code].target)
        right, wrong = 0, len(word)
        while wrong - right > 1:
            middle = (right + wrong) // 2
            if self._sift(landing, word[:middle]) is expected[middle]:
                right = middle
            else:
                wrong = middle
        state, code = expected[right], word[right]
        known, [label] = state.transitions[code], landing.response(word[:right], (code,))
        if known.verified and label != known.label:
            state.separator = (code,)
        else:
            target = self._sift(landing, word[:wrong])
            if known.verified:
                above = set(target.lineage())
                fork = next(block for block in known.target.lineage() if block in above)
                state.separator = (code, *fork.separator)
            state.transitions[code] = Transition(label, target, verified=True)
        self.version += 1
