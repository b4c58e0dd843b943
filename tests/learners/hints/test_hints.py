import math
import random

import pytest

import querist
from querist import Mealy

INPUTS = "abcd"


def edges_of(machine):
    return [
        (machine.name(state), symbol, machine.values[label], machine.name(target))
        for state in range(len(machine))
        for symbol, target, label in zip(
            machine.alphabet, machine.transitions[state], machine.labels[state]
        )
    ]


def changed(machine, index, output=None, target=None):
    edges = edges_of(machine)
    source, symbol, old_output, old_target = edges[index]
    edges[index] = source, symbol, output or old_output, target or old_target
    return Mealy.from_edges(edges, machine.name(machine.initial))


def system(seed, states=20):
    return querist.random_mealy(states, INPUTS, "xyz", seed=seed)


def cost_until_right(target, **options):
    result = querist.learn(target, effort=math.inf, on_hypothesis=target.equivalent, **options)
    assert result.model.equivalent(target)
    return result.cost.total


def sessions(machine, count, length=12):
    rng = random.Random(0)
    words = [rng.choices(list(machine.alphabet), k=length) for _ in range(count)]
    return [list(zip(word, machine.run(word))) for word in words]


def test_an_earlier_model_saves_most_of_the_learning():
    pairs = [(system(seed), changed(system(seed), 37, output="new")) for seed in range(3)]
    fresh = sum(cost_until_right(new) for _, new in pairs)
    assert sum(cost_until_right(new, previous=old) for old, new in pairs) < fresh / 2


@pytest.mark.parametrize("learner", ["auto", "lstar", "ttt"])
@pytest.mark.parametrize("seed", range(4))
def test_a_wrong_hint_never_changes_the_model(seed, learner):
    target, other = system(seed, 7), system(seed + 50, 9)
    partial = other.with_alphabet("abz")
    for hints in (
        {"previous": other},
        {"previous": [partial, querist.random_dfa(5, "ab", seed=seed), other]},
        {"traces": sessions(other, 30) + sessions(target, 5)},
    ):
        result = querist.learn(target, None, learner, effort=0.3, **hints)
        assert result.converged
        assert result.model.equivalent(target)


def test_an_earlier_dfa_opens_a_lock_that_chance_would_not():
    def version(word):
        return lambda text: text == word or (text.startswith("b") and len(text) % 2 == 0)

    def other(text):
        return text == "acdcaddacab" or (text.startswith("b") and len(text) % 3 == 0)

    old = querist.learn(version("acdcaddacab"), INPUTS, examples=["acdcaddacab"]).model
    assert not querist.learn(other, INPUTS).model.accepts("acdcaddacab")
    new = querist.learn(other, INPUTS + "e", previous=old)
    assert new.model.accepts("acdcaddacab")
    assert new.model.accepts("bee")
    assert not new.model.accepts("be")
    assert "New since the earlier model: the inputs e." in new.evidence.notes


def test_states_keep_their_names_and_numbers():
    old = querist.learn(system(1, 12), effort=0.3).model
    new = changed(old, -1, target="s7" if old.transitions[-1][-1] != 7 else "s8")
    result = querist.learn(new, previous=old, effort=0.3)
    assert result.model.equivalent(new)
    assert sum(a != b for a, b in zip(edges_of(old), edges_of(result.model), strict=True)) == 1
    assert [cause.kind for cause in result.changes.causes] == ["target"]
    assert any(note.startswith("1 change since") for note in result.evidence.notes)


def test_a_new_state_gets_a_new_name_and_a_lost_one_leaves_the_others():
    edges = [("idle", "go", 1, "busy"), ("busy", "go", 2, "done"), ("done", "go", 3, "done")]
    old = Mealy.from_edges(edges, "idle")
    longer = Mealy.from_edges([*edges[:2], ("done", "go", 3, "x"), ("x", "go", 4, "x")], "idle")
    grown = querist.learn(longer, previous=old).model
    assert grown.names == ("idle", "busy", "done", "s3")
    assert querist.learn(old, previous=grown).model.names == ("idle", "busy", "done")


def test_outputs_of_a_dot_file_are_compared_as_they_print():
    target = querist.random_mealy(5, [1, 2], [200, 404], seed=2)
    texts = [(p, str(i), str(o), q) for p, i, o, q in edges_of(target)]
    result = querist.learn(target, previous=Mealy.from_edges(texts, "s0"), effort=0.3)
    assert "The model behaves like the earlier model." in result.evidence.notes


def test_a_few_words_say_which_earlier_model_it_is():
    versions = [changed(system(3, 10), index, output="new") for index in range(4, 40, 6)]
    early = querist.learn(versions[4], previous=versions, max_queries=6)
    assert "every earlier model but earlier model 5." in str(early.evidence)
    unknown = changed(versions[2], 1, output="newer")
    notes = str(querist.learn(unknown, previous=versions, effort=0.3).evidence)
    assert "ruled out all 6 earlier models. The nearest is earlier model 3." in notes


def test_sessions_save_learning():
    targets = [system(seed) for seed in range(3)]
    fresh = sum(map(cost_until_right, targets))
    assert sum(cost_until_right(t, traces=sessions(t, 300)) for t in targets) < fresh / 2


def test_a_session_that_the_system_contradicts_is_listed():
    target = system(4, 6)
    log = sessions(target, 10)
    log[6][3] = log[6][3][0], "never"
    result = querist.learn(target, traces=log, effort=0.3)
    assert result.model.equivalent(target)
    assert "contradicts 1 of the 10 recorded sessions: Session 7, step 4" in str(result.evidence)


@pytest.mark.parametrize("with_outputs", [True, False])
def test_one_good_session_among_stale_ones_opens_a_lock(with_outputs):
    key = (3, 1, 4, 1, 5, 9, 2, 6)
    edges = [(s, c, "no", s + 1 if c == key[s] else 0) for s in range(8) for c in range(10)]
    edges += [(8, c, "open" if c == 5 else "no", 0) for c in range(10)]
    lock = Mealy.from_edges([*edges[1:], (0, 0, "hello", 0)], 0)
    log = [[(code, "stale")] for code in (1, 2, 4, 6, 7, 8)]
    log.append(list(zip((*key, 5), lock.run((*key, 5)))))
    log = log if with_outputs else [[code for code, _ in steps] for steps in log]
    assert querist.learn(lock, traces=log).model.run((*key, 5))[-1] == "open"
