import itertools
import json
import random

import pytest

import querist
from querist import FormatError, LimitError, ModelError
from querist.automata.nfa import NFA

WORDS = [w for n in range(8) for w in itertools.product("ab", repeat=n)]


def random_nfa(seed):
    rng = random.Random(seed)
    states = range(rng.randint(1, 4))

    def some():
        return [state for state in states if rng.random() < 0.4]

    return NFA("ab", [[some(), some()] for _ in states], some(), some())


def has_path(nfa, word):
    def ends_well(state, rest):
        if not rest:
            return state in nfa.accepting
        return any(ends_well(t, rest[1:]) for t in nfa.transitions[state]["ab".index(rest[0])])

    return any(ends_well(state, word) for state in nfa.initial)


def from_the_end(n, alphabet="ab"):
    edges = [(0, "a", 0), (0, "b", 0), (0, "a", 1)]
    edges += [(i, symbol, i + 1) for i in range(1, n) for symbol in "ab"]
    return NFA.from_edges(edges, [0], [n], alphabet=alphabet)


def test_an_nfa_and_its_dfa_accept_the_words_that_have_a_path():
    for nfa in map(random_nfa, range(60)):
        dfa = nfa.to_dfa()
        for word in WORDS[:127]:
            assert nfa.accepts(word) == dfa.accepts(word) == has_path(nfa, word)
        assert nfa.equivalent(dfa)
        assert dfa.equivalent(nfa)
        assert (~dfa).shortest_difference(nfa) == ()
        assert nfa.equivalent(NFA.from_dfa(dfa.trim()))


def test_the_difference_is_a_shortest_one():
    lengths = set()
    for seed in range(200):
        left, rng = random_nfa(seed), random.Random(seed)
        rows = [list(row) for row in left.transitions]
        rng.choice(rows)[rng.randrange(2)] ^= {rng.randrange(len(rows))}
        right = NFA("ab", rows, left.accepting, left.initial)
        differing = [word for word in WORDS if left.accepts(word) != right.accepts(word)]
        word = left.shortest_difference(right)
        assert (word is None) == (not differing)
        if differing:
            assert word in differing
            assert len(word) == len(differing[0])
            lengths.add(len(word))
    assert max(lengths) >= 4


def test_nfas_whose_dfas_are_out_of_reach_are_compared():
    assert len(from_the_end(8).to_dfa()) == 2**8
    with pytest.raises(LimitError, match="1,000 sets of states"):
        from_the_end(60).to_dfa(1000)
    assert from_the_end(60).equivalent(from_the_end(60, "ba"))
    assert len(from_the_end(60).shortest_difference(from_the_end(61))) == 60


def test_files_and_pictures(tmp_path):
    nfa = NFA(["<a>", 7], [[[0, 1], [1]], [[], [1]]], [1], [0, 1]).as_unfinished("cut short")
    loaded = querist.load(querist.save(nfa, tmp_path / "n.json"))
    assert (loaded.transitions, loaded.initial, loaded.accepting) == (nfa.transitions, {0, 1}, {1})
    assert loaded.to_dfa().unfinished == "cut short"
    diagram = nfa.diagram()
    assert diagram.initial == (0, 1)
    edges = {(edge.source, edge.target): edge.inputs for edge in diagram.edges}
    assert edges == {(0, 0): ("<a>",), (0, 1): ("<a>", 7), (1, 1): (7,)}


@pytest.mark.parametrize("field", ["transitions", "initial", "accepting"])
@pytest.mark.parametrize("value", [None, [9], [[0]], [[[0]]], [[[True], []]], [[[[]], []]], "0"])
def test_a_damaged_file_is_refused(tmp_path, field, value):
    path = querist.save(from_the_end(1), tmp_path / "n.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {field: value}))
    with pytest.raises((FormatError, ModelError)):
        querist.load(path)


def test_bad_arguments_are_named():
    with pytest.raises(ModelError, match="list of states"):
        NFA("a", [[0]], [0])
    with pytest.raises(ModelError, match=r"write \['q0'\]"):
        NFA.from_edges([("q0", "a", "q0")], "q0", [])
    with pytest.raises(ModelError, match="alphabets differ"):
        from_the_end(2).equivalent(from_the_end(2, "abc"))
    with pytest.raises(ModelError, match="Mealy"):
        from_the_end(2).equivalent(querist.random_mealy(2, "ab", "xy"))
