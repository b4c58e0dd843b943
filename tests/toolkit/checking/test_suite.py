import itertools

import pytest
from recording import RecordingSystem

import querist
from querist import Mealy, random_dfa, random_mealy, random_moore
from querist.checking.suite import systematic_tests
from querist.queries.systems.source import Simulator


def mutants(machine):
    """The machine with each other target, and each other output, in each place."""
    labels = set(itertools.chain.from_iterable(machine.labels))
    for index, choices in enumerate((range(len(machine)), labels)):
        tables = [machine.transitions, machine.labels]
        for state, row in enumerate(table := tables[index]):
            for column, new in itertools.product(range(len(row)), choices):
                changed = (*row[:column], new, *row[column + 1 :])
                tables[index] = (*table[:state], changed, *table[state + 1 :])
                mutant = machine.from_codes(machine.alphabet, *tables, machine.values)
                if not mutant.equivalent(machine):
                    yield mutant


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("stepwise", [True, False])
@pytest.mark.parametrize(
    "make",
    [
        lambda seed: random_mealy(7, "abc", (0, 1), seed=seed),
        lambda seed: random_moore(7, "abc", (0, 1), seed=seed),
        lambda seed: random_dfa(7, "ab", seed=seed),
    ],
)
def test_every_single_change_is_exposed(make, stepwise, seed):
    machine = make(seed)
    words = list(map(machine.alphabet.decode, systematic_tests(machine, stepwise)))

    def behaviour(model):
        seen = model.run if stepwise else model.answer
        return [model.answer(()), *map(seen, words)]

    expected = behaviour(machine)
    assert all(behaviour(mutant) != expected for mutant in mutants(machine))


def test_check_fails_on_every_single_change_even_in_a_redundant_state():
    machine = Mealy("ab", [[1, 2], [3, 0], [3, 0], [3, 0]], [[0, 0], [0, 1], [0, 1], [1, 1]])
    assert len(machine.minimize()) == 3
    outcomes = [querist.check(machine, Simulator(m), effort=1e-6) for m in mutants(machine)]
    assert len(outcomes) > 20
    assert all(outcome.failed for outcome in outcomes)


@pytest.mark.parametrize("threshold", [3, 20, 64])
def test_a_new_lock_out_is_found(threshold):
    model = Mealy(["bad", "good", "out"], [[0, 1, 0], [1, 1, 0]], [[401, 200, 401], [200] * 3])

    class Locking(Simulator):
        def reset(self):
            self.failures = 0
            super().reset()

        def step(self, symbol):
            if self.failures >= threshold:
                return 401
            output = super().step(symbol)
            self.failures = self.failures + 1 if (symbol, output) == ("bad", 401) else 0
            return output

    assert querist.check(model, Locking(model)).mismatch.word == ("bad",) * threshold + ("good",)


def test_checking_costs_under_half_of_learning_and_effort_buys_more():
    model = random_mealy(20, "abcdef", (0, 1, 2), seed=1)
    learning = querist.learn(RecordingSystem(model), model.alphabet).cost.total
    usual, more = (querist.check(model, Simulator(model), effort=e).cost.total for e in (1, 10))
    assert 2 * usual < learning
    assert 3 * usual < more
