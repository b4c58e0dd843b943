"""Rounds of updating beliefs, planning and asking, until no query is expected to help much."""

import copy
import random

from querist.automata.machines import Machine
from querist.automata.machines.typical_words import fresh_words
from querist.automata.symbols import Codes
from querist.learners.budgeted import constants
from querist.learners.budgeted.beliefs import Beliefs
from querist.learners.budgeted.fitting import best_targets, machine_of
from querist.learners.budgeted.planning import Planner
from querist.learners.budgeted.table import Cell, SparseTable
from querist.learners.counterexamples import find_wrong_transition
from querist.queries.gateway import Gateway


class Rounds:
    """The table, the beliefs about it, and the queries that refine both."""

    def __init__(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway, self._rng = gateway, rng
        self._due = 0.0
        self._typical: list[Codes] = []
        self.table = SparseTable(gateway)
        self._beliefs = Beliefs(self.table)
        self.asked = 0
        """Queries planned so far. Those that stored answers made free count too."""

    @property
    def size(self) -> int:
        """About how many operations a round takes."""
        table = self.table
        return table.seen.size * len(table) * max(2, len(table.labels))

    def ask_round(self) -> bool:
        """Ask one batch of queries. False if none was worth asking."""
        table, beliefs, meter = self.table, self._beliefs, self._gateway.meter
        meter.check_time()
        beliefs.update(constants.SWEEPS)
        if self._due >= 1:
            self._try_typical_words()
            table.close()
            return True
        left = meter.queries_left
        count = max(
            1,
            int(
                min(2 + constants.ROUND_SHARE * self.asked, 2 + left / constants.LAST_ROUNDS, left)
            ),
        )
        cells, walks, gain = Planner(beliefs).plan(count)
        if not (cells or walks) or gain * max(self.asked, 20) < constants.SETTLED:
            return False
        # Typical words are wasted on a random machine, so they wait while there is time to tell.
        urgency = min(1, constants.TYPICAL_WORDS * meter.resets / (meter.resets + left))
        self._due += urgency * float(1 - beliefs.prior.shares[0]) * (len(cells) + len(walks))
        self.asked += len(cells) + len(walks)
        table.ask(cells)
        if walks:
            self._walk(walks)
        table.close()
        return True

    def separate(self, hypothesis: Machine, word: Codes) -> tuple[Codes, int]:
        """Set one transition of a counterexample apart from its target in the hypothesis.

        Gives a word that was answered as expected on the way, and the state that it starts from.
        """
        table = self.table
        source, code, suffix = find_wrong_transition(self._gateway, hypothesis, table.access, word)
        target, column = hypothesis.transitions[source][code], table.column(suffix)
        table.ask([Cell(table.row(source, code), column), Cell(int(table.states[target]), column)])
        return suffix, target

    def hypothesis(self) -> Machine:
        """The machine that fits best. Looking changes nothing about what is asked next."""
        beliefs = copy.copy(self._beliefs)
        beliefs.update(constants.SWEEPS + 1)
        return self._fit(beliefs)

    def _fit(self, beliefs: Beliefs) -> Machine:
        """The best-fitting or the likeliest targets: those that get more typical words right."""
        readings = best_targets(beliefs), beliefs.likeliest()
        known = self._gateway.tree.known

        def errors(machine: Machine) -> int:
            labels = machine.labels
            return sum(labels[machine.follow(w, 0)][0] != known(w) for w in self._typical)

        return min((machine_of(beliefs, targets) for targets in readings), key=errors)

    def _try_typical_words(self) -> None:
        """Short suffixes cannot see a state that shows itself only on longer ones."""
        gateway, table, hypothesis = self._gateway, self.table, self._fit(self._beliefs)
        for word in fresh_words(self._rng, table.inputs, table.depth, gateway.tree.known):
            refuted = gateway.refute(hypothesis, word) is not None
            self._typical.append(word)
            self._due -= 1
            self.asked += 1
            if refuted:
                self.separate(hypothesis, word)
            if refuted or self._due < 1:
                return

    def _walk(self, walks: list[Codes]) -> None:
        gateway, beliefs = self._gateway, self._beliefs
        likeliest = machine_of(beliefs, beliefs.likeliest())
        gateway.ask_all([(word, 0) for word in walks])
        for word in walks:
            if gateway.refute(likeliest, word) is None:
                beliefs.confirm(word, likeliest.initial)
            else:
                beliefs.confirm(*self.separate(likeliest, word))
