import itertools
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

import querist
from querist import MDP, NondeterminismError, UsageError
from querist.automata.choosing.generate import with_loss, with_second_outcomes
from querist.learners.choosing import MDPLearner, NondeterministicLearner

BOTH = pytest.mark.parametrize("learner", [MDPLearner, NondeterministicLearner])
QUICK = {"effort": 0.3}


def target(seed, states=6):
    machine = querist.random_mealy(states, "abc", "wxyz", seed=seed)
    return with_second_outcomes(machine, 3, (0.25, 0.5), seed)


class Counting:
    alphabet = "abc"

    def __init__(self, model, seed=0, fails_at=None):
        self.system, self.steps, self.resets, self.fails_at = model.simulate(seed), 0, 0, fails_at

    def reset(self):
        self.resets += 1
        self.system.reset()

    def step(self, symbol):
        self.steps += 1
        if self.steps == self.fails_at:
            raise KeyboardInterrupt
        return self.system.step(symbol)


def seen(model):
    return sum(outcome.seen for *_, outcome in model.edges())


@pytest.mark.parametrize("seed", range(4))
def test_the_structure_is_exact_and_every_step_counts(seed):
    system = Counting(truth := target(seed))
    result = querist.learn(system, learner=NondeterministicLearner, seed=seed)
    assert result.converged
    assert result.model.equivalent(truth)
    assert seen(result.model) == result.cost.symbols == system.steps
    assert result.cost.resets == system.resets
    assert "3 of 18 transitions gave several outputs" in str(result.evidence)


def test_states_that_differ_only_in_their_probabilities():
    truth = MDP.from_edges(
        [
            *[("fair", "toss", side, "fair", 0.5) for side in "HT"],
            ("bent", "toss", "H", "bent", 0.7),
            ("bent", "toss", "T", "bent", 0.3),
            ("fair", "swap", "ok", "bent", 1),
            ("bent", "swap", "ok", "fair", 1),
        ],
        "fair",
    )
    model = querist.learn(truth, learner=MDPLearner).model
    assert [model.chance(state, "toss", "H") for state in (0, 1)] == pytest.approx(
        [0.5, 0.7], abs=0.03
    )
    assert len(model) == 2
    assert len(querist.learn(truth, learner=NondeterministicLearner).model) == 1


def test_a_first_step_that_is_lost_more_often():
    edges = [
        (0, "a", "ok", 1, 0.6),
        (0, "a", "lost", 1, 0.4),
        (1, "a", "ok", 1, 0.9),
        (1, "a", "lost", 1, 0.1),
    ]
    model = querist.learn(MDP.from_edges(edges, 0), learner=MDPLearner).model
    assert [model.chance(s, "a", "lost") for s in range(len(model))] == pytest.approx(
        [0.4, 0.1], abs=0.05
    )


@BOTH
def test_a_deterministic_system_gives_its_machine(learner):
    machine = querist.random_mealy(12, "ab", "xy", seed=3)
    assert querist.learn(machine, learner=learner).model.to_mealy().equivalent(machine)


@pytest.mark.parametrize("seed", range(3))
def test_states_that_only_long_words_tell_apart_are_not_multiplied(seed):
    rng, size = random.Random(seed), 12
    edges = [(s, "a", "xy"[s == 0], (s + 1) % size, 1) for s in range(size)]
    edges += [(s, symbol, "x", rng.randrange(size), 1) for s in range(size) for symbol in "bc"]
    truth = MDP.from_edges(edges, 1)
    result = querist.learn(truth, learner="nondeterministic", max_states=size + 2, **QUICK)
    assert result.model.equivalent(truth)


@pytest.mark.parametrize("seed", range(2))
def test_a_loss_on_every_transition_is_found_on_every_one(seed):
    truth = with_loss(querist.random_mealy(8, "abcdef", "wxyz", seed=seed), 0.03)
    result = querist.learn(truth, learner="nondeterministic", seed=seed)
    assert result.model.equivalent(truth.without_chances())


def test_the_same_seed_gives_the_same_run():
    first, second = (querist.learn(target(1), learner=MDPLearner, **QUICK) for _ in range(2))
    assert first.cost == second.cost
    assert first.model.equivalent(second.model)


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(2)], ids=["threads", "executor"])
def test_workers(executor):
    options = {"workers": 2, "executor": executor, **QUICK}
    result = querist.learn(target(2), learner=NondeterministicLearner, **options)
    assert result.model.equivalent(target(2))
    assert seen(result.model) == result.cost.symbols


@pytest.mark.parametrize("limit", [0, 2, 40])
def test_a_budget_gives_the_model_so_far(limit):
    result = querist.learn(target(0), learner=MDPLearner, max_queries=limit)
    assert (result.stop_reason, result.cost.resets) == ("max_queries", limit)
    assert result.model.unfinished
    assert seen(result.model) == result.cost.symbols


def test_the_limit_on_states():
    result = querist.learn(target(0), learner=MDPLearner, max_states=3)
    assert result.stop_reason == "max_states"
    assert len(result.model) <= 3


def test_an_interrupted_run_goes_on_from_its_journal_or_its_result(tmp_path):
    options = {"learner": NondeterministicLearner, **QUICK}
    first = querist.learn(Counting(target(0), fails_at=700), journal=tmp_path / "j", **options)
    assert first.stop_reason == "interrupted"
    for source in ({"journal": tmp_path / "j"}, {"resume": first}):
        second = querist.learn(Counting(target(0), seed=1), **source, **options)
        assert second.model.equivalent(target(0))
        assert seen(second.model) == 699 + second.cost.symbols


