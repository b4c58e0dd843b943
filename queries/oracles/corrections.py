"""Corrections from a DFA: by the shortest suffix, and by the fewest edits."""

from collections import deque

from querist.automata.machines import DFA, UNDEFINED
from querist.automata.symbols import Codes


class Completions:
    """The first accepted continuation from each state, by length and then by the alphabet."""

    def __init__(self, dfa: DFA) -> None:
        self._dfa = dfa
        entering: list[list[int]] = [[] for _ in range(len(dfa) + 1)]
        for state, row in enumerate(dfa.transitions):
            for target in row:
                entering[target].append(state)
        order = [state for state in range(len(dfa)) if dfa.is_accepting(state)]
        self._distance = distance = dict.fromkeys(order, 0)
        for state in order:
            for source in entering[state]:
                if source not in distance:
                    distance[source] = distance[state] + 1
                    order.append(source)

    def of_state(self, state: int) -> Codes | None:
        rows, distance, suffix = self._dfa.transitions, self._distance, []
        if state not in distance:
            return None
        for left in reversed(range(distance[state])):
            suffix.append([distance.get(target) for target in rows[state]].index(left))
            state = rows[state][suffix[-1]]
        return tuple(suffix)

    def of_word(self, word: Codes) -> Codes | None:
        rows, state = self._dfa.transitions, self._dfa.initial
        for code in word:
            state = rows[state][code]
            if state == UNDEFINED:
                return None
        return self.of_state(state)


def nearest_accepted(dfa: DFA, word: Codes) -> Codes | None:
    """An accepted word at the least edit distance: a cheapest path over positions and states."""
    # For each place: the place before it, and what that step added to the correction.
    came_from: dict[tuple[int, int], tuple[tuple[int, int], Codes]] = {}
    start = (0, dfa.initial)
    free = deque([(start, start, Codes())])
    paid: deque[tuple[tuple[int, int], tuple[int, int], Codes]] = deque()
    while free or paid:
        if not free:
            free, paid = paid, free
        place, before, added = free.popleft()
        if place in came_from:
            continue
        came_from[place] = before, added
        position, state = place
        if position == len(word) and dfa.is_accepting(state):
            backwards: list[int] = []
            while place != start:
                place, added = came_from[place]
                backwards += added
            return tuple(reversed(backwards))
        if position < len(word):
            paid.append(((position + 1, state), place, ()))
        for code, target in enumerate(dfa.transitions[state]):
            if target != UNDEFINED:
                paid.append(((position, target), place, (code,)))
                if position < len(word):
                    queue = free if code == word[position] else paid
                    queue.append(((position + 1, target), place, (code,)))
    return None
