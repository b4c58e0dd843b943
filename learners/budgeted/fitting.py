"""Choosing one machine from the probabilities of its transitions."""

import math
from collections.abc import Iterable

import numpy as np

from querist.automata.machines import Machine
from querist.automata.symbols import Codes
from querist.learners.budgeted import constants
from querist.learners.budgeted.beliefs import Beliefs
from querist.learners.budgeted.planning import usage
from querist.learners.budgeted.table import Ints
from querist.queries.gateway import Gateway


def best_targets(beliefs: Beliefs) -> Ints:
    """For each row, the target that is expected to get the most words right.

    Where many targets remain, that is seldom the likeliest: it is the one that answers most like
    all of them together. A target that is apart from the row is the last choice.
    """
    table, targets, visits = beliefs.table, beliefs.targets[:, :-1], usage(beliefs)
    best = beliefs.likeliest()
    rows = np.flatnonzero(targets.max(axis=1) < constants.CERTAIN)
    lengths = table.lengths[: min(table.short, np.searchsorted(table.lengths[: table.short], 5))]
    visits = visits[rows] / (visits[rows].sum(axis=1, keepdims=True) + 1e-30)
    weights = visits[:, lengths] / np.bincount(lengths)[lengths].astype(np.float32)
    wanted = beliefs.predicted[:, rows, : len(lengths)] * weights
    given = beliefs.answers[:, :-1, : len(lengths)].argmax(axis=0)
    merit = sum(wanted[value] @ (given == value).T for value in range(len(wanted)))
    longer = visits[:, lengths[-1] + 1 :].sum(axis=1, keepdims=True)
    best[rows] = (
        merit + constants.LONG_WORD_CREDIT * longer * targets[rows] - 2 * table.apart[rows]
    ).argmax(axis=1)
    return best


def machine_of(beliefs: Beliefs, targets: Ints) -> Machine:
    table = beliefs.table
    rows = targets[1:].reshape(len(table), -1).tolist()
    return table.gateway.machine(map(tuple, rows), list(map(table.gateway.labels_at, table.access)))


def fit_examples(gateway: Gateway, machine: Machine, words: Iterable[Codes]) -> Machine:
    """Put right the machine's answers to `words`, and to no others, as far as states are allowed.

    The states along such a word are copied, so that it alone reaches the last of them.
    """
    rows, labels = list(map(list, machine.transitions)), list(machine.labels)
    limit = gateway.meter.budget.max_states or math.inf
    root = None
    for word in words:
        label = (gateway.tree.known(word),)
        if labels[machine.follow(word, machine.initial)] == label:
            continue
        if len(rows) + len(word) + (root is None) > limit:
            continue
        if root is None:
            root = len(rows)
            rows.append(list(rows[machine.initial]))
            labels.append(labels[machine.initial])
        state = root
        for code in word:
            if (target := rows[state][code]) < len(machine):
                rows[state][code] = len(rows)
                rows.append(list(rows[target]))
                labels.append(labels[target])
            state = rows[state][code]
        labels[state] = label
    if root is None:
        return machine
    return machine.from_codes(machine.alphabet, map(tuple, rows), labels, machine.values, root)
