import itertools
import random
from pathlib import Path

import pytest

from querist import DFA, Mealy, ModelError, Moore, load, random_dfa, random_mealy, random_moore
from querist.automata.analysis import diff

PROTOCOLS = Path(__file__).parents[4] / "shared/corpus/protocols"


def changed(machine, *, output=None, target=None):
    """A Mealy machine with another output, or another target, at (state, input code, new)."""
    rows = [list(row) for row in machine.transitions]
    outputs = [[machine.values[label] for label in row] for row in machine.labels]
    for table, change in ((outputs, output), (rows, target)):
        if change:
            table[change[0]][change[1]] = change[2]
    return Mealy(machine.alphabet, rows, outputs)


def shortest_by_brute_force(left, right):
    for length in range(10):
        for word in itertools.product(left.alphabet, repeat=length):
            if left.answer(word) != right.answer(word):
                return length
    return None


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize(
    "make",
    [
        lambda seed: random_dfa(4, "ab", seed=seed),
        lambda seed: random_moore(4, "ab", (0, 1), seed=seed),
        lambda seed: random_mealy(4, "ab", (0, 1), seed=seed),
    ],
)
def test_every_witness_differs_and_the_first_is_shortest(make, seed):
    left, right = make(seed), make(seed + 100)
    lengths = []
    for cause in diff(left, right).causes:
        for witness in (each.witness for each in (cause, *cause.related)):
            word = witness.word
            assert witness.steps[-1].outputs == (left.answer(word), right.answer(word))
            assert left.answer(word) != right.answer(word)
        lengths.append(len(cause.witness.word))
    assert lengths == sorted(lengths)
    assert min(lengths, default=None) == shortest_by_brute_force(left, right)


@pytest.mark.parametrize("seed", range(40))
def test_one_change_is_one_cause_in_the_changed_state(seed):
    rng, machine = random.Random(seed), random_mealy(30, "abcd", range(3), seed=seed)
    state, code = rng.randrange(30), rng.randrange(4)
    target = (machine.transitions[state][code] + rng.randrange(1, 30)) % 30
    for kind, new in (("output", "new"), ("target", target)):
        other = changed(machine, **{kind: (state, code, new)})
        [cause] = diff(machine, other).causes
        assert (cause.kind, cause.states) == (kind, (f"s{state}",))
        assert len(cause.witness.word) == len(machine.shortest_difference(other))


def test_the_same_change_in_many_states_is_one_cause():
    rows = [[(state + 1) % 6, state] for state in range(6)]
    old = Mealy("nq", rows, [[state, "no"] for state in range(6)])
    new = Mealy("nq", rows, [[state, "NO" if state else "no"] for state in range(6)])
    [cause] = diff(old, new, ("old", "new")).causes
    assert cause.states == ("s1", "s2", "s3", "s4", "s5")
    assert "q gives no in old but NO in new" in cause.description


def test_redundant_states_and_the_order_of_inputs_are_no_difference():
    small = Mealy("ab", [[0, 0]], [[1, 2]])
    assert diff(small, Mealy("ba", [[1, 0], [0, 1]], [[2, 1], [2, 1]])).equivalent


def test_outputs_of_different_types_differ_visibly():
    [cause] = diff(Mealy("a", [[0]], [[200]]), Mealy("a", [[0]], [["200"]])).causes
    assert "200 in A but '200' in B" in cause.description


def test_an_input_that_only_one_model_has_is_a_difference():
    found = diff(Mealy("a", [[0]], [[0]]), Mealy("ab", [[0, 0]], [[0, 1]]))
    assert (found.equivalent, found.causes, found.unshared) == (False, (), ((), ("b",)))


def test_partial_machines():
    assert diff(DFA("a", [[None]], [0]), DFA("a", [[1], [1]], [0])).equivalent
    for left, right in [
        (Mealy("a", [[None]], [[0]]), Mealy("a", [[0]], [[0]])),
        (Moore("a", [[0]], [5]), Moore("a", [[None]], [5])),
    ]:
        found = diff(left, right)
        assert [cause.witness.word for cause in found.causes] == [("a",)]
        assert [edge.highlighted for edge in found.diagram().edges] == [True]


def test_models_that_cannot_be_compared():
    mealy = Mealy("a", [[0]], [[0]])
    with pytest.raises(ModelError, match="Mealy with a DFA"):
        diff(mealy, DFA("a", [[0]], []))
    with pytest.raises(ModelError, match="share no input"):
        diff(mealy, Mealy("b", [[0]], [[0]]))


