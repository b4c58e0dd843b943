"""Probabilities of each transition's target, and of each state's answer to each suffix.

The two are tied by one rule: if a state's transition on ``a`` leads to ``t``, then the state
answers ``a·s`` as ``t`` answers ``s``. Belief propagation runs that rule in all three directions.

* Answers seen beyond a transition say which targets it can have.
* A transition's likely targets predict its source's answers, which then need not be asked.
* Answers seen beyond a transition go as *messages* to its likeliest target, as probably that
  state's too, and so bear on its own transitions. This is how one query checks a whole path.

One further target, the last, stands for all states that have not been found yet. Arrays over
answers have the answer as their first axis. No array is changed once it has been stored.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from querist.automata.symbols import Codes
from querist.learners.budgeted import constants
from querist.learners.budgeted.prior import NO_PATTERNS, Prior
from querist.learners.budgeted.table import UNSEEN, Floats, Ints, SparseTable

_TINY = np.float32(1e-6)


class _Messages(NamedTuple):
    """Cells, the state to which each last sent a message, and the log-likelihoods that it sent."""

    rows: Ints
    columns: Ints
    states: Ints
    logs: Floats

    @classmethod
    def none(cls, values: int) -> "_Messages":
        nothing = np.zeros(0, np.intp)
        return cls(nothing, nothing, nothing, np.zeros((values, 0), np.float32))


class _Evidence(NamedTuple):
    """Cells with the likelihood of each answer: first `inferred` from messages, then those seen."""

    rows: Ints
    columns: Ints
    likelihoods: Floats
    inferred: int


class _Cavities(NamedTuple):
    """Cavity distributions: what the receiver of each cell's message would answer without it.

    A cell must not be convinced by its own message coming back.
    """

    cells: Ints
    states: Ints
    answers: Floats


class Beliefs:
    def __init__(self, table: SparseTable) -> None:
        self.table = table
        self.targets: Floats = np.ones((1, 1), np.float32)
        """``targets[row, state]``: the probability that the row leads to the state."""
        self.prior: Prior
        self.answers: Floats = np.zeros((0, 0, 0), np.float32)
        """``answers[value, state, column]``: the probability that the state gives that answer."""
        self.predicted: Floats = np.zeros((0, 0, 0), np.float32)
        """The same for rows, without the messages sent to their sources."""
        self._messages = _Messages.none(0)
        self._shares = NO_PATTERNS
        self._support: Floats = np.zeros((1, 1), np.float32)  # Log-likelihoods from passed walks.

    def update(self, sweeps: int) -> None:
        """Take in what the table has gained. Each sweep carries evidence one transition further."""
        table, values = self.table, max(2, len(self.table.labels))
        if len(self.predicted) != values:
            self.predicted = np.zeros((values, 0, 0), np.float32)
            self._messages = _Messages.none(values)
        self.predicted = _grown(self.predicted, (values, *table.seen.shape), 1 / values)
        self._support = _grown(self._support, (len(table.nodes), len(table) + 1), 0)
        for sweep in range(sweeps):
            received = self._received()
            self.answers = self._state_answers(received)
            evidence = self._evidence(received)
            cavities = self._cavities(evidence)
            self._weigh(evidence, cavities, recount=sweep == 0)
            self._messages = self._send(evidence, cavities)

    def likeliest(self) -> Ints:
        """Each row's likeliest target among the states that have been found."""
        return np.asarray(self.targets[:, :-1].argmax(axis=1))

    def chance(self) -> Floats:
        """For each state, how likely a state unrelated to it is to give its answer."""
        return np.asarray(self.answers[self.table.seen[self.table.states, 0], -1, 0])

    def confirm(self, word: Codes, state: int) -> None:
        """Credit the likeliest path of `word` from `state`, whose end gave the expected answer."""
        path = {}
        for code in word:
            row = self.table.row(state, code)
            state = path[row] = int(self.targets[row, :-1].argmax())
        rows, targets = list(path), list(path.values())
        right = self.targets[rows, targets] + _TINY
        others = np.minimum(1, right.prod() / right)
        self._support = self._support.copy()
        self._support[rows, targets] += np.log(others / self.chance()[state] + 1 - others)

    def _received(self) -> Floats:
        """The log-likelihood of each state's answers by all messages to it; 0 for the likeliest."""
        messages, shape = self._messages, (len(self.table), len(self.table.suffixes))
        cells = messages.states * shape[1] + messages.columns
        sums = [np.bincount(cells, logs, shape[0] * shape[1]) for logs in messages.logs]
        received = np.array(sums, np.float32).reshape(-1, *shape)
        return np.asarray(np.maximum(received - received.max(axis=0), -12))

    def _state_answers(self, received: Floats) -> Floats:
        table, (values, states, width) = self.table, received.shape
        seen = table.seen[table.states]
        counts = np.bincount(seen[:, 0], minlength=values)[:, None]
        overall = ((counts + 2) / (states + 2 * values)).astype(np.float32)
        answers = np.empty((values, states + 1, width), np.float32)
        found = answers[:, :-1]
        found[:] = overall[:, None]
        below = table.rows_below() * width + table.tails
        found[..., 1 : table.short] = self.predicted.reshape(values, -1).take(below, axis=1)
        found[:] = _normalised((found + _TINY) * np.exp(received))
        np.copyto(found, seen == np.arange(values)[:, None, None], where=seen != UNSEEN)
        answers[:, -1] = (found.sum(axis=1) + constants.COLUMN_SMOOTHING * overall) / (
            states + constants.COLUMN_SMOOTHING
        )
        found += _TINY
        return answers

    def _evidence(self, received: Floats) -> _Evidence:
        table = self.table
        states, short = np.nonzero(
            received[..., 1 : table.short].min(axis=0) < -constants.WEAKEST_MESSAGE
        )
        rows, columns = 1 + states * table.inputs + table.heads[short], table.tails[short]
        unseen = table.seen[rows, columns] == UNSEEN
        inferred = _normalised(np.exp(received[:, states[unseen], 1 + short[unseen]]))
        seen = np.divmod(np.flatnonzero(table.seen != UNSEEN), len(table.suffixes))
        certain = table.seen[seen] == np.arange(len(received))[:, None]
        return _Evidence(
            np.concatenate([rows[unseen], seen[0]]),
            np.concatenate([columns[unseen], seen[1]]),
            np.concatenate([inferred, certain], axis=1),
            inferred.shape[1],
        )

    def _cavities(self, evidence: _Evidence) -> _Cavities:
        messages = self._messages
        position = np.full(self.table.seen.shape, -1, np.int32)
        position[messages.rows, messages.columns] = np.arange(len(messages.rows))
        last = position[evidence.rows, evidence.columns]
        cells = np.flatnonzero(last >= 0)
        states, columns = messages.states[last[cells]], evidence.columns[cells]
        believed = self.answers[:, states, columns]
        without = _normalised(believed * np.exp(-messages.logs[:, last[cells]]))
        return _Cavities(cells, states, without)

    def _weigh(self, evidence: _Evidence, cavities: _Cavities, recount: bool) -> None:
        """Find each row's targets from how well their answers fit its evidence, and predict."""
        table, (rows, columns, likelihoods, inferred) = self.table, evidence
        by_column = np.ascontiguousarray(self.answers.transpose(0, 2, 1))
        offered, soft = by_column[:, columns[:inferred]], cavities.cells < inferred
        offered[:, cavities.cells[soft], cavities.states[soft]] = cavities.answers[:, soft]
        fits = np.einsum("vc,vct->ct", likelihoods[:, :inferred], offered)

        # A row's score is a sum of rows of `terms`: one for each of its cells with evidence.
        values = table.seen[rows, columns]
        terms = np.log(np.concatenate([fits, *by_column]))
        term = inferred + values * len(table.suffixes) + columns
        term[:inferred] = np.arange(inferred)
        picks = (np.ones(len(rows), np.float32), (rows, term))
        scores = csr_array(picks, (len(table.nodes), len(terms))) @ terms + self._support
        cells, states = cavities.cells[~soft], cavities.states[~soft]
        without = cavities.answers[values[cells], np.flatnonzero(~soft)]
        np.add.at(scores, (rows[cells], states), np.log(without) - terms[term[cells], states])

        np.copyto(scores[:, :-1], -np.inf, where=table.apart)
        # The floor keeps every target that is not apart possible, and floats in their fast range.
        support = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -25))
        support[:, :-1] *= ~table.apart
        if recount:
            self.prior = Prior(table, support, self._carried_over(), self._shares)
            self._shares = self.prior.shares
        targets = support * self.prior.targets
        targets[table.states] = np.eye(len(table), len(table) + 1)
        self.targets = targets / targets.sum(axis=1, keepdims=True)

        predicted = self.targets @ self.answers
        otherwise = np.einsum("ct,vct->vc", self.targets[rows[:inferred]] / fits, offered)
        predicted[:, rows[:inferred], columns[:inferred]] = _normalised(otherwise)
        predicted[:, rows[inferred:], columns[inferred:]] = likelihoods[:, inferred:]
        self.predicted = predicted

    def _carried_over(self) -> Floats:
        """The last targets, in a table that may since have gained states."""
        table = self.table
        targets = np.zeros((len(table.nodes), len(table) + 1), np.float32)
        targets[: len(self.targets), : self.targets.shape[1] - 1] = self.targets[:, :-1]
        targets[table.states] = np.eye(len(table), len(table) + 1)
        targets[:, -1] = np.maximum(0, 1 - targets.sum(axis=1))
        return targets

    def _send(self, evidence: _Evidence, cavities: _Cavities) -> _Messages:
        table, (rows, columns, likelihoods, _) = self.table, evidence
        states = self.likeliest()[rows]
        theirs = self.answers[:, states, columns]
        again = states[cavities.cells] == cavities.states
        theirs[:, cavities.cells[again]] = cavities.answers[:, again]
        sure = self.targets[rows, states] * np.float32(0.9999)
        logs = np.log(1 - sure + sure * likelihoods / (likelihoods * theirs).sum(axis=0))
        useful = (table.seen[table.states[states], columns] == UNSEEN) & (
            sure > constants.MESSAGE_CERTAINTY
        )
        return _Messages(rows[useful], columns[useful], states[useful], logs[:, useful])


def _normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=0))


def _grown(array: Floats, shape: tuple[int, ...], filler: float) -> Floats:
    if array.shape == shape:
        return array
    grown = np.full(shape, filler, np.float32)
    grown[tuple(map(slice, array.shape))] = array
    return grown
