import random

import pytest

from querist import DFA, Mealy
from querist.automata.machines.chains import find_chains


def queue(size):
    rows = [[min(n + 1, size), max(n - 1, 0), 0, n] for n in range(size + 1)]
    said = [
        ["full" if n == size else "ok", "item" if n else "empty", "ok", "ok"]
        for n in range(size + 1)
    ]
    return Mealy(["put", "get", "clear", "peek"], rows, said)


def test_a_counter_is_one_edge_each_way_with_its_count():
    diagram = queue(1000).diagram()
    assert [node.state for node in diagram.nodes] == [0, 1, 999, 1000]
    chains = {(edge.source, edge.target): edge for edge in diagram.edges if edge.through}
    assert chains[1, 999].lines == (("put ×998", "ok"),)
    assert chains[999, 1].lines == (("get ×998", "item"),)
    assert chains[1, 999].through == tuple(range(2, 999))
    assert "997 states between s1 and s999" in diagram.notes[-1]


def test_nothing_is_folded_if_it_is_short_or_asked_for():
    assert len(queue(7).diagram().nodes) == 8
    assert len(queue(20).diagram(show_all=True).nodes) == 21
    assert len(queue(20).diagram(highlight=[(9, "put")]).nodes) == 21


def test_a_cycle_keeps_its_start_and_its_odd_state():
    diagram = DFA("a", [[(n + 1) % 30] for n in range(30)], [15]).diagram()
    assert [node.state for node in diagram.nodes] == [0, 14, 15, 16]


@pytest.mark.parametrize("seed", range(40))
def test_a_chain_says_the_truth_about_every_state_that_it_hides(seed):
    rng, plain = random.Random(seed), queue(40)
    rows = [list(row) for row in plain.transitions]
    for _ in range(3):
        rng.choice(rows)[rng.randrange(4)] = rng.randrange(41)
    machine = plain.from_codes(plain.alphabet, map(tuple, rows), plain.labels, plain.values)
    for states, effects in find_chains(machine):
        for before, state, after in zip(states, states[1:], states[2:]):
            targets = {"up": after, "down": before, "stays": state}
            assert rows[state] == [targets.get(effect, effect) for effect in effects]
            assert machine.labels[state] == machine.labels[before] == machine.labels[after]
            assert {s for s, row in enumerate(rows) if state in row} <= {before, state, after}
    drawn = machine.diagram()
    assert {end for e in drawn.edges for end in (e.source, e.target)} <= {
        n.state for n in drawn.nodes
    }
