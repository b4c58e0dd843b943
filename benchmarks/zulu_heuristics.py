"""What each heuristic of the budgeted learner earns. Prints a Markdown table.

Usage: python benchmarks/zulu_heuristics.py [SEEDS [FIRST_SEED [PATTERN]]]

Each row switches one heuristic off, and gives the change in accuracy on the same targets. Accuracy
is computed over the whole distribution of test words, as a sample of them would hide small changes.
"""

from zulu_suite import REGEXES, TOMITA, header, interval, row, shuffled  # isort: skip

import math
import re
import sys
from statistics import fmean
from unittest import mock

import numpy as np

import querist
from querist import DFA
from querist.automata.machines.typical_words import depth_of, length_shares
from querist.automata.regex import regex_dfa
from querist.learners.budgeted import constants
from querist.zulu import Setting

SWITCHES: dict[str, dict[str, float]] = {
    "Messages to likely targets": {"MESSAGE_CERTAINTY": 2},
    "A rate of answers for each suffix": {"COLUMN_SMOOTHING": 1e6},
    "Patterns in the prior": {"RANDOM_ODDS": 1e300},
    "Penalty for long suffixes": {"LENGTH_PENALTY": 0},
    "Credit for further transitions": {"ONWARD_CREDIT": 0},
    "Preference for even doubt": {"BALANCE_POWER": 0},
    "Different suffixes into one state": {"REPEAT_TOLERANCE": 1e9},
    "No overlap within a round": {"OVERLAP": math.inf},
    "Walks": {"FEWEST_CHECKS": math.inf},
    "Shorter last rounds": {"LAST_ROUNDS": 1},
    "Typical words": {"TYPICAL_WORDS": 0},
    "Best fit in place of the likeliest target": {"CERTAIN": 0},
    "Credit for long words in the fit": {"LONG_WORD_CREDIT": 0},
    "The four weakest together": {
        "COLUMN_SMOOTHING": 1e6,
        "ONWARD_CREDIT": 0,
        "BALANCE_POWER": 0,
        "REPEAT_TOLERANCE": 1e9,
    },
}


def tasks(seed: int) -> dict[str, list[tuple[DFA, float]]]:
    """Targets with budgets, as multiples of the bound, at which more queries still help."""

    def drawn(states: int, letters: int, accepting: float = 0.5) -> DFA:
        return querist.random_dfa(
            states, "abcdefghijklmno"[:letters], accepting=accepting, seed=seed
        )

    written = [regex_dfa(*case).complete() for case in REGEXES]
    written += [DFA("01", *grammar) for grammar in TOMITA]
    return {
        "Small, random": [(drawn(16, 3), 0.9), (drawn(18, 5), 0.9), (drawn(40, 5), 0.5)],
        "Large, random": [(drawn(120, 3), 0.85), (drawn(90, 5), 0.7), (drawn(40, 15), 1)],
        "Nearly exact": [(drawn(100, 3), 1.15), (drawn(60, 5), 1.12), (drawn(20, 15), 1.12)],
        "Few states accept": [(drawn(50, 3, 0.1), 0.7), (drawn(30, 5, 0.25), 0.7)],
        "Written by people": [(shuffled(dfa, seed), 1 + seed % 3 / 4) for dfa in written],
    }


def accuracy(target: DFA, multiple: float) -> float:
    bound = Setting("", len(target.alphabet), len(target)).information_bound
    budget = math.ceil(multiple * bound)
    model = querist.learn(target.accepts, target.alphabet, "budgeted", max_queries=budget).model
    same = target.product(model, lambda ours, theirs: ours == theirs)
    rows, right = np.array(same.transitions), np.array(list(map(same.output, range(len(same)))))
    total = 0.0
    for share in length_shares(depth_of(target)):
        total += share * right[same.initial]
        right = right[rows].mean(axis=1)
    return 100 * total


def scores(seeds: range) -> dict[str, list[float]]:
    """The mean accuracy in each family, for each seed."""
    families: dict[str, list[float]] = {}
    for seed in seeds:
        for family, cases in tasks(seed).items():
            families.setdefault(family, []).append(fmean(accuracy(*case) for case in cases))
    return families


def main(seeds: range, pattern: str) -> None:
    base = scores(seeds)
    header("Switched off", *base, "Mean")
    means = list(map(fmean, base.values()))
    row("Nothing (accuracy)", *(f"{mean:.2f}" for mean in (*means, fmean(means))))
    for name, values in SWITCHES.items():
        if re.search(pattern, name):
            with mock.patch.multiple(constants, **values):
                changed = scores(seeds)
            changes = [np.subtract(changed[family], base[family]).tolist() for family in base]
            row(name, *map(interval, changes), interval(*changes))


if __name__ == "__main__":
    count, first, only = [*sys.argv[1:], *["10", "101", ""][len(sys.argv) - 1 :]]
    main(range(int(first), int(first) + int(count)), only)
