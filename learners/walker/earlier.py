"""Guesses that come from an earlier model of the system."""

from collections import Counter
from collections.abc import Iterator

from querist.automata.machines import UNDEFINED, Machine
from querist.automata.symbols import NO_LABEL, Codes, show
from querist.learners.hints import step_texts
from querist.learners.walker import constants
from querist.learners.walker.model import WorkingModel


class EarlierModel:
    """Pairs each state with the earlier state that it stands for, if there is one."""

    def __init__(self, model: WorkingModel, earlier: Machine) -> None:
        self._model, self._earlier = model, earlier
        self._texts = step_texts(earlier)
        self._counterparts: list[int] = []
        self._labels: dict[str | None, int] = {}  # Only outputs that the system has given.
        self._outputs = NO_LABEL + 1
        self._disputed: set[int] = set()
        self._holders = {earlier.initial: 0}  # The state for each earlier one, perhaps shared.
        self._failures: Counter[int] = Counter()
        self._searched: set[tuple[int, int]] = set()
        self.unseen: set[int] = set()
        """Edges whose earlier output the system has not given yet."""

    def surprised(self, edge: int) -> None:
        """An output was not as guessed, so its state may stand for another."""
        self._disputed.add(edge // self._model.width)

    def guesses(self) -> Iterator[tuple[int, int, int]]:
        """Edges with their earlier output and target, either of which may have no counterpart yet.

        Gives nothing if nothing has changed since the last call.
        """
        model, counterparts, rows = self._model, self._counterparts, self._earlier.transitions
        values, before = model.tree.outputs.values, (self._outputs, list(counterparts))
        for label in range(self._outputs, len(values)):
            self._labels[show(values[label])] = label
        self._outputs = len(values)
        for state in range(len(counterparts), len(model)):
            counterparts.append(UNDEFINED)
            self._disputed.add(state)
        for state in sorted(self._disputed):
            counterparts[state] = self._counterpart(state)
        self._disputed.clear()
        if before == (self._outputs, counterparts):
            return
        holders = self._holders
        holders |= {old: state for state, old in reversed([*enumerate(counterparts)]) if old >= 0}
        self.unseen.clear()
        for state, old in enumerate(counterparts):
            for code, edge in enumerate(model.edges(state)):
                if old == UNDEFINED:
                    yield edge, NO_LABEL, UNDEFINED
                else:
                    to = (
                        state if rows[old][code] == old else holders.get(rows[old][code], UNDEFINED)
                    )
                    text = self._texts[old][code]
                    if text is not None and text not in self._labels:
                        self.unseen.add(edge)
                    yield edge, self._labels.get(text, NO_LABEL), to

    def missing_state(self) -> tuple[int, int] | None:
        """An edge that led to an earlier state which has not been found, and that state."""
        model, holders = self._model, self._holders
        if self._failures.total() >= constants.FREE_SEARCHES + constants.SEARCHES_PER_STATE * len(
            model
        ):
            return None
        for old, state in sorted(holders.items(), key=lambda pair: len(model.words[pair[1]])):
            for edge, to in zip(model.edges(state), self._earlier.transitions[old]):
                if to != UNDEFINED and to not in holders and (edge, to) not in self._searched:
                    self._searched.add((edge, to))
                    return edge, to
        return None

    def is_merged(self, old: int, state: int) -> None:
        """The search for an earlier state ended in a known one."""
        self._failures[old] += 1
        self._holders[old] = state

    def is_found(self, old: int, state: int) -> None:
        self._holders[old] = state

    def separator(self, old: int, states: list[int]) -> Codes | None:
        """A word on which an earlier state differs from most of `states`, best by their answers."""
        words = [self._stored_difference(old, state) for state in states[: constants.MAX_CHOICES]]
        if not any(words):
            words = [
                self._difference(old, self._counterparts[state])
                for state in states[: constants.MAX_CHOICES]
            ]
        found = [word for word in dict.fromkeys(words) if word]
        return max(
            found,
            key=lambda word: (sum(self.separates(word, old, s) for s in states), -len(word)),
            default=None,
        )

    def separates(self, word: Codes, old: int, state: int) -> bool:
        other, rows = self._counterparts[state], self._earlier.transitions
        for code in word:
            if UNDEFINED in (old, other):
                break
            if self._differ(old, other, code):
                return True
            old, other = rows[old][code], rows[other][code]
        return False

    def _differ(self, left: int, right: int, code: int) -> bool:
        texts = self._texts[left][code], self._texts[right][code]
        return None not in texts and texts[0] != texts[1]

    def _difference(self, left: int, right: int) -> Codes | None:
        rows, words = self._earlier.transitions, {(left, right): tuple[int, ...]()}
        pairs = list(words) if right != UNDEFINED else []
        for p, q in pairs:
            for code, pair in enumerate(zip(rows[p], rows[q])):
                if self._differ(p, q, code):
                    return (*words[p, q], code)
                if UNDEFINED not in pair and pair[0] != pair[1] and pair not in words:
                    words[pair] = (*words[p, q], code)
                    pairs.append(pair)
        return None

    def _stored_difference(self, old: int, state: int) -> Codes | None:
        tree, top = self._model.tree, self._model.access[state]
        queue = [(top, old)]
        for node, at in queue:
            for code, child in tree.children[node].items():
                text = self._texts[at][code]
                if text is not None and tree.label[child]:
                    if self._labels.get(text) != tree.label[child]:
                        return tree.word(child, top)
                    if (to := self._earlier.transitions[at][code]) != UNDEFINED and len(
                        queue
                    ) < constants.OBJECTION_NODES:
                        queue.append((child, to))
        return None

    def _counterpart(self, state: int) -> int:
        """The earlier state that fits the outputs seen; best, where the access word leads."""
        model, values = self._model, self._model.tree.outputs.values
        expected = self._earlier.initial
        if state:
            source, code = divmod(model.entry[state], model.width)
            old = self._counterparts[source]
            expected = UNDEFINED if old == UNDEFINED else self._earlier.transitions[old][code]
        seen = [
            (code, show(values[model.label[edge]]))
            for code, edge in enumerate(model.edges(state))
            if model.uses[edge]
        ]

        def differing(old: int) -> int:
            return sum([self._texts[old][code] not in (text, None) for code, text in seen])

        if expected != UNDEFINED and not differing(expected):
            return expected
        taken = set(self._counterparts) - {self._counterparts[state]}
        best = min(
            range(len(self._earlier)),
            key=lambda old: differing(old) + (old != expected) * (1 + (old in taken)),
        )
        fits = differing(best) <= constants.MAX_DISAGREEMENT * (len(seen) + (best == expected))
        return best if fits and (seen or best == expected) else UNDEFINED
