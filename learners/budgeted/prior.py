"""Where a transition is expected to lead before anything is asked about it.

In a random machine every state is as likely as any other, and the only question is how many are
still hidden. Machines that people write follow patterns, such as self-loops. The strength of each
pattern and the number of hidden states are both inferred from the transitions so far.
"""

from itertools import combinations

import numpy as np

from querist.learners.budgeted import constants
from querist.learners.budgeted.table import Floats, SparseTable

_HIDDEN = np.unique(np.round(1.3 ** np.arange(45))) - 1
_SPACING = np.gradient(_HIDDEN)

_PATTERNS = 4
# Each row has the shares of chance and of every pattern. The first is a random machine.
_MIXTURES = np.array(
    [
        [1, *[0] * _PATTERNS],
        *(
            [chance, *((1 - chance) / size * (pattern in chosen) for pattern in range(_PATTERNS))]
            for chance in (0.25, 0.5, 0.75)
            for size in (1, 2, _PATTERNS)
            for chosen in combinations(range(_PATTERNS), size)
        ),
    ]
)


class Prior:
    """Immutable. `likelihoods` and `targets` have a row for each of the table's."""

    def __init__(
        self, table: SparseTable, likelihoods: Floats, targets: Floats, shares: Floats
    ) -> None:
        """`targets` and `shares` are the last estimates, which this one improves on."""
        loose = np.ones(len(likelihoods), np.bool_)
        loose[table.states] = False
        patterns = _patterns(table, targets)
        fits = np.einsum("hrt,rt->rh", patterns, likelihoods)[loose]
        self.uniform = _uniform(likelihoods[loose], shares[0], fits @ shares[1:])
        """The targets of a transition that follows no pattern."""
        fits = np.column_stack([likelihoods[loose] @ self.uniform, fits])
        logs = np.log(fits @ _MIXTURES.T + 1e-30).sum(axis=0)
        logs[0] += np.log(constants.RANDOM_ODDS * (len(_MIXTURES) - 1))
        logs += (len(table) - 1) * np.log(_MIXTURES[:, 0])  # Only chance finds a new state.
        weights = np.exp(np.maximum(logs - logs.max(), -15))
        self.shares: Floats = (weights @ _MIXTURES / weights.sum()).astype(np.float32)
        self.targets: Floats = self.shares[0] * self.uniform
        self.targets = self.targets + np.tensordot(self.shares[1:], patterns, 1)


NO_PATTERNS = _MIXTURES[0].astype(np.float32)


def _patterns(table: SparseTable, targets: Floats) -> Floats:
    """``[pattern, row, target]``: each pattern's guess, made without the row's own targets."""
    states, inputs = len(table), table.inputs
    patterns = np.zeros((_PATTERNS, *targets.shape), np.float32)
    stay, popular, by_input, fallback = (h[1:].reshape(states, inputs, -1) for h in patterns)
    leads = targets[1:].reshape(stay.shape)
    stay[np.arange(states), :, np.arange(states)] = 1
    votes = np.square(leads)
    votes[..., -1] = 0
    for pattern, total in ((popular, votes.sum(axis=(0, 1))), (by_input, votes.sum(axis=0))):
        pattern[:] = np.maximum(total - votes, 0) + np.float32(0.1 / states)
        pattern /= pattern.sum(axis=2, keepdims=True)

    # A matcher of patterns often does what it would have done without the first of its inputs.
    best, shorter = leads[..., :-1].argmax(axis=2).tolist(), [0]
    for row in table.states[1:].tolist():
        parent, code = divmod(row - 1, inputs)
        shorter.append(best[shorter[parent]][code] if parent else 0)
    other = np.array(shorter) != np.arange(states)
    fallback[:] = np.where(other[:, None, None], leads[shorter], popular)
    return patterns


def _uniform(likelihoods: Floats, chance: float, by_pattern: Floats) -> Floats:
    found = likelihoods.shape[1] - 1
    hidden = _HIDDEN[: np.searchsorted(_HIDDEN, 10 * found + 20)]
    total = found + hidden
    fits = likelihoods[:, :-1].sum(axis=1, keepdims=True) + likelihoods[:, -1:] * hidden
    logs = np.log(chance * fits / total + by_pattern[:, None] + 1e-30).sum(axis=0)
    logs += np.log1p(-np.arange(1, found)[:, None] / total).sum(axis=0)  # Those that found a state.
    # A total has a prior of 1 / total, and gives each of its states a share of 1 / total.
    weights = np.exp(logs - logs.max()) * _SPACING[: len(hidden)] / total**2
    uniform = np.ones(found + 1, np.float32)
    uniform[-1] = max(constants.FEWEST_HIDDEN, weights @ hidden / weights.sum())
    return np.asarray(uniform / uniform.sum())