def test_a_long_chain():
    rows = [[min(state + 1, 2999)] for state in range(3000)]
    found = diff(DFA("a", rows, [2998]), DFA("a", rows, [2997, 2998]))
    assert len(found.causes[0].witness.word) == 2997
    assert len(found.text(1).splitlines()) < 80


def test_outputs_that_lose_the_same_words_are_one_cause():
    rows = [[1, 0], [0, 1]]
    old = Mealy("ab", rows, [["ack; push x", "idle"], ["ok", "done; push x"]])
    new = Mealy("ab", rows, [["ack", "idle"], ["fail", "done"]])
    lost, other = diff(old, new).causes
    assert [each.witness.word for each in (lost, *lost.related)] == [("a",), ("a", "b")]
    assert (other.witness.word, other.related) == (("a", "a"), ())
    assert "Likewise: In state s1, b gives done; push x in A but done in B." in str(lost)


def test_a_renamed_output_is_one_cause_but_two_new_failures_are_two():
    rows = [[1, 0], [0, 1]]
    old = Mealy("ab", rows, [[403, 200], [200, 403]])
    assert len(diff(old, Mealy("ab", rows, [[401, 200], [200, 401]])).causes) == 1
    old = Mealy("ab", rows, [[200, 200], [201, 200]])
    assert len(diff(old, Mealy("ab", rows, [[500, 200], [201, 500]])).causes) == 2


@pytest.mark.parametrize("seed", range(20))
def test_two_unrelated_changes_stay_apart(seed):
    machine = random_mealy(30, "abcd", range(3), seed=seed)
    target = (machine.transitions[2][1] + 7) % 30
    other = changed(machine, output=(1, 0, "new"), target=(2, 1, target))
    assert sorted(cause.kind for cause in diff(machine, other).causes) == ["output", "target"]


@pytest.mark.skipif(not PROTOCOLS.is_dir(), reason="the corpus is absent")
def test_one_bug_of_a_broker_is_one_cause():
    mosquitto, verne, emqtt = (
        load(PROTOCOLS / f"mqtt-{name}__two_client_will_retain.dot")
        for name in ("mosquitto", "VerneMQ", "emqtt")
    )
    assert len(diff(mosquitto, emqtt).causes) == len(diff(emqtt, mosquitto).causes) == 1
    deletion, will = diff(mosquitto, verne).causes
    assert len(deletion.related) == 2
    # A second difference: a will is not retained. Its witness ends in that, and not in the first.
    assert will.witness.word[-1] == "SubscribeC2"


def test_states_that_a_changed_output_makes_alike_are_no_second_cause():
    rows = [[1, 2], [0, 1], [0, 2]]
    old = Mealy("ab", rows, [["go", "go"], ["ack; one", "x"], ["ack; push one", "x"]])
    new = Mealy("ab", rows, [["go", "go"], ["ack", "x"], ["ack", "x"]])
    assert len(diff(old, new).causes) == 2  # The two states lose different words.
    old = Mealy("ab", rows, [["go", "go"], ["ack; push", "x"], ["ack; push", "x; push"]])
    [cause] = diff(old, new).causes
    assert [each.kind for each in (cause, *cause.related)] == ["output", "target"]


def test_the_limit_bounds_the_list_and_the_picture():
    old, new = (Mealy(range(24), [[0] * 24], [range(n, n + 24)]) for n in (0, 100))
    found = diff(old, new, limit=22)
    assert (len(found.causes), len(found.paths())) == (24, 22)
    assert "2 more" in str(found)
    assert sum(len(edge.inputs) for edge in found.diagram().edges) == 22


def test_an_unfinished_model_is_called_so():
    model = Mealy("a", [[0]], [[0]])
    assert "B is unfinished (interrupted)" in str(diff(model, model.as_unfinished("interrupted")))


def test_an_input_that_no_longer_does_anything_is_one_cause():
    outputs = [[state, "ok"] for state in range(5)]
    old = Mealy("nb", [[(s + 1) % 5, max(s - 1, 0)] for s in range(5)], outputs)
    new = Mealy("nb", [[(s + 1) % 5, s] for s in range(5)], outputs)
    assert len(diff(old, new).causes) == len(diff(new, old).causes) == 1


def test_steps_that_lead_elsewhere_are_named_once():
    outputs = [["x", "x", "off"], ["y", "y", "on"]]
    old = Mealy("abc", [[0, 0, 1], [1, 1, 0]], outputs)
    new = Mealy("abc", [[1, 1, 1], [1, 1, 0]], outputs)
    [cause] = diff(old, new, ("old", "new")).causes
    assert cause.description.startswith("In state s0, the inputs a, b lead to s0 in old but to s1")
