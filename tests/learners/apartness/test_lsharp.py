"""L#'s invariants, against apartness worked out by brute force."""

import itertools

import pytest
from recording import RecordingFunction, RecordingSystem

import querist
from querist.learners.apartness import AdaptiveLSharp, LSharp


def apart(gateway, left, right):
    tree = gateway.tree
    pairs = [(left, right)]
    for ours, theirs in pairs:
        shared = tree.children[ours].keys() & tree.children[theirs].keys()
        pairs += [(tree.children[ours][code], tree.children[theirs][code]) for code in shared]
    labels = [(tree.label[ours], tree.label[theirs]) for ours, theirs in pairs]
    return any(a and b and a != b for a, b in labels[gateway.labels_edges :])


class Inspector:
    """An exact teacher that first holds each hypothesis against the tree."""

    def __init__(self, learner, target):
        self.learner, self.target = learner, target

    def find_counterexample(self, hypothesis, trial):
        gateway, basis = trial.gateway, self.learner.basis
        assert all(apart(gateway, *pair) for pair in itertools.combinations(basis, 2))
        for node, row in zip(basis, hypothesis.transitions):
            for code, target in enumerate(row):
                child = gateway.tree.children[node][code]
                candidates = [
                    s for s, other in enumerate(basis) if not apart(gateway, child, other)
                ]
                assert candidates == [target]
        return self.target.shortest_difference(hypothesis)


@pytest.mark.parametrize("kind", [LSharp, AdaptiveLSharp])
@pytest.mark.parametrize("box", [RecordingSystem, RecordingFunction])
@pytest.mark.parametrize("generate", [querist.random_mealy, querist.random_moore])
def test_the_basis_is_apart_and_every_transition_is_identified(kind, box, generate):
    for seed in range(4):
        learner, target = kind(), generate(14, "ab", "xy", seed=seed)
        outputs_on = "transitions" if target.labels_edges else "states"
        teacher = Inspector(learner, target)
        result = querist.learn(
            box(target), "ab", learner, equivalence=teacher, outputs_on=outputs_on
        )
        assert result.model.equivalent(target)


def test_adaptive_sequences_save_resets():
    target = querist.random_mealy(40, "abcd", "xy")
    teacher = querist.ExactEquivalence(target)
    plain, adaptive = (
        querist.learn(target, learner=kind, equivalence=teacher).cost.resets
        for kind in (LSharp, AdaptiveLSharp)
    )
    assert adaptive < 0.7 * plain
