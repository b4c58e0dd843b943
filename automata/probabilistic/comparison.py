"""The shortest word on which two weighted automata differ by more than rounding explains."""

import math
from collections.abc import Iterator
from typing import Any

from querist.automata.graphs import word_to
from querist.automata.model import common_alphabet
from querist.automata.probabilistic.weighted import TOLERANCE, WeightTables, close
from querist.automata.symbols import Codes, Word

_INDEPENDENT = 1e-12


def first_difference(left: WeightTables, right: WeightTables) -> Word | None:
    inputs = common_alphabet(left, right)
    left, right = left.over(inputs), right.over(inputs)
    search = _by_ratios if left.is_deterministic and right.is_deterministic else _by_span
    for word in map(inputs.decode, search(left, right)):
        if not (left.agrees(word, right.weight(word)) or right.agrees(word, left.weight(word))):
            return word
        if not left.is_signed and not right.is_signed and _logs_differ(left, right, word):
            return word
    return None


def _logs_differ(left: WeightTables, right: WeightTables, word: Word) -> bool:
    """Compare two weights that may both be too small for a float."""
    codes = left.alphabet.encode(word)
    (ours, low), (theirs, high) = left.forward(codes), right.forward(codes)
    a, b = left._ending(ours), right._ending(theirs)
    if not a or not b:
        return a != b
    return abs(math.log(a / b) + (low - high) * math.log(2)) > 2 * TOLERANCE * (len(word) + 2)


def _by_ratios(left: WeightTables, right: WeightTables) -> Iterator[Codes]:
    """Candidates, shortest first: walk pairs of states with the ratio of the two weights so far.

    A continuation makes up for one ratio only, so a pair is followed again just for a new ratio.
    """
    nowhere = (0.0, -1)
    fans = [*left.fans, {}], [*right.fans, {}]
    finals = [*left.final, 0.0], [*right.final, 0.0]
    (p, a), (q, b) = (next(iter(side.start.items()), (-1, 0.0)) for side in (left, right))
    queue = [(p, q, a / b if a and b else 1.0, 2, 0, 0)]  # Then steps, a parent and an input.
    ratios = {(p, q): [queue[0][2]]}
    for index, (p, q, ratio, steps, _, _) in enumerate(queue):
        if not close(ratio * finals[0][p], finals[1][q], steps, TOLERANCE / 2):
            yield word_to(queue, index)
        for code in sorted(fans[0][p].keys() | fans[1][q].keys()):
            [(a, ours)] = fans[0][p].get(code, [nowhere])
            [(b, theirs)] = fans[1][q].get(code, [nowhere])
            after = ratio * a / b if a and b else 1.0
            seen = ratios.setdefault((ours, theirs), [])
            if len(seen) < 3 and not any(close(after, known, 4 * steps) for known in seen):
                seen.append(after)
                queue.append((ours, theirs, after, steps + 1, index, code))


def _by_span(left: WeightTables, right: WeightTables) -> Iterator[Codes]:
    """Tzeng (1992): extend only the words whose pair of state vectors is linearly new.

    The shortest such words may be nearly dependent, and then agreeing on them to a tolerance says
    little about the rest. So a second search extends the most independent word first.
    """
    import numpy

    split = len(left)
    for shortest_first in (True, False):
        words: list[Codes] = [()]
        vectors = [numpy.concatenate([left.start_vector(), right.start_vector()])]
        vectors[0] /= numpy.linalg.norm(vectors[0]) or 1.0
        basis, residues = numpy.zeros((0, len(vectors[0]))), numpy.array(vectors)
        yield ()
        while len(basis) < basis.shape[1]:
            lengths = numpy.linalg.norm(residues, axis=1)
            chosen = (lengths > _INDEPENDENT if shortest_first else lengths).argmax()
            if lengths[chosen] <= _INDEPENDENT:
                break
            direction = residues[chosen] - (basis @ residues[chosen]) @ basis
            basis = numpy.vstack([basis, direction / numpy.linalg.norm(direction)])
            residues -= numpy.outer(residues @ basis[-1], basis[-1])
            residues[chosen] = 0
            ours, theirs = vectors[chosen][:split], vectors[chosen][split:]
            for code in range(len(left.alphabet)):
                yield (word := (*words[chosen], code))
                vector = numpy.concatenate([_step(left, code, ours), _step(right, code, theirs)])
                if vector.any():
                    words.append(word)
                    vectors.append(vector := vector / numpy.linalg.norm(vector))
                    residues = numpy.vstack([residues, vector - (basis @ vector) @ basis])


def _step(automaton: WeightTables, code: int, vector: Any) -> Any:
    """One step, with 0 in place of what cancelling terms leave behind."""
    after = automaton.matrices[code] @ vector
    noise = automaton.is_signed * TOLERANCE * automaton.sizes[code] * abs(vector).max()
    return after if abs(after).max() > noise else after * 0
