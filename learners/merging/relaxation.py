"""A table of transitions found by gradient descent.

If every word is long, one right transition explains no label until most others are right too, and
local search has nothing to follow. Here each transition is a distribution over targets, and each
state one over labels, so that partial agreement counts. Adam raises the likelihood of the labels.
"""

import numpy as np

from querist.learners.merging.description_length import Descriptions, Table

_STEPS, _RATE, _SPREAD = 300, 0.15, 2.0
_NOISE = 0.02  # Is added to the probability of each label, so that a wrong one pulls little.


def relaxation_cost(sample: Descriptions, size: int) -> int:
    """In the unit of `Descriptions.work`."""
    return _STEPS * (len(sample.parent) * sample.width * size // 3 + 1000 * len(sample.levels))


def relaxed(sample: Descriptions, size: int, rng: np.random.Generator) -> Table:
    """For labels on states. Each transition goes to its likeliest target."""
    shapes = (size, sample.width, size), (size, len(sample.classes))
    logits = [rng.normal(0, _SPREAD, shape).astype(np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(each) for each in logits] for _ in range(2))
    shown = np.eye(len(sample.classes), dtype=np.float32)[sample.shown]
    levels = [
        (above, level, (sample.parent[level] - above.start) * sample.width + sample.code[level])
        for above, level in zip([slice(0, 1), *sample.levels], sample.levels)
    ]
    forward = np.zeros((len(sample.parent), size), np.float32)
    forward[0, 0] = 1
    for step in range(1, _STEPS + 1):
        moves, labels = chances = [
            each / each.sum(-1, keepdims=True) for each in map(np.exp, logits)
        ]
        moves = moves.reshape(size, -1)
        for above, level, edges in levels:
            forward[level] = (forward[above] @ moves).reshape(-1, size)[edges]
        ends, backward = forward[sample.labelled], np.zeros_like(forward)
        pull = shown * sample.votes[:, None].astype(np.float32) / (ends @ labels + _NOISE)
        backward[sample.labelled], slope = pull @ labels.T, np.zeros_like(moves)
        for above, level, edges in reversed(levels):
            onward = np.zeros((above.stop - above.start, moves.shape[1]), np.float32)
            onward.reshape(-1, size)[edges] = backward[level]
            backward[above] += onward @ moves.T
            slope += forward[above].T @ onward
        slopes = slope.reshape(shapes[0]), ends.T @ pull
        for logit, chance, slope, mean, square in zip(logits, chances, slopes, means, squares):
            gradient = chance * (slope - (chance * slope).sum(-1, keepdims=True))
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            logit += _RATE * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return np.asarray(logits[0].argmax(-1))
