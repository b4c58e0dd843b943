"""The machine core against brute force: every word up to a length that is sure to suffice."""

import copy
import pickle
import random
from collections import Counter
from itertools import combinations, product

import pytest

from querist.automata.machines import (
    DFA,
    Mealy,
    Moore,
    random_dfa,
    random_mealy,
    random_moore,
    refinement,
)
from querist.automata.machines.refinement import Refinement
from querist.automata.machines.separation import Separators

WORDS = [word for length in range(8) for word in product("ab", repeat=length)]
KINDS = [(kind, holes) for kind in (DFA, Moore, Mealy) for holes in (0, 0.25)]


def small(kind, holes, rng, most=4):
    size = rng.randint(1, most)
    rows = [
        [None if rng.random() < holes else rng.randrange(size) for _ in "ab"] for _ in range(size)
    ]
    shown = {
        DFA: [state for state in range(size) if rng.random() < 0.3],
        Moore: rng.choices([1, True], [4, 1], k=size),
        Mealy: [rng.choices([1, True], [6, 1], k=2) for _ in rows],
    }
    return kind("ab", rows, shown[kind], rng.randrange(size))


def behaviour(machine, word, state=None):
    state, last = machine.initial if state is None else state, None
    for symbol in word:
        code = "ab".index(symbol)
        last = machine.labels[state][code] if machine.labels_edges else None
        state = machine.transitions[state][code]
        if state < 0:
            return "False" if machine.kind == "dfa" else "undefined"
    if not machine.labels_edges:
        last = machine.labels[state][0]
    return None if last is None else repr(machine.values[last])


def table(machine, state=None, words=WORDS):
    return tuple(behaviour(machine, word, state) for word in words)


@pytest.mark.parametrize(("kind", "holes"), KINDS)
@pytest.mark.parametrize("bulk_rounds", [0, 1, 12])
def test_minimize_keeps_one_state_for_each_behaviour(kind, holes, bulk_rounds, monkeypatch):
    if bulk_rounds:
        monkeypatch.setattr(refinement, "BULK_STATES", 1)
        monkeypatch.setattr(refinement, "BULK_ROUNDS", bulk_rounds)
    rng = random.Random(0)
    for _ in range(50):
        machine = small(kind, holes, rng, 6)
        minimal = machine.minimize()
        distinct = {table(machine, state) for state in machine.reachable()}
        if kind is DFA and not machine.is_complete:
            distinct = {row for row in distinct if "True" in row} or {"the empty language"}
        assert table(minimal) == table(machine)
        assert len(minimal) == len(distinct)


@pytest.mark.parametrize(("kind", "holes"), KINDS)
def test_the_difference_is_the_first_word_either_way_round(kind, holes):
    rng = random.Random(1)
    for _ in range(500):
        left, right = small(kind, holes, rng), small(kind, holes, rng)
        first = next((w for w in WORDS if behaviour(left, w) != behaviour(right, w)), None)
        assert left.shortest_difference(right) == first == right.shortest_difference(left)
        assert left.equivalent(right) == (first is None)


@pytest.mark.parametrize(("kind", "holes"), KINDS)
def test_access_words_and_characterizing_sets(kind, holes):
    rng = random.Random(2)
    for _ in range(60):
        machine = small(kind, holes, rng, 6)
        first = {}
        for word in WORDS:
            if len(machine.steps(word)) == len(word):
                first.setdefault(machine.state_after(word), word)
        assert machine.access_words() == first
        words, states = machine.characterizing_set(), range(len(machine))
        if kind is Mealy:
            words = [word[:end] for word in words for end in range(len(word) + 1)]
        told_apart = {table(machine, state, words) for state in states}
        assert len(told_apart) == len({table(machine, state) for state in states})


def test_characterizing_sets_of_all_three_state_mealy_machines():
    template, probes = Mealy("ab", [[0, 0]], [[0, 1]]), list(product((0, 1), repeat=2))
    label_rows = list(product(template.labels[0], repeat=2))
    for rows in product(product(range(3), repeat=2), repeat=3):
        # Swapping the two outputs changes nothing, so the first is fixed.
        for labels in product(label_rows[:2], label_rows, label_rows):
            machine = Mealy.from_codes(template.alphabet, rows, labels, template.values)
            words = Separators(machine).words
            seen = {tuple([tuple(machine.trace(w, s)) for w in words]) for s in range(3)}
            truth = {tuple([tuple(machine.trace(w, s)) for w in probes]) for s in range(3)}
            assert len(seen) == len(truth)


