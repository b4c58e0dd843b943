"""What the table and the beliefs hold as certain or as likely, against the target itself."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

import querist
from querist.automata.machines.typical_words import draw_word, fresh_words, length_shares
from querist.automata.regex import regex_dfa
from querist.learners.budgeted.beliefs import Beliefs
from querist.learners.budgeted.rounds import Rounds
from querist.learners.budgeted.table import UNSEEN, short_suffixes
from querist.queries.budget import Meter
from querist.queries.dispatch import Dispatcher
from querist.queries.dispatch.instance import Instance
from querist.queries.gateway import GatewaySetup, answer_gateway


def after_rounds(target, queries):
    instance = Instance()
    instance.system = target.accepts
    gateway = answer_gateway(Dispatcher(Meter(), instance), GatewaySetup(target.alphabet, False))
    rounds = Rounds(gateway, random.Random(0))
    rounds.table.close()
    while gateway.meter.resets < queries and rounds.ask_round():
        pass
    beliefs = Beliefs(rounds.table)
    beliefs.update(3)
    beliefs.update(3)
    truth = [target.follow(gateway.tree.word(node), target.initial) for node in rounds.table.nodes]
    return rounds.table, beliefs, np.array(truth)


@pytest.fixture(scope="module")
def halfway():
    target = querist.random_dfa(50, "abc", seed=0)
    return target, *after_rounds(target, 500)


def test_the_table_holds_only_facts(halfway):
    target, table, _, truth = halfway
    for row, column in zip(*np.nonzero(table.seen != UNSEEN)):
        state = target.follow(table.suffixes[column], int(truth[row]))
        assert table.labels[table.seen[row, column]] == target.labels[state][0]
    ours, theirs = table.seen[:, None], table.seen[table.states]
    differ = (ours != theirs) & (ours != UNSEEN) & (theirs != UNSEEN)
    assert (table.apart == differ.any(axis=2)).all()
    assert len(set(truth[table.states])) == len(table) > 30


def test_probabilities_are_about_as_often_right_as_they_say(halfway):
    _, table, beliefs, truth = halfway
    rows = np.setdiff1d(np.arange(len(truth)), table.states)
    right = truth[table.states][beliefs.likeliest()] == truth
    assert right[rows].mean() == pytest.approx(beliefs.targets[rows, :-1].max(1).mean(), abs=0.15)
    assert not beliefs.targets[:, :-1][table.apart].any()


def test_patterns_are_seen_in_a_regex_and_not_in_a_random_machine(halfway):
    assert halfway[2].prior.shares[0] > 0.9
    assert after_rounds(regex_dfa("a*b*c*d*e*", "abcde"), 200)[1].prior.shares[0] < 0.6


@pytest.mark.parametrize("inputs", [1, 2, 3, 12, 13, 58, 59, 200])
def test_short_suffixes_are_distinct_and_closed(inputs):
    words = short_suffixes(inputs)
    assert len(set(words)) == len(words)
    assert {word[1:] for word in words} | {word[:-1] for word in words} <= set(words)


def test_length_shares_are_those_of_drawn_words():
    rng = random.Random(0)
    counts = Counter(len(draw_word(rng, 2, 2)) for _ in range(20_000))
    assert max(counts) == 2 + 5
    assert [counts[n] / 20_000 for n in range(8)] == pytest.approx(length_shares(2), abs=0.01)


def test_fresh_words_outlast_the_short_ones():
    drawn = set()
    for word in itertools.islice(fresh_words(random.Random(0), 1, 0, drawn.__contains__), 50):
        drawn.add(word)
    assert len(drawn) == 50
