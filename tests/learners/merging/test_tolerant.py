"""Samples with wrong labels, against the machines that gave the right ones."""

import random
import warnings

import numpy as np
import pytest

import querist
from querist.automata.samples import Sample
from querist.inference import infer, infer_in_detail
from querist.learners.merging import Tolerant
from querist.learners.merging.relaxation import relaxed
from querist.learners.merging.tolerant_search import Search


def noisy_sample(target, wrong, seed, classes=(False, True)):
    rng, labels = random.Random(seed), {}
    while len(labels) < 1000:
        word = tuple(rng.choices(target.alphabet, k=rng.randint(0, 14)))
        labels[word] = target.answer(word)
    spoilt = rng.sample(sorted(labels), wrong)
    for word in spoilt:
        labels[word] = rng.choice([label for label in classes if label != labels[word]])
    return labels, set(spoilt)


@pytest.mark.parametrize(("states", "wrong"), [(5, 0), (5, 1), (5, 20), (10, 10), (10, 50)])
def test_the_true_dfa_is_found_and_the_wrong_labels_are_listed(states, wrong):
    target = querist.random_dfa(states, "ab", seed=wrong)
    labels, spoilt = noisy_sample(target, wrong, seed=states)
    found = infer_in_detail(labels, "tolerant")
    assert found.model.equivalent(target)
    assert set(found.overruled) == {(word, labels[word], not labels[word]) for word in spoilt}


def test_parity_is_found_though_no_suffix_hints_at_it():
    target = querist.DFA("ab", [[1, 2], [0, 3], [3, 0], [2, 1]], [0])
    assert infer(noisy_sample(target, 50, 0)[0], "tolerant").equivalent(target)


def test_classes():
    target = querist.random_moore(6, "ab", "xyz", seed=0)
    assert infer(noisy_sample(target, 40, 0, "xyz")[0], "tolerant").equivalent(target)


def test_a_word_may_have_both_labels():
    pairs = [("a" * n, n % 2 == 0) for n in range(30)] + [("aa", False), ("aa", True)]
    found = infer_in_detail(pairs, "tolerant")
    assert (len(found.model), found.overruled) == (2, [(("a", "a"), False, True)])


def test_sessions_with_garbled_outputs():
    target, rng, log = querist.random_mealy(8, "abc", "xyz", seed=0), random.Random(0), []
    for _ in range(300):
        word = rng.choices("abc", k=12)
        outputs = [rng.choice("xyz") if rng.random() < 0.04 else b for b in target.run(word)]
        log.append(list(zip(word, outputs)))
    found = infer_in_detail(log, "tolerant")
    assert found.model.equivalent(target)
    assert found.overruled
    assert all(given != right == target.answer(word) for word, given, right in found.overruled)


def test_auto_keeps_every_label_but_mentions_the_smaller_model():
    target = querist.random_dfa(5, "ab", seed=1)
    labels, _ = noisy_sample(target, 10, 0)
    with pytest.warns(UserWarning, match="5 states explains all but 10 labels"):
        model = infer(labels)
    assert all(model.accepts(word) == label for word, label in labels.items())
    with warnings.catch_warnings(action="error"):
        assert len(infer(noisy_sample(querist.random_dfa(12, "ab"), 0, 0)[0])) == 12


def test_labels_without_a_rule_are_reported_as_such():
    labels, _ = noisy_sample(querist.DFA("ab", [[0, 0]], [0]), 450, 0)
    with pytest.warns(UserWarning, match="no clear rule"):
        assert len(infer(labels, Tolerant(effort=0.05))) == 1


def test_gradient_descent_finds_a_rule_that_only_long_words_show():
    rng = random.Random(0)
    words = {"".join(rng.choices("ab", k=rng.randint(8, 12))) for _ in range(200)}
    labels = {word: word[-3] == "a" for word in sorted(words)}
    descriptions = Search(Sample.of_pairs(labels.items()), 0, 0).descriptions
    table = descriptions.improved(relaxed(descriptions, 24, np.random.default_rng(0)), 0.3, 1e9)
    assert descriptions.errors(table) == 0
