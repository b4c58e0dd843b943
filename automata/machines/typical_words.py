"""The distribution of the Zulu competition's test words, for a machine of a given depth.

Inputs are uniform, and the probability of a length grows in proportion to it, up to the depth plus
`MARGIN`. This is a rule of the competition: changing it changes every task.
"""

import math
import random
from collections.abc import Callable, Iterator
from itertools import pairwise

from querist.automata.machines import Machine
from querist.automata.machines.separation import access_codes
from querist.automata.symbols import Codes

MARGIN = 5
_MISSES_PER_LENGTH = 8


def depth_of(machine: Machine) -> int:
    """The length of the shortest word to the farthest state."""
    return max(map(len, access_codes(machine).values()))


def draw_word(rng: random.Random, inputs: int, depth: int) -> Codes:
    length = int(math.sqrt(max(0, rng.random() * (depth + MARGIN + 1) ** 2 - 1)))
    return tuple(rng.choices(range(inputs), k=length))


def length_shares(depth: int) -> list[float]:
    """The probability that `draw_word` gives each length."""
    ends = depth + MARGIN + 1
    up_to = [0, *(min(1, (end**2 + 1) / ends**2) for end in range(1, ends + 1))]
    return [after - before for before, after in pairwise(up_to)]


def fresh_words(
    rng: random.Random, inputs: int, depth: int, known: Callable[[Codes], object]
) -> Iterator[Codes]:
    """Endless words whose answers are not `known`. They grow longer as short ones run out."""
    misses = 0
    while inputs:
        word = draw_word(rng, inputs, depth)
        if not known(word):
            misses = 0
            yield word
        elif (misses := misses + 1) % _MISSES_PER_LENGTH == 0:
            depth += 1
