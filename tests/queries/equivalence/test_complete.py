"""The complete suites, against every mutant that their guarantee covers."""

import itertools
import random

import pytest
from recording import RecordingFunction, RecordingSystem
from trials import counterexample

import querist
from querist import Mealy, Moore
from querist.queries.equivalence import HybridADS, WMethod, WpMethod
from querist.queries.equivalence.identifiers import adaptive_identifiers, separators_for

every_method = pytest.mark.parametrize("method", [WMethod, WpMethod, HybridADS])
every_box = pytest.mark.parametrize("box", [RecordingSystem, RecordingFunction])


def tables(machine):
    rows = [list(row) for row in machine.transitions]
    return rows, [[machine.values[label] for label in labels] for labels in machine.labels]


def build(like, rows, outputs):
    if like.labels_edges:
        return Mealy(like.alphabet, rows, outputs)
    return Moore(like.alphabet, rows, [output for (output,) in outputs])


def mutants(machine):
    """One transition leads to a copy of some state, which differs in one target or output."""
    states = range(len(machine))
    for source, code, original in itertools.product(states, range(2), states):
        rows, outputs = tables(machine)
        copy, shown = rows[original][:], outputs[original]
        rows[source][code] = len(machine)
        for place, target in itertools.product(range(2), range(len(machine) + 1)):
            changed = [*copy[:place], target, *copy[place + 1 :]]
            yield build(machine, [*rows, changed], [*outputs, shown])
        for place in range(len(shown)):
            changed = [*shown[:place], 1 - shown[place], *shown[place + 1 :]]
            yield build(machine, [*rows, copy], [*outputs, changed])


def words_of(method, machine, box, extra):
    suite = method().suite(machine, box is RecordingSystem)
    return [word for level in range(extra + 1) for word in suite.level(level)]


def seen(machine, word, box):
    """What a query reveals."""
    own = () if machine.labels_edges else (machine.answer(()),)
    outputs = own + machine.run(machine.alphabet.decode(word))
    return outputs if box is RecordingSystem else outputs[-1:]


@every_method
@every_box
@pytest.mark.parametrize("generate", [querist.random_mealy, querist.random_moore])
def test_every_mutant_with_one_extra_state_is_caught(method, box, generate):
    machine, missed = generate(5, "ab", [0, 1], seed=3), [0, 0]
    suites = [words_of(method, machine, box, extra) for extra in (0, 1)]
    expected = {word: seen(machine, word, box) for word in suites[1]}
    for mutant in mutants(machine):
        if not mutant.equivalent(machine):
            for extra, words in enumerate(suites):
                missed[extra] += all(seen(mutant, word, box) == expected[word] for word in words)
    assert missed[0] > 0
    assert missed[1] == 0


@every_box
def test_identifiers_are_harmonised(box):
    def common(left, right):
        pairs = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(left, right))
        return tuple(code for code, _ in pairs)

    for seed in range(60):
        generate = querist.random_mealy if seed % 2 else querist.random_moore
        machine = generate(2 + seed % 7, "ab", [0, 1], seed=seed)
        rows, outputs = tables(machine)
        starts = [machine.access_words()[state] for state in range(len(rows))]
        if box is RecordingSystem:
            identifiers = adaptive_identifiers(machine)
        else:
            identifiers = separators_for(machine, stepwise=False).identifiers
        for left, right in itertools.combinations(range(len(rows)), 2):
            pairs = itertools.product(identifiers[left], identifiers[right])
            if box is RecordingSystem:
                shared = [common(*pair) for pair in pairs]
                own = not machine.labels_edges and outputs[left] != outputs[right]
                assert own or any(machine.trace(w, left) != machine.trace(w, right) for w in shared)
            else:
                shared = [machine.alphabet.decode(ours) for ours, theirs in pairs if ours == theirs]
                assert any(
                    machine.answer(starts[left] + word) != machine.answer(starts[right] + word)
                    for word in shared
                )


def test_one_adaptive_sequence_suffices_where_inputs_permute_the_states():
    rng = random.Random(0)
    rows = list(zip(*(rng.sample(range(40), 40) for _ in "ab")))
    machine = Mealy("ab", rows, [[state == 0, False] for state in range(40)]).minimize()
    assert len(machine) == 40
    assert {len(words) for words in adaptive_identifiers(machine)} == {1}


def test_characterising_sets_of_all_three_state_mealy_machines():
    # Outputs are fixed up to renaming by giving the first transition output 0.
    for targets in itertools.product(range(3), repeat=6):
        rows = [targets[:2], targets[2:4], targets[4:]]
        for bits in itertools.product((1, 2), repeat=5):
            labels = [(1, bits[0]), bits[1:3], bits[3:]]
            machine = Mealy.from_codes(ALPHABET, rows, labels, (None, "x", "y"))
            words = separators_for(machine, stepwise=False).words
            shown = {tuple(machine.trace(w, state)[-1] for w in words) for state in range(3)}
            truth = {tuple(tuple(machine.trace(w, s)) for w in PAIRS) for s in range(3)}
            assert len(shown) == len(truth)


ALPHABET = Mealy("ab", [[0, 0]], [[0, 0]]).alphabet
PAIRS = list(itertools.product(range(2), repeat=2))  # Two steps separate any of three states.


def lock(length):
    """Outputs 1 only after `length` inputs a in a row."""
    rows = [[min(state + 1, length - 1), 0] for state in range(length)]
    return Mealy("ab", rows, [[int(state == length - 1), 0] for state in range(length)])


@every_method
@every_box
def test_the_stated_bound_is_exact(method, box):
    for extra, states in [(2, 1), (3, 4)]:
        for oracle in (method(extra), method(max_states=extra + 1)):
            result = querist.learn(
                box(lock(4)), "ab", "ttt", equivalence=oracle, outputs_on="transitions"
            )
            assert len(result.model) == states
            left = extra if oracle.max_states is None else extra + 1 - states
            assert result.evidence.extra_states == left


@every_method
def test_a_bound_below_the_hypothesis_is_an_error(method):
    counter = Mealy("a", [[1], [2], [0]], [[0], [1], [2]])
    with pytest.raises(querist.UsageError, match=r"at most 2 states.*already has 3"):
        querist.learn(counter, learner="ttt", equivalence=method(max_states=2))


@every_method
def test_a_run_cut_short_claims_only_the_levels_it_finished(method):
    claims = [
        querist.learn(lock(1), learner="kv", equivalence=method(30), max_queries=budget).evidence
        for budget in (2, 5, 40)
    ]
    assert [evidence.extra_states for evidence in claims] == [0, 1, 3]


@every_method
def test_extra_states_count_from_the_minimal_hypothesis(method):
    doubled = Mealy("ab", [[1, 1], [0, 0]], [[0, 0], [0, 0]])
    word, _ = counterexample(method(max_states=3), lock(3), doubled)
    assert word == ("a", "a", "a")


@pytest.mark.parametrize("settings", [(-1, None), (1.5, None), (None, 0), (1, 5)])
def test_bad_bounds_are_refused(settings):
    with pytest.raises(querist.UsageError, match="states"):
        WpMethod(*settings)
