"""Trees and tree automata, against brute force on small trees."""

import contextlib
import itertools
import json
import pickle
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import querist
from querist import FormatError, LimitError, ModelError, QueristError
from querist.automata.formats.envelope import from_document
from querist.automata.trees import Grammar, Tree, TreeAutomaton, random_tree_automaton

ARITIES = {"a": 0, "b": 0, "g": 1, "f": 2}
STORED = Path(__file__).with_name("grammar-version-1.json")


def trees_up_to(size):
    by_size = [[], [Tree("a"), Tree("b")]]
    for n in range(2, size + 1):
        pairs = (
            p for k in range(1, n - 1) for p in itertools.product(by_size[k], by_size[n - 1 - k])
        )
        by_size.append([Tree("g", t) for t in by_size[n - 1]] + [Tree("f", *p) for p in pairs])
    return list(itertools.chain(*by_size))


SMALL = trees_up_to(7)


def test_a_tree_is_its_postfix_word():
    tree = Tree.parse("f(a, g(b))")
    assert list(tree) == [("a", 0), ("b", 0), ("g", 1), ("f", 2)]
    assert all(Tree.parse(repr(t)) == t == Tree.from_postfix(t) for t in SMALL[:100])
    assert repr(Tree.parse("( a(  ) () (b c) )")) == "(a () (b c))"
    assert Tree(1) != Tree(True)
    assert Tree.from_postfix([("f", 2)]) is Tree.from_postfix([("a", 0)] * 2) is None


@pytest.mark.parametrize("text", ["", "a b", "f(a", "a)"])
def test_text_that_is_no_tree(text):
    with pytest.raises(FormatError):
        Tree.parse(text)


def test_a_deep_tree_needs_no_recursion():
    text = "g(" * 5000 + "a" + ")" * 5000
    rules = [("a", [], "even"), ("g", ["even"], "odd"), ("g", ["odd"], "even")]
    assert TreeAutomaton(ARITIES, rules, ["even"]).accepts(Tree.parse(text))
    assert repr(Tree.parse(text)) == text


@pytest.mark.parametrize("seed", range(15))
def test_the_difference_is_a_smallest_one(seed):
    left = random_tree_automaton(3, ARITIES, density=0.8, seed=seed)
    rules = dict(left.rules)
    rule = sorted(rules)[seed % len(rules)]
    rules[rule] = (rules[rule] + 1) % 3
    right = TreeAutomaton.from_codes(left.alphabet, 3, rules, left.accepting)
    differing = next(tree for tree in SMALL if left.accepts(tree) != right.accepts(tree))
    word = left.shortest_difference(right)
    assert word == right.shortest_difference(left)
    assert len(word) == len(list(differing))
    assert left.accepts(word) != right.accepts(word)


@pytest.mark.parametrize("seed", range(10))
def test_minimising_undoes_a_needless_product(seed):
    base = random_tree_automaton(4, ARITIES, density=0.7, seed=seed)
    rules = [
        (base.alphabet[code].label, list(zip(children, bits)), (state, (1 + sum(bits)) % 2))
        for (code, *children), state in base.rules.items()
        for bits in itertools.product((0, 1), repeat=len(children))
    ]
    accepting = {state for *_, state in rules if state[0] in base.accepting}
    small = TreeAutomaton(reversed(ARITIES.items()), rules, accepting).minimize()
    assert len(small) == 4
    assert small.equivalent(base)
    assert all(small.accepts(tree) == base.accepts(tree) for tree in SMALL[:200])


def test_the_extremes_minimise():
    assert len(TreeAutomaton(ARITIES, [("a", [], 0)], []).minimize()) == 0
    assert len(TreeAutomaton(ARITIES, [("a", [], 0), ("g", [0], 1)], [0, 1]).minimize()) == 2


def test_bad_automata():
    with pytest.raises(ModelError, match=r"two rules for g\(p\)"):
        TreeAutomaton(ARITIES, [("g", "p", "p"), ("g", "p", "q")], [])
    with pytest.raises(ModelError, match="f/1 is not in the alphabet"):
        TreeAutomaton(ARITIES, [("f", "p", "p")], [])
    doubling = [("a", [], 0), *(("f", [n, n], n + 1) for n in range(60))]
    with pytest.raises(LimitError):
        TreeAutomaton(ARITIES, doubling, [60]).minimize()


def test_files_and_pictures(tmp_path):
    labels = {("x", 1): 0, "<&>": 0, 7: 2, True: 1}
    automaton = random_tree_automaton(3, labels)
    querist.save(automaton, tmp_path / "a.json")
    for twin in (querist.load(tmp_path / "a.json"), pickle.loads(pickle.dumps(automaton))):
        assert twin.equivalent(automaton)
    assert "&lt;&amp;&gt;" in automaton.diagram().to_svg()


def test_a_stored_grammar_still_opens():
    grammar = querist.load(STORED)
    assert grammar.equivalent(
        Grammar.from_lark('start: "(" start ")" | N\nN: /[0-9]/\n%ignore " "')
    )
    assert type(grammar) is Grammar


JSON = st.recursive(st.none() | st.integers(-1, 4) | st.just("a"), st.lists, max_leaves=6)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.sampled_from(["alphabet", "states", "rules", "accepting"]), st.integers(0, 9), JSON)
def test_any_document_gives_an_automaton_or_one_of_our_errors(key, position, value):
    document = json.loads(STORED.read_text())
    document[key][position % len(document[key])] = value
    with contextlib.suppress(QueristError):
        automaton = from_document(document)
        assert automaton.minimize().equivalent(automaton)
