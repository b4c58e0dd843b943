"""Slow and obvious answers to check the quick ones against."""

import itertools


def words_up_to(alphabet, length):
    """By length, then in the alphabet's order."""
    return [w for n in range(length + 1) for w in itertools.product(alphabet, repeat=n)]


def levenshtein(left, right):
    row = list(range(len(right) + 1))
    for i, a in enumerate(left, 1):
        above, row = row, [i]
        for j, b in enumerate(right):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def path_sum(automaton, word):
    """The weight of a word, path by path."""
    paths = list(automaton.start.items())
    for symbol in word:
        paths = [
            (target, so_far * weight)
            for state, so_far in paths
            for source, read, weight, target in automaton.edges
            if (source, read) == (state, symbol)
        ]
    return sum(so_far * automaton.final[state] for state, so_far in paths)
