"""What sets TTT apart from Kearns-Vazirani."""

import pytest

import querist
from querist.learners.discrimination import TTT, KearnsVazirani
from querist.queries.equivalence import Chain, RandomWords


def discriminators(learner, target):
    teacher = querist.ExactEquivalence(target)
    result = querist.learn(
        target, learner=learner, equivalence=Chain(RandomWords(50, 40, 60), teacher)
    )
    assert result.model.equivalent(target)
    nodes = [learner.tree.root]
    for node in nodes:
        nodes += node.children.values()
    return {node.discriminator for node in nodes if node.children}


@pytest.mark.parametrize("seed", range(8))
def test_ttt_keeps_discriminators_suffix_closed_and_short(seed):
    target = querist.random_dfa(25, "ab", accepting=0.2, seed=seed)
    words = discriminators(TTT(), target)
    assert all(word[1:] in words for word in words)
    assert max(map(len, words)) < max(map(len, discriminators(KearnsVazirani(), target)))
