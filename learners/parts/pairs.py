"""Words that take every two consecutive transitions of a machine."""

import random
from collections.abc import Iterator

from querist.automata.machines import Mealy
from querist.automata.machines.separation import access_codes
from querist.automata.symbols import Codes
from querist.learners.parts import constants


def transition_pairs(machine: Mealy) -> Iterator[Codes]:
    """Nearly every step takes a new pair. The words are the same each time, so none is lost."""
    rows, width, rng = machine.transitions, len(machine.alphabet), random.Random(0)
    left = [[rng.sample(range(width), width) for _ in range(width)] for _ in rows]

    def way_on(start: int) -> Codes:
        """A shortest word whose last transition has yet to be followed by some input."""
        queue, seen = [(start, Codes())], {start}
        for state, way in queue:
            if any(left[state]):
                return (*way, max(range(width), key=lambda code: len(left[state][code])))
            for code, target in enumerate(rows[state]):
                if target not in seen:
                    seen.add(target)
                    queue.append((target, (*way, code)))
        return ()

    for start, access in reversed(access_codes(machine).items()):
        while any(left[start]):
            word, state, following = list(access), start, list[int]()
            last, repeated = None, False
            # A loop into a hidden state may lead out of it again, so a loop twice ends the word.
            while not repeated and len(word) < len(access) + constants.WALK_LENGTH:
                steps = (following.pop(),) if following else way_on(state)
                if not steps:
                    break
                for code in steps:
                    repeated, last = last == (state, code), (state, code)
                    following, state = left[state][code], rows[state][code]
                word += steps
            yield tuple(word)
