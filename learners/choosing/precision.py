"""Where more samples would most improve what an MDP is used for.

That is the greatest probability of each output within some number of steps. Its variance is, to
first order, a sum over the cells that the best strategy passes, each divided by its samples.
"""

import numpy as np
from scipy.sparse import csr_array

from querist.learners.choosing import constants
from querist.learners.choosing.model import WorkingModel
from querist.queries.counting.store import Array

_TIE = 0.006  # Inputs that are nearly as good as the best may really be the best.


def variances(model: WorkingModel) -> Array:
    """By mixed cell and quantity, the variance that the cell adds if it has been sampled once."""
    states, letters = model.edges()
    size, width, edges = len(model.target), model.width, np.arange(len(states))
    cells, targets = states * width + model.input[letters], model.target[states, letters]
    chance = model.chance[states, letters][:, None]
    labels = np.array(model.store.label)[letters]
    hits = labels[:, None] == np.unique(labels)
    into_cell = csr_array((np.ones(len(edges)), (cells, edges)), (size * width, len(edges)))
    into_state = csr_array((np.ones(len(edges)), (targets, edges)), (size, len(edges)))

    value, worths, policies = np.zeros((size, hits.shape[1])), [], []
    for _ in range(constants.HORIZON):
        worths.append(np.where(hits, 1.0, value[targets]))
        by_input = (into_cell @ (chance * worths[-1])).reshape(size, width, -1)
        value = by_input.max(axis=1)
        margin = _TIE * np.sqrt(np.abs(value * (1 - value)) + 1e-9)
        soft = np.exp((by_input - value[:, None]) / margin[:, None])
        policies.append((soft / soft.sum(axis=1, keepdims=True)).reshape(size * width, -1))
    found, into_mixed = [], into_cell[np.flatnonzero(model.mixed)]
    for horizon in range(1, constants.HORIZON + 1):
        mass, slope = np.zeros_like(value), np.zeros(hits.shape)
        mass[0] = 1
        for left in reversed(range(horizon)):
            flow = mass[states] * policies[left][cells]
            slope += flow * worths[left]
            mass = into_state @ (flow * chance * ~hits)
        found.append(into_mixed @ (chance * slope**2) - (into_mixed @ (chance * slope)) ** 2)
    return np.hstack(found).clip(0)


def allocate(model: WorkingModel, cost: Array, budget: float) -> tuple[Array, float]:
    """How many more samples of each cell `budget` should buy, and the largest standard error."""
    mixed, samples = model.mixed.ravel(), model.samples.ravel()
    terms, have = variances(model), samples[mixed]
    price = np.repeat(cost, model.width)[mixed]
    error = float(np.sqrt((terms / have[:, None]).sum(axis=0).max()))
    more = np.zeros(len(have))
    for _ in range(10):
        total = (terms / (have + more)[:, None]).sum(axis=0)
        weight = terms @ (total / (total.max() + 1e-18)) ** 4  # The least precise count most.
        weight += 0.03 * weight.mean() + 1e-12  # Every probability deserves some samples.
        share = np.sqrt(weight / price)
        low, high = 0.0, (budget + have @ price) / (share @ price)
        for _ in range(30):
            level = (low + high) / 2
            spent = np.maximum(level * share - have - more, 0) @ price
            low, high = (level, high) if spent < budget / 10 else (low, level)
        more += np.maximum(high * share - have - more, 0)
    wanted = np.zeros(len(samples))
    wanted[mixed] = np.ceil(more)
    return wanted.reshape(-1, model.width), error