def test_any_two_states_share_an_identifier_that_separates_them():
    machine = random_mealy(30, "ab", "xy")
    separators = Separators(machine)
    for p, q in combinations(range(30), 2):
        shared = set(separators.identifiers[p]) & set(separators.identifiers[q])
        assert any(machine.trace(word, p) != machine.trace(word, q) for word in shared)


@pytest.mark.parametrize("holes", [0, 0.25])
def test_boolean_operations_and_inclusion(holes):
    def language(dfa):
        return {word for word in WORDS if behaviour(dfa, word) == "True"}

    rng = random.Random(3)
    for _ in range(50):
        left, right = small(DFA, holes, rng, 3), small(DFA, holes, rng, 2)
        ours, theirs = language(left), language(right)
        assert language(left & right) == ours & theirs
        assert language(left | right) == ours | theirs
        assert language(left ^ right) == ours ^ theirs
        assert language(left - right) == ours - theirs
        assert language(~left) == set(WORDS) - ours
        assert language(left.trim()) == ours
        assert left.is_subset(right) == (ours <= theirs)
        assert left.shortest_outside(right) == min(ours - theirs, key=WORDS.index, default=None)


@pytest.mark.parametrize("generate", [random_mealy, random_moore])
def test_products_pair_the_outputs(generate):
    left, right = generate(4, "ab", "xy"), generate(3, "ba", [0, 1])
    both = left.product(right)
    assert all(both.run(word) == tuple(zip(left.run(word), right.run(word))) for word in WORDS)


def test_a_small_and_a_large_dfa_differ_on_the_same_word_either_way_round():
    parity = DFA("ab", [[1, 0], [0, 1]], [0])
    large = DFA("ba", [[s, (s + 1) % 100] for s in range(100)], range(0, 98, 2))
    assert parity.shortest_difference(large) == large.shortest_difference(parity) == ("a",) * 98


def test_a_sink_named_zero():
    edges = [(1, "a", 2), (2, "b", 3), (3, "b", 4)]
    defined = {edge[:2] for edge in edges}
    edges += [(*step, 0) for step in product(range(5), "ab") if step not in defined]
    dfa = DFA.from_edges(edges, 1, [3, 4])
    for variant in (dfa.trim(), dfa.minimize(), dfa.trim().minimize()):
        assert ["".join(word) for word in WORDS if variant.accepts(word)] == ["ab", "abb"]


def test_a_long_chain_with_an_unreachable_state(monkeypatch):
    size, looked_at, split = 10_000, [], Refinement._split
    chain = DFA("a", [[min(s + 1, size - 1)] for s in range(size)] + [[0]], [size - 1])

    def counting(self, signatures, round_):
        listed = list(signatures)
        looked_at.append(len(listed))
        return split(self, listed, round_)

    monkeypatch.setattr(Refinement, "_split", counting)
    assert len(chain.minimize()) == size
    assert sum(looked_at) < 5 * size
    for twin in (copy.copy(chain), copy.deepcopy(chain), pickle.loads(pickle.dumps(chain))):
        assert len(twin) == size + 1
        assert twin.equivalent(chain)
        assert twin.shortest_accepted() == ("a",) * (size - 1)


@pytest.mark.parametrize(("size", "alphabet"), [(1, ""), (7, "a"), (40, "abc"), (2500, "abcd")])
def test_random_machines_are_minimal_and_follow_the_seed(size, alphabet):
    for generate, outputs in ((random_dfa, ()), (random_moore, ["xyz"]), (random_mealy, ["xyz"])):
        machine = generate(size, alphabet, *outputs, seed=5)
        assert len(machine) == len(machine.minimize()) == size
        if size == 40:
            assert machine.equivalent(generate(size, alphabet, *outputs, seed=5))
            assert not machine.equivalent(generate(size, alphabet, *outputs, seed=6))


def test_random_tables_are_uniform():
    # Twelve tables over two inputs have two states, both reachable.
    counts = Counter(random_dfa(2, "ab", seed=seed).transitions for seed in range(2400))
    assert len(counts) == 12
    assert all(150 < count < 250 for count in counts.values())
