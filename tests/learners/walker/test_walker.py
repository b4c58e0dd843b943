import math
import random

import pytest
from recording import RecordingSystem

import querist
from querist import Mealy
from querist.learners.walker import NoPattern, Walker
from querist.learners.walker.model import UNPLACED
from querist.learners.walker.pairs import move_pairs
from querist.queries.gateway.base import Prices
from querist.queries.gateway.steps import StepGateway


def protocol(seed, states=14, inputs=8):
    """A chain of steps in which most inputs are ignored or fatal, and outputs say little."""
    rng, sink = random.Random(seed), states
    edges = [(sink, code, "closed", sink) for code in range(inputs)]
    for state in range(states):
        forward = rng.randrange(inputs)
        for code in range(inputs):
            if code == forward:
                edges.append((state, code, rng.choice(["ok", "more"]), (state + 1) % states))
            elif rng.random() < 0.1:
                edges.append((state, code, "ok", rng.randrange(states)))
            else:
                edges.append((state, code, *rng.choice([("quiet", state), ("error", sink)])))
    return Mealy.from_edges(edges, 0, alphabet=range(inputs)).minimize()


def until_right(target, learner, **options):
    return querist.learn(
        target, None, learner, effort=math.inf, on_hypothesis=target.equivalent, **options
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_working_model_always_equals_a_fresh_run_of_every_trace(seed):
    target = protocol(seed) if seed % 2 else querist.random_mealy(12, "abc", "xy", seed=seed)
    walker = Walker()

    def check(hypothesis):
        model, tree = walker._model, walker._model.tree
        assert tree.first_conflict(hypothesis) is None
        assert len(hypothesis.minimize()) == len(hypothesis)
        states, uses = [0], [set() for _ in model.target]
        for node in range(1, len(tree)):
            source, code = states[tree.parent[node]], tree.symbol[node]
            states.append(hypothesis.transitions[source][code])
            uses[source * model.width + code].add(node)
        assert UNPLACED not in model.state
        assert model.state == states
        assert list(map(set, model.uses)) == uses
        return target.equivalent(hypothesis)

    result = querist.learn(target, None, walker, effort=math.inf, on_hypothesis=check, seed=seed)
    assert result.model.equivalent(target)


def test_protocols_cost_far_less_than_with_lsharp_and_random_wp():
    targets = [protocol(seed) for seed in range(6)]
    ours = sum(until_right(target, "auto").cost.total for target in targets)
    tester = querist.RandomWp()
    theirs = sum(until_right(t, "lsharp-ads", equivalence=tester).cost.total for t in targets)
    assert ours < theirs / 2


@pytest.mark.parametrize("seed", range(4))
def test_left_alone_it_is_right_and_says_what_it_proved(seed):
    target = protocol(100 + seed, states=8, inputs=5)
    result = querist.learn(target, seed=seed)
    assert result.converged
    assert result.model.equivalent(target)
    assert result.evidence.extra_states >= 0
    assert 0 < result.evidence.symbols < result.cost.symbols


def test_effort_buys_more_testing_and_a_stronger_bound():
    target = querist.random_mealy(4, "abc", "xy", seed=1)
    low, high = (querist.learn(target, effort=effort).evidence for effort in (0.3, 6))
    assert high.symbols > 5 * low.symbols
    assert high.extra_states > low.extra_states


def test_an_example_opens_a_lock_and_its_variants_find_the_rest():
    key = (3, 1, 4, 1, 5, 9, 2, 6)
    edges = [(s, c, "no", s + 1 if c == key[s] else 0) for s in range(8) for c in range(10)]
    edges += [(8, c, "open" if c in (5, 7) else "no", 0) for c in range(10)]
    lock = Mealy.from_edges(edges, 0)
    assert len(querist.learn(lock).model) == 1
    assert querist.learn(lock, examples=[(*key, 5)]).model.equivalent(lock)


def test_a_run_cut_short_owns_up_to_its_guesses():
    notes = [querist.learn(protocol(1), max_queries=n).evidence.notes for n in range(20, 60, 4)]
    assert any("never taken" in note for found in notes for note in found)


def test_a_budget_of_queries_binds_although_walks_need_no_reset():
    system = RecordingSystem(querist.random_mealy(5, "ab", "xy", seed=2))
    result = querist.learn(system, "ab", max_queries=50, effort=math.inf)
    assert result.stop_reason == "max_queries"
    assert max(map(len, system.words)) < 1000


def test_guessing_is_given_up_only_where_it_fails_and_only_if_allowed():
    patternless, regular = querist.random_mealy(110, "abc", "wxyz"), protocol(0, 110, 8)
    with pytest.raises(NoPattern):
        until_right(patternless, Walker(may_give_up=True))
    assert until_right(patternless, Walker()).model.equivalent(patternless)
    assert until_right(regular, Walker(may_give_up=True)).model.equivalent(regular)


def test_a_function_of_a_word_is_refused():
    with pytest.raises(querist.UsageError, match="needs a system"):
        querist.learn(lambda word: True, "ab", Walker())


def test_a_resumed_run_does_not_pay_for_its_testing_again(tmp_path):
    target, journal = protocol(3), tmp_path / "run.journal"
    whole = querist.learn(target)
    first = querist.learn(target, journal=journal, max_queries=whole.cost.resets * 9 // 10)
    rest = querist.learn(target, journal=journal)
    assert rest.converged
    assert rest.model.equivalent(target)
    assert first.cost.total + rest.cost.total < 1.3 * whole.cost.total


def test_a_new_input_is_tested_in_full_after_a_long_run_without_it():
    edges = [(n, "try", "no", min(n + 1, 6)) for n in range(6)] + [(6, "try", "locked", 6)]
    edges += [(n, other, "no", 0 if n < 6 else 6) for n in range(7) for other in "xy"]
    target = Mealy.from_edges(edges, 0)
    first = querist.learn(target, "xy", effort=3)
    assert querist.learn(target, ["x", "y", "try"], resume=first).model.equivalent(target)


def test_workers_cost_about_what_one_does():
    targets = [protocol(seed, 8, 6) for seed in range(3)]
    one, eight = ([querist.learn(target, workers=n) for target in targets] for n in (1, 8))
    assert all(result.model.equivalent(target) for result, target in zip(eight, targets))
    assert sum(r.cost.total for r in eight) < 1.3 * sum(r.cost.total for r in one)


@pytest.mark.parametrize("earlier", ["auto", "lstar", "kv"])
def test_it_takes_over_any_earlier_run_at_any_point(earlier):
    for seed in range(25):
        target = querist.random_mealy(3 + seed % 6, "abc", "xy", seed=seed)
        first = querist.learn(target, None, earlier, max_queries=3 * seed)
        second = until_right(target, "auto", resume=first, max_seconds=60)
        assert second.rounds[-1].states == len(target)
        assert second.model.equivalent(target)


def lock_out(threshold, *, silent=False, login=False, forgiving=False):
    """Of ten inputs, 3 fails and 4 succeeds, until 3 has failed `threshold` times.

    With `login` it counts only after input 0, although it fails alike before. If `forgiving`, any
    other input clears the count.
    """
    edges = []
    for code in range(10):
        reply = {3: "denied"}.get(code, f"reply {code % 3}")
        edges += [("out", code, reply, 0 if code == 0 else "out"), ("in", code, "fine", "in")]
        for count in range(threshold):
            step = {3: ("denied", count + 1), 4: ("welcome", "in")}
            edges.append((count, code, *step.get(code, (reply, 0 if forgiving else count))))
        locked = {3: "denied" if silent else "locked", 4: "denied"}
        edges.append((threshold, code, locked.get(code, reply), threshold))
    return Mealy.from_edges(edges, "out" if login else 0).minimize()


@pytest.mark.parametrize("login", [False, True])
@pytest.mark.parametrize("silent", [False, True])
@pytest.mark.parametrize("threshold", [10, 20, 64])
def test_a_lock_out_is_found(threshold, silent, login):
    target = lock_out(threshold, silent=silent, login=login, forgiving=True)
    word = [0] * login + [3] * threshold + [4]

    def is_locked(model):
        return model.run(word)[-1] == "denied"

    for seed in range(2):
        found = querist.learn(target, seed=seed, on_hypothesis=is_locked)
        assert found.stop_reason == "requested"


def test_the_chain_of_a_lock_out_is_learned_exactly():
    target = lock_out(20, login=True, forgiving=True)
    result = querist.learn(target)
    assert result.converged
    assert result.model.equivalent(target)
    assert "65 times in a row" in str(result.evidence)
    assert "counts: repeating 3 after 0 added a state each of 20 times" in str(result.evidence)


def test_a_run_that_ends_within_a_counter_names_it():
    target = lock_out(64, forgiving=True)
    result = querist.learn(target, on_hypothesis=lambda model: len(model) > 20)
    assert "counts, perhaps without end: repeating 3 " in str(result.evidence)


def test_inputs_that_clear_a_long_count_are_not_all_taken_to_keep_it():
    target = lock_out(64, silent=True, login=True, forgiving=True)
    assert querist.learn(target, seed=4).model.equivalent(target)


def test_a_long_chain_costs_about_one_walk_for_each_transition():
    target = lock_out(64, silent=True, login=True, forgiving=True)
    found = querist.learn(target, on_hypothesis=target.equivalent)
    assert found.model.equivalent(target)
    assert found.cost.resets + found.cost.symbols < 2 * 64 * 10 * 64


def test_dear_resets_are_avoided():
    target = querist.random_mealy(12, "abcd", "xyz", seed=3)
    cheap, dear = (querist.learn(target, reset_cost=price) for price in (1, 100))
    assert dear.model.equivalent(target)
    assert dear.cost.resets < cheap.cost.resets / 2


def test_a_dear_input_is_seldom_sent(monkeypatch):
    target = querist.random_mealy(6, "abcde", "xyz", seed=5)

    def sent():
        system = RecordingSystem(target)
        assert querist.learn(system, "abcde").model.equivalent(target)
        return sum(word.count("e") for word in system.words)

    usual, prices = sent(), Prices(1.0, [1, 1, 1, 1, 256])
    monkeypatch.setattr(StepGateway, "prices", prices)
    assert sent() < usual / 3


@pytest.mark.parametrize("seed", range(3))
def test_a_loop_that_only_shows_two_moves_later_is_found(seed):
    edges = []
    for code in range(8):
        for state, forward in (("a", "b"), ("a, set", "b, set"), ("b", "c"), ("b, set", "c")):
            output = "late" if state == "b, set" else "ok"
            edges.append((state, code, *((output, forward) if code == 0 else ("quiet", state))))
        edges += [("c", code, "closed", "c")]
    edges[edges.index(("a", 5, "quiet", "a"))] = "a", 5, "quiet", "a, set"
    target = Mealy.from_edges(edges, "a")
    flat = Mealy.from_edges([(p, i, o, "a" if q == "a, set" else q) for p, i, o, q in edges], "a")
    walker = Walker()
    querist.learn(flat, None, walker, effort=0.1)
    tests = move_pairs(walker._model, walker._agenda.words, random.Random(seed))
    words = map(target.alphabet.decode, walker._agenda.paths.from_reset(tests))
    assert any(target.run(word) != flat.run(word) for word in words)


def test_no_true_target_is_ever_ruled_out():
    target, walker = lock_out(30, login=True, forgiving=True), Walker()
    assert querist.learn(target, None, walker).model.equivalent(target)
    model, prior = walker._model, walker._prior
    for edge, state in enumerate(model.target):
        assert state not in prior._excluded[edge]


@pytest.mark.parametrize("price", [1, 1024])
@pytest.mark.parametrize("threshold", [3, 10])
def test_a_lock_out_after_names_and_wrong_passwords_is_found(threshold, price, monkeypatch):
    edges = [("closed", symbol, "closed", "closed") for symbol in ("user", "good", "bad", "pwd")]
    edges += [("in", "user", "331", (0, True)), ("in", "pwd", "257", "in")]
    edges += [("in", symbol, "503", "in") for symbol in ("good", "bad")]
    for count in range(threshold):
        idle, named = (count, False), (count, True)
        after = (count + 1, False) if count + 1 < threshold else "closed"
        edges += [(idle, symbol, "503", idle) for symbol in ("good", "bad")]
        edges += [(named, "good", "230", "in"), (named, "bad", "530", after)]
        for state in (idle, named):
            edges += [(state, "user", "331", named), (state, "pwd", "530", state)]
    target = Mealy.from_edges(edges, (0, False))
    prices = Prices(1.0, [price if symbol == "bad" else 1 for symbol in target.alphabet])
    monkeypatch.setattr(StepGateway, "prices", prices)
    for seed in range(2):
        assert querist.learn(target, seed=seed).model.equivalent(target)
