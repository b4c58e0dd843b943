"""Which queries are expected to add the most accuracy.

A transition is worth as much as typical words use it. A cell earns its share of that worth by the
doubt about the target that its answer would remove. So busy transitions are settled first and
checked most, and rare ones may never be asked.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from querist.automata.machines.typical_words import length_shares
from querist.automata.symbols import Codes
from querist.learners.budgeted import constants
from querist.learners.budgeted.beliefs import Beliefs
from querist.learners.budgeted.table import UNSEEN, Cell, Floats


class Plan(NamedTuple):
    cells: list[Cell]
    walks: list[Codes]
    """Words that check many almost certain transitions at once."""
    gain: float
    """The accuracy that the best of these queries is expected to add."""


def usage(beliefs: Beliefs) -> Floats:
    """``[row, rest]``: how often a typical word takes the row with `rest` inputs still to come."""
    table, shares = beliefs.table, np.array(length_shares(beliefs.table.depth), np.float32)
    states, inputs = len(table), table.inputs
    onward = beliefs.targets[1:].reshape(states, inputs, -1).mean(axis=1)
    step = np.vstack([onward, beliefs.prior.uniform])
    visits = np.zeros((states, len(shares) - 1), np.float32)
    place = np.eye(1, states + 1, dtype=np.float32)[0]
    for taken in range(1, len(shares)):
        visits[:, : len(shares) - taken] += place[:-1, None] * shares[taken:] / inputs
        place = place @ step
        place[place < 1e-12] = 0
    return np.vstack([np.zeros_like(visits[:1]), np.repeat(visits, inputs, axis=0)])


class Planner:
    """One round's choice. It only reads the beliefs."""

    def __init__(self, beliefs: Beliefs) -> None:
        self._beliefs, self._table = beliefs, beliefs.table
        targets, visits = beliefs.targets, usage(beliefs)
        self._last_step, self._worth = visits[:, 0], visits[:, 1:].sum(axis=1)
        self._best = beliefs.likeliest()
        self._sure = targets[np.arange(len(targets)), self._best]
        self._bits = -(targets * np.log2(targets + 1e-12)).sum(axis=1)
        self._unseen = self._table.seen == UNSEEN

    def plan(self, count: int) -> Plan:
        """At most `count` queries, of which no two settle the same doubt."""
        gains = self._gains()
        columns, scores = gains.argmax(axis=1), gains.max(axis=1)
        new = self._beliefs.targets[:, -1] > constants.SURELY_NEW
        scores[new] = np.maximum(scores, self._worth / constants.TRANSITION_COST)[new]
        order = [row for row in np.argsort(-scores, kind="stable")[: 3 * count] if scores[row] > 0]
        bars = [*scores[order[:count]], *[0.0] * (count - len(order))]

        cells, walks, used = list[Cell](), list[Codes](), set[int]()
        top = float(bars[0])
        for gain, word, rows in self._walks():
            if not bars or gain <= bars.pop():
                break
            top = max(top, gain)
            walks.append(word)
            used.update(rows)
        for row in map(int, order):
            if len(cells) + len(walks) == count:
                break
            cell = self._proof(row) if new[row] else Cell(row, int(columns[row]))
            rows = [row] if new[row] else self._path(cell, scores[row])
            if self._unseen[cell] and used.isdisjoint(rows):
                cells.append(cell)
                used.update(rows)
        return Plan(cells, walks, top)

    def _gains(self) -> Floats:
        table, targets, answers = self._table, self._beliefs.targets, self._beliefs.answers
        # Gini impurity splits exactly into the doubt that is due to the target, and the rest.
        impurity = 2 * (1 - np.square(targets @ answers).sum(axis=0))
        gains = impurity - targets @ (2 * (1 - np.square(answers).sum(axis=0)))
        known = np.maximum(1 - targets[:, -1], 1 - constants.SURELY_NEW)
        gains *= (self._worth / constants.TRANSITION_COST / known)[:, None]
        gains *= self._novelty()
        discount = np.log1p(-constants.LENGTH_PENALTY * (1 - self._sure))
        gains *= np.exp(discount[:, None] * np.minimum(table.lengths, 4).astype(np.float32))
        gains[:, 0] += self._last_step * impurity[:, 0]
        gains *= self._unseen

        carried = np.flatnonzero(self._sure > 0.5)
        carry = constants.ONWARD_CREDIT * self._sure[:, None] ** constants.ONWARD_POWER
        carry[table.states] = 1
        below, lengths = table.rows_below(), table.lengths[1 : table.short]
        for length in range(1, lengths[-1] + 1):
            first, end = np.searchsorted(lengths, [length, length + 1])
            onward = gains[below[:, first:end], table.tails[first:end]][self._best[carried]]
            level = carried, slice(1 + first, 1 + end)
            gains[level] += carry[carried] * onward * self._unseen[level]
        gains[table.states] = 0
        return np.asarray(gains * np.clip(impurity, 1e-3, 1) ** constants.BALANCE_POWER)

    def _novelty(self) -> Floats:
        """Check transitions into one state by different suffixes.

        A hidden state that passes for a known one on some suffix does so every time.
        """
        table, width = self._table, len(self._table.suffixes)
        settled = self._sure > 0.5
        settled[table.states] = False
        rows, columns = np.divmod(np.flatnonzero(~self._unseen & settled[:, None]), width)
        tries = np.bincount(self._best[rows] * width + columns, minlength=len(table) * width)
        stale = (tries / (tries + constants.REPEAT_TOLERANCE)).astype(np.float32).reshape(-1, width)
        return np.asarray(1 - np.square(self._sure)[:, None] * stale[self._best])

    def _proof(self, row: int) -> Cell:
        """The cell most likely to set a row apart from the state that it most resembles."""
        beliefs, rival = self._beliefs, self._best[row]
        other = int(self._table.states[rival])
        differ = 1 - (beliefs.predicted[:, row] * beliefs.answers[:, rival]).sum(axis=0)
        cost = self._unseen[row].astype(np.intp) + self._unseen[other]
        merit = np.where(cost > 0, differ / np.maximum(cost, 1), -np.inf)
        column = int((merit - 0.01 * np.minimum(self._table.lengths, 4)).argmax())
        return Cell(row if self._unseen[row, column] else other, column)

    def _path(self, cell: Cell, gain: float) -> list[int]:
        """The rows whose doubt makes up much of a cell's gain."""
        rows, row = [cell.row], cell.row
        for code in self._table.suffixes[cell.column] if cell.column < self._table.short else ():
            if self._sure[row] < 0.5:
                break
            row = self._table.row(int(self._best[row]), code)
            if self._worth[row] * self._bits[row] > constants.OVERLAP * gain:
                rows.append(row)
        return rows

    def _walks(self) -> Iterator[tuple[float, Codes, list[int]]]:
        """Group tests, each with its gain and its rows. A failed one is searched by halves."""
        table, tree = self._table, self._table.gateway.tree
        sure, leads = (rows[1:].reshape(len(table), -1) for rows in (self._sure, self._best))
        usable = sure > constants.WALK_CERTAINTY
        stakes = (1 - sure) * self._worth[1:].reshape(sure.shape) * usable
        powers = (1 - self._beliefs.chance()).tolist()
        while np.count_nonzero(stakes) >= constants.FEWEST_CHECKS:
            ahead = stakes
            for _ in range(constants.WALK_LOOKAHEAD):
                ahead = stakes + constants.WALK_DISCOUNT * sure * usable * ahead.max(axis=1)[leads]
            start = state = int(ahead.max(axis=1).argmax())
            rows, stake, right, gain, length = list[int](), 0.0, 1.0, 0.0, 0
            while len(rows) < constants.LONGEST_WALK and right > constants.WALK_SUCCESS:
                step = state, int(ahead[state].argmax())
                if ahead[step] <= 0:
                    break
                ahead[step] = 1e-9 / (1 + len(rows))  # From now on, a last resort.
                if table.row(*step) not in rows:
                    stake, right = stake + float(stakes[step]), right * float(sure[step])
                rows.append(table.row(*step))
                state = int(leads[step])
                cost = 1 + (1 - right) * powers[state] * math.log2(len(rows))
                if (value := stake * powers[state] * math.sqrt(right) / cost) > gain:
                    gain, length = value, len(rows)
            taken = np.array(rows[:length], np.intp) - 1
            word = (*tree.word(table.nodes[table.states[start]]), *(taken % table.inputs).tolist())
            if np.count_nonzero(
                stakes.flat[np.unique(taken)]
            ) < constants.FEWEST_CHECKS or tree.known(word):
                return
            stakes.flat[taken] = 0
            yield constants.WALK_CREDIT * gain, word, rows[:length]
