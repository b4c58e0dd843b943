"""What `check` costs on an unchanged system, and which changes to one transition it would catch.

    python benchmarks/check_cost.py FOLDER [--mutants] [--findings]

FOLDER holds Mealy machines. Cost is resets plus inputs.
"""

import argparse
import random
import statistics
from pathlib import Path

import querist


class System:
    """A black box that records the words it is given."""

    def __init__(self, machine):
        self._machine, self.words = machine, []

    def reset(self):
        self._state = self._machine.initial
        self.words.append([])

    def step(self, symbol):
        self.words[-1].append(self._machine.alphabet.code(symbol))
        output = self._machine.output(self._state, symbol)
        self._state = self._machine.successor(self._state, symbol)
        return output


def surviving_mutants(machine, words):
    """Count the changes of one output or one target, and those that none of `words` exposes."""
    rests = {}
    for word in words:
        state, first = machine.initial, {}
        for index, code in enumerate(word, 1):
            first.setdefault((state, code), word[index:])
            state = machine.transitions[state][code]
        for transition, rest in first.items():
            rests.setdefault(transition, []).append(rest)

    def exposes(rest, transition, wrong):
        ours, theirs = machine.transitions[transition[0]][transition[1]], wrong
        for code in rest:
            if machine.labels[ours][code] != machine.labels[theirs][code]:
                return True
            ours = machine.transitions[ours][code]
            theirs = wrong if (theirs, code) == transition else machine.transitions[theirs][code]
        return False

    mutants = survivors = 0
    for state, row in enumerate(machine.transitions):
        for code, target in enumerate(row):
            tests = rests.get((state, code), [])
            mutants += len(machine)  # Every other target, and another output.
            survivors += not tests
            for wrong in set(range(len(machine))) - {target}:
                survivors += not any(exposes(rest, (state, code), wrong) for rest in tests)
    return mutants, survivors


def planted(machine, rng):
    """The machine with one random transition changed to give the output ``leak``."""
    outputs = [[machine.values[label] for label in row] for row in machine.labels]
    live = [state for state, row in enumerate(machine.transitions) if set(row) != {state}]
    outputs[rng.choice(live)][rng.randrange(len(machine.alphabet))] = "leak"
    return querist.Mealy(machine.alphabet, machine.transitions, outputs, machine.initial)


def checking(machine, mutants):
    learning = querist.learn(System(machine), machine.alphabet).cost.total
    outcome = querist.check(machine, system := System(machine))
    assert outcome.passed
    note = "{1} of {0:,} mutants survive".format(*surviving_mutants(machine, system.words))
    return outcome.cost.total, learning, note * mutants


def finding(machine, rng):
    faulty = planted(machine, rng)
    learned = querist.learn(System(faulty), machine.alphabet)
    later = (
        learned.cost.total + querist.check(learned.model, System(faulty), never="/leak").cost.total
    )
    early = querist.learn(System(faulty), machine.alphabet, never="/leak", stop_at_violation=True)
    return early.cost.total, later, "" if early.violated else "not found"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mutants", action="store_true", help="change every transition in turn")
    parser.add_argument(
        "--findings",
        action="store_true",
        help="plant a violation; compare checking while learning with learning and then checking",
    )
    options = parser.parse_args()
    rows = []
    for path in sorted(options.folder.glob("*.dot")):
        machine = querist.load(path).minimize()
        if options.findings:
            cost, reference, note = finding(machine, random.Random(path.name))
        else:
            cost, reference, note = checking(machine, options.mutants)
        rows.append((cost, reference, cost / reference))
        print(
            f"{path.stem:<48}{cost:>9,}{reference:>10,}{cost / reference:>7.2f}  {note}", flush=True
        )
    for name in ("geometric_mean", "median"):
        cost, reference, share = map(getattr(statistics, name), zip(*rows))
        print(f"{name.replace('_', ' '):<48}{cost:>9,.0f}{reference:>10,.0f}{share:>7.2f}")


if __name__ == "__main__":
    main()
