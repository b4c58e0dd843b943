import random

import pytest
from aalpy.utils import bisimilar, load_automaton_from_file, save_automaton_to_file

from querist.automata.errors import UsageError
from querist.automata.formats import load, save
from querist.automata.formats.aalpy import from_aalpy, to_aalpy
from querist.automata.machines import DFA, Mealy, Moore, random_dfa, random_mealy, random_moore

INPUTS, OUTPUTS = ["open file", "b", "ACK(V,0)"], ["x & y", "a|b", "ok"]
MACHINES = [
    random_dfa(9, INPUTS),
    random_moore(9, INPUTS, OUTPUTS),
    random_mealy(9, INPUTS, OUTPUTS),
]


@pytest.mark.parametrize("machine", MACHINES, ids=repr)
def test_conversion_keeps_behaviour(machine):
    peer, word = to_aalpy(machine), random.Random(0).choices(INPUTS, k=200)
    assert tuple(peer.execute_sequence(peer.initial_state, word)) == machine.run(word)
    assert from_aalpy(peer).equivalent(machine)


@pytest.mark.parametrize("machine", MACHINES, ids=repr)
def test_each_reads_the_others_dot(machine, tmp_path):
    save(machine, tmp_path / "ours.dot")
    assert bisimilar(
        load_automaton_from_file(tmp_path / "ours.dot", machine.kind), to_aalpy(machine)
    )
    save_automaton_to_file(to_aalpy(machine), tmp_path / "theirs.dot")
    assert load(tmp_path / "theirs.dot").equivalent(machine)


def test_awkward_symbols_and_names_do_not_mislead_aalpy(tmp_path):
    symbols = ["GET /x", 'a"b', "²", "a->b", "label=1", "__start0 -> s1", "{x}", "*/", "\n", ""]
    names, rows = ["doublecircle", "a -> b|c"], [[1] * 10, [0] * 10]
    for machine in (
        DFA(symbols, rows, [1], names=names),
        Moore(symbols, rows, symbols[2:4], names=names),
        Mealy(symbols, rows, [symbols, symbols[::-1]], names=names),
    ):
        save(machine, tmp_path / "m.dot")
        seen = from_aalpy(load_automaton_from_file(tmp_path / "m.dot", machine.kind))
        assert (seen.transitions, seen.labels) == (machine.transitions, machine.labels)


def test_minimize_agrees_with_aalpy():
    rng = random.Random(0)
    for _ in range(30):
        rows = [[rng.randrange(14) for _ in "ab"] for _ in range(14)]
        dfa = DFA("ab", rows, rng.sample(range(14), 2))
        peer = to_aalpy(dfa)
        peer.states = [peer.states[state] for state in dfa.reachable()]
        peer.minimize()
        assert len(dfa.minimize()) == peer.size
        assert bisimilar(to_aalpy(dfa.minimize()), peer)


def test_what_cannot_be_converted_is_refused():
    with pytest.raises(UsageError, match="1 and True"):
        to_aalpy(DFA([1, True], [[0, 0]], []))
    with pytest.raises(UsageError, match="a str is not one"):
        from_aalpy("model.dot")