def test_the_diagnosis_names_a_learner_that_goes_on_from_the_journal(tmp_path):
    with pytest.raises(NondeterminismError, match="mdp") as error:
        querist.learn(Counting(target(0)), journal=tmp_path / "j")
    assert error.value.result.cost.symbols
    result = querist.learn(
        Counting(target(0), 1), None, MDPLearner, journal=tmp_path / "j", **QUICK
    )
    assert result.model.without_chances().equivalent(target(0))
    assert seen(result.model) > result.cost.symbols


def test_a_deterministic_result_passes_on_its_states_but_not_its_votes():
    lock = "abcabccba"  # Too long to be found by luck.
    edges = [(s, a, "no", (s + 1) * (a == b), 1) for s, b in enumerate(lock) for a in "abc"]
    sure = [(9, a, "open", 9, 1) for a in "abc"]
    first = querist.learn(MDP.from_edges(edges + sure, 0).to_mealy(), examples=[lock + "a"])
    truth = MDP.from_edges([*edges, *sure[:2], *[(9, "c", o, 9, 0.5) for o in ("open", "no")]], 0)
    result = querist.learn(truth, learner="nondeterministic", resume=first, **QUICK)
    assert result.model.equivalent(truth)
    assert seen(result.model) == result.cost.symbols


def test_the_journal_of_a_system_that_has_changed_is_set_aside(tmp_path):
    options = {"learner": NondeterministicLearner, "journal": tmp_path / "j"}
    querist.learn(Counting(target(0), fails_at=300), **options)
    result = querist.learn(Counting(target(1)), **options)
    assert result.model.equivalent(target(1))
    assert "set aside" in str(result.evidence)


class Shop:
    """Loses a share of its requests. Its reset forgets to clear the attributes that it `keeps`."""

    alphabet = ("login", "logout", "add", "view")

    def __init__(self, keeps=(), stamp=None, loss=0.0, seed=0):
        self.keeps, self.stamp, self.loss, self.rng = keeps, stamp, loss, random.Random(seed)
        self.user = self.cart = False

    def reset(self):
        for name in {"user", "cart"}.difference(self.keeps):
            setattr(self, name, False)

    def step(self, symbol):
        if self.rng.random() < self.loss:
            return "lost"
        if symbol in ("login", "logout"):
            changed, self.user = self.user != (symbol == "login"), symbol == "login"
            return "ok" if changed else "error"
        if not self.user:
            return "denied"
        if symbol == "add":
            self.cart = True
            return "added"
        return f"cart {self.cart}" + (f" at {next(self.stamp)}" if self.stamp else "")


@BOTH
@pytest.mark.parametrize("loss", [0, 0.1])
@pytest.mark.parametrize("keeps", [["user"], ["cart"], ["user", "cart"]], ids="+".join)
def test_a_leaking_reset_is_an_error(learner, keeps, loss):
    with pytest.raises(NondeterminismError, match="reset leaves state behind"):
        querist.learn(Shop(keeps, loss=loss), learner=learner)


@pytest.mark.parametrize("loss", [0, 0.1])
@pytest.mark.parametrize("ticks", [1, 20, 200])
def test_a_timestamp_is_an_error(ticks, loss):
    clock = (count // ticks for count in itertools.count())
    with pytest.raises(NondeterminismError, match="timestamp") as error:
        querist.learn(Shop(stamp=clock, loss=loss), learner=MDPLearner)
    assert error.value.word[-1] == "view"
    assert error.value.result.cost.total < 10_000


def test_loss_alone_is_no_error():
    model = querist.learn(Shop(loss=0.1), learner=MDPLearner, **QUICK).model
    assert len(model) == 4
    assert model.chance(0, "login", "lost") == pytest.approx(0.1, abs=0.03)


def test_a_counter_ends_the_run():
    class Counter:
        def reset(self):
            self.count = 0

        def step(self, symbol):
            self.count += 1
            return self.count

    assert querist.learn(Counter(), ["tick"], MDPLearner).stop_reason == "growing"


def test_what_cannot_be_sampled_is_refused():
    with pytest.raises(UsageError, match="reset"):
        querist.learn(len, "ab", MDPLearner)
    with pytest.raises(UsageError, match=r"tester|oracle"):
        querist.learn(
            target(0), learner=MDPLearner, equivalence=querist.ExactEquivalence(target(0))
        )


@pytest.mark.parametrize("threshold", [5, 12])
def test_a_lock_out_behind_a_login_is_found(threshold):
    edges = [("out", "a", "ok", 0), ("out", "b", "no", "out"), ("out", "c", "no", "out")]
    for count in range(threshold + 1):
        locked = count == threshold
        edges += [
            (count, "a", "ok", count if locked else 0),
            (count, "b", "no", count + (not locked)),
            (count, "c", *(("no", count) if locked else ("bye", "out"))),
        ]
    system = with_second_outcomes(querist.Mealy.from_edges(edges, "out"), 1, (0.3, 0.5), seed=1)
    result = querist.learn(Counting(system), learner="nondeterministic")
    assert result.model.equivalent(system.without_chances())
