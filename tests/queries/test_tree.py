"""The observation tree, against a dictionary of words."""

from hypothesis import given, settings
from hypothesis import strategies as st

import querist
from querist.automata.symbols import NO_LABEL, Alphabet
from querist.queries.tree import ROOT, ObservationTree

words = st.lists(st.integers(0, 2), max_size=6).map(tuple)


@settings(max_examples=50, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(words, st.sampled_from([None, 0, False, "0"])), words)
def test_the_tree_holds_exactly_what_was_stored(answers, other):
    tree = ObservationTree(Alphabet("abc"))
    for word, answer in answers.items():
        tree.label[tree.reach(word)] = tree.outputs.code(answer)
    assert len(tree) == len({()} | {w[:end] for w in answers for end in range(len(w) + 1)})
    assert (tree.known(other) != NO_LABEL) == (other in answers)

    twin = tree.copy(Alphabet("dcba"))
    for word, answer in answers.items():
        node = tree.find(word)
        assert tree.word(node) == word
        assert tree.path(node) == [tree.find(word[:end]) for end in range(len(word) + 1)]
        assert tree.path(node) == sorted(tree.path(node))
        assert tree.word(node, tree.find(word[:2])) == word[2:]
        assert twin.outputs.values[twin.known([3 - code for code in word])] is answer


def test_the_first_conflict_is_the_oldest_wrong_answer():
    result = querist.learn(querist.random_mealy(5, "ab", "xy", seed=1), effort=0.05)
    tree, model = result.observations, result.model
    assert tree.first_conflict(model) is None
    assert tree.states(model) == [model.follow(tree.word(n), 0) for n in range(len(tree))]
    tree.label[9] = tree.label[20] = tree.outputs.code("z")
    assert tree.first_conflict(model) == 9


def test_a_half_made_node_is_dropped():
    tree = ObservationTree(Alphabet("a"))
    tree.children.append({})
    tree.parent.append(ROOT)
    tree.drop_half_made_node()
    assert tree.word(tree.reach((0, 0))) == (0, 0)
