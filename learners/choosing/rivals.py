"""How well other targets would explain what followed each edge."""

from typing import NamedTuple

import numpy as np

from querist.learners.choosing import constants
from querist.learners.choosing.model import WorkingModel
from querist.queries.counting.store import Array

_HOPELESS = 14.0  # Nats by which a rival falls behind before it is no longer followed.


class Rivals(NamedTuple):
    states: Array
    letters: Array
    """Those of each used edge."""
    followed: Array
    """How often each letter came straight after each edge."""
    advantage: Array
    """By edge and state: the gain in log-likelihood if the edge led there."""


def compare_targets(model: WorkingModel, rng: np.random.Generator) -> Rivals:
    """One step ahead on all uses, and for the rivals that survive, further on some of them."""
    states, letters = model.edges()
    edges, size = len(states), model.count.shape[1]
    taken = model.numbered(states, letters)
    pairs = np.bincount(taken[:-1] * size + model.letters[1:], minlength=(edges + 1) * size)
    followed = pairs.reshape(-1, size)[:-1].astype(float)
    logs, own = model.log_chance(), model.log_chance(leave_one_out=True)
    targets = model.target[states, letters]
    advantage = followed @ logs.T - (followed * own[targets]).sum(axis=1, keepdims=True)
    advantage[:, ~model.used] = -np.inf
    advantage[np.arange(edges), targets] = -np.inf
    edge, rival = (advantage > -_HOPELESS / 2).nonzero()

    share = np.append(constants.USES / np.maximum(followed.sum(axis=1), 1), 0)
    (uses,) = (rng.random(len(taken)) < share[taken]).nonzero()
    uses = uses[np.argsort(taken[uses], kind="stable")]
    first = np.searchsorted(taken[uses], np.arange(edges + 1))
    lengths = np.diff(first)[edge]
    pair = np.repeat(np.arange(len(edge)), lengths)
    after = uses[np.arange(len(pair)) - (np.cumsum(lengths) - lengths - first[edge])[pair]] + 1
    second = model.target[rival[pair], model.letters[after]]
    start = advantage[edge, rival]
    advantage[edge, rival] = _followed(model, logs, own, after + 1, second, pair, start)
    advantage[np.arange(edges), targets] = 0
    return Rivals(states, letters, followed, advantage)


def best_start(model: WorkingModel, positions: Array, steps: int) -> int:
    """The other state from which the steps at `positions` and after are likeliest."""
    used = model.used
    used[model.state[positions[0]]] = False
    (states,) = used.nonzero()
    if not len(states):
        return 0
    pair = np.repeat(np.arange(len(states)), len(positions))
    logs, starts = model.log_chance(), np.tile(positions, len(states))
    gains = _followed(model, logs, logs, starts, states[pair], pair, np.zeros(len(states)), steps)
    return int(states[gains.argmax()])


def _followed(
    model: WorkingModel,
    logs: Array,
    own: Array,
    positions: Array,
    other: Array,
    pair: Array,
    total: Array,
    steps: int = constants.LOOKAHEAD,
) -> Array:
    """Run from the `other` states until they rejoin the model's, and add up each pair's gain."""
    for _ in range(steps):
        apart = (other != model.state[positions]) & (total[pair] > -_HOPELESS)
        positions, other, pair = positions[apart], other[apart], pair[apart]
        if not len(positions):
            break
        letters = model.letters[positions]
        gains = logs[other, letters] - own[model.state[positions], letters]
        total = total + np.bincount(pair, gains, len(total))
        positions, other = positions + 1, model.target[other, letters]
    return total
