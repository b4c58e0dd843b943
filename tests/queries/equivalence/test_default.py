"""Real functions and growing systems, under default settings."""

import fractions
import functools
import ipaddress
import itertools
import json
import math
import re

import pytest

import querist
from querist.automata.regex import regex_dfa
from querist.queries.equivalence.breadth import Pattern
from querist.queries.gateway import open_gateway
from querist.queries.growth import GrowthWatch, final_repetition

LEARNER = "auto"


def learn(system, alphabet, **options):
    return querist.learn(system, alphabet, LEARNER, **options)


def parses(parser):
    def accepts(word):
        try:
            parser(word)
        except (ValueError, ZeroDivisionError):
            return False
        return True

    return accepts


def assert_agrees(model, function, length):
    """Compare on every word up to a length."""
    level = [("", model.initial)]
    accepting = [model.is_accepting(state) for state in range(len(model))]
    for depth in range(length + 1):
        assert [word for word, state in level if accepting[state] != function(word)] == []
        if depth < length:
            level = [
                (word + letter, target)
                for word, state in level
                for letter, target in zip(model.alphabet, model.transitions[state])
            ]


def test_float():
    models = [learn(parses(float), "1.e-_ inf", seed=seed).model for seed in range(10)]
    assert len(models[0]) == 14
    assert all(model.equivalent(models[0]) for model in models)
    assert_agrees(models[0], parses(float), 6)


def test_ipv4_address():
    octet = "(0|[1256][01256]?|1[01256][01256]|2[012][01256]|25[0125])"
    truth = regex_dfa(rf"{octet}(\.{octet}){{3}}", "01256.")
    for seed in range(10):
        examples = ["1.1.1.1", "255.255.255.255"]
        result = learn(parses(ipaddress.IPv4Address), "01256.", examples=examples, seed=seed)
        assert len(result.model) == 25
        assert result.model.equivalent(truth)


def test_a_run_that_saw_nothing_accepted_suggests_examples():
    result = learn(parses(ipaddress.IPv4Address), "01256.")
    assert len(result.model) == 1
    assert result.stop_reason == "one_answer"
    assert re.search("only answer was False.*examples", result.message)


@pytest.mark.parametrize(("parser", "alphabet"), [(int, "01-_ "), (fractions.Fraction, "01/.-")])
def test_number_parsers(parser, alphabet):
    assert_agrees(learn(parses(parser), alphabet).model, parses(parser), 6)


@pytest.mark.parametrize(
    ("pattern", "alphabet", "examples"),
    [
        ("[0-3]{4}-(0[1-3]|1[0-2])-(0[1-3]|[12][0-3]|3[01])", "0123-", ["2020-01-31"]),
        ("[0a]{8}(-[0a]{4}){2}", "0a-", ["00000000-0000-0000"]),
        ("M{0,3}(CM|CD|D?C{0,3})", "CDM", []),
        ("0(:0){5}|0(-0){5}", "0:-", ["0:0:0:0:0:0"]),
        ("[ab]{0,40}", "ab", []),
    ],
)
def test_patterns(pattern, alphabet, examples):
    result = learn(lambda word: bool(re.fullmatch(pattern, word)), alphabet, examples=examples)
    assert result.model.equivalent(regex_dfa(pattern, alphabet))


def test_effort_buys_a_true_bound_on_extra_states():
    bounds = [learn(lambda word: True, "abc", effort=e).evidence.extra_states for e in (0.02, 1)]
    assert bounds[0] < bounds[1]
    for word in itertools.islice(itertools.product("abc", repeat=bounds[1]), 0, None, 23):
        # Containing a word of this length takes just that many extra states.
        result = learn(lambda text, word=word: "".join(word) not in text, "abc", max_states=1)
        assert result.stop_reason == "max_states"


class Counter:
    def __init__(self, limit=None, shows_value=False):
        self.limit, self.shows_value = limit, shows_value

    def reset(self):
        self.value = 0

    def step(self, symbol):
        if symbol == "dec" and self.value == 0:
            return "empty"
        self.value += -1 if symbol == "dec" else self.value != self.limit
        return self.value if self.shows_value else "ok"


def balanced(word):
    while word != (word := word.replace("()", "").replace("[]", "")):
        pass
    return not word


@pytest.mark.parametrize(
    ("system", "alphabet", "pumps"),
    [
        (Counter(), ["inc", "dec"], ["inc"]),
        (Counter(shows_value=True), ["inc", "dec"], ["inc"]),
        (parses(json.loads), "[]1,", "["),
        (balanced, "()[]", "(["),
    ],
)
def test_a_growing_system_ends_by_itself_and_names_the_pump(system, alphabet, pumps):
    result = querist.learn(system, alphabet, "auto" if hasattr(system, "step") else "ttt")
    assert not result.converged
    assert result.stop_reason == "growing"
    assert set(result.evidence.pump.word) <= set(pumps)
    assert f"repeating {result.evidence.pump.word[0]}" in result.message


def recursive_palindrome(word):
    return len(word) < 2 or (word[0] == word[-1] and recursive_palindrome(word[1:-1]))


@pytest.mark.parametrize(
    ("function", "alphabet"),
    [
        (lambda word: word == word[::-1], "abc"),
        (recursive_palindrome, "ab"),
        (lambda word: word[: len(word) // 2] == word[len(word) // 2 :], "ab"),
        (lambda word: len(set(word)) == len(word), "abcdefghijklmnop"),
    ],
)
def test_growth_in_breadth_is_recognised_early(function, alphabet):
    result = learn(function, alphabet, max_seconds=600)
    assert result.stop_reason == "growing"
    assert len(result.model) < 500


@pytest.mark.parametrize("step", [lambda n, by: (n + by) % 301, lambda n, by: min(n + by, 300)])
def test_a_large_finite_counter_is_not_taken_for_matching_counts(step):
    def is_zero(word):
        return functools.reduce(step, word, 0) == 0

    with open_gateway(is_zero, [1, -1]) as gateway:
        pattern = Pattern(gateway, ((), (0,), (), (1,), ()))
        assert pattern.answer(70, 70) != pattern.answer(70, 69)
        assert not pattern.counts_match(GrowthWatch(gateway.alphabet))


def test_endless_effort_lifts_the_watch():
    result = querist.learn(lambda w: w == w[::-1], "ab", "ttt", effort=math.inf, max_queries=4000)
    assert (result.stop_reason, len(result.model) > 100) == ("max_queries", True)


def test_a_bounded_counter_is_learned():
    result = learn(Counter(limit=48), ["inc", "dec"])
    assert result.converged
    assert len(result.model) == 49


class Login:
    """Locks after so many bad passwords in a row, or so many bad PINs after a login."""

    def __init__(self, limit, counted):
        self.limit, self.counted = limit, counted

    def reset(self):
        self.inside, self.failures = False, 0

    def step(self, symbol):
        if self.failures < self.limit:
            counts = symbol == self.counted and self.inside == (symbol == "pin")
            self.failures = self.failures + 1 if counts else 0
            self.inside = {"login": True, "logout": False}.get(symbol, self.inside)
            if symbol == "login" or (symbol == "read" and self.inside):
                return "ok"
        return "no"

    def allows(self, word):
        self.reset()
        return [None, *map(self.step, word)][-1] == "ok"


@pytest.mark.parametrize("counted", ["password", "pin"])
@pytest.mark.parametrize("limit", [10, 64])
@pytest.mark.parametrize("whole_word", [False, True])
def test_a_lock_out_is_found(limit, counted, whole_word):
    login = Login(limit, counted)
    inputs = ["login", "logout", "read", "password", "pin", *"abcde"]
    system = login.allows if whole_word else login
    for seed in range(3):
        result = querist.learn(system, inputs, "ttt", seed=seed, max_states=8)
        assert result.stop_reason == "max_states"


def test_three_counts_that_must_agree_are_not_a_finite_language():
    def in_thirds(word):
        return word == "".join(letter * (len(word) // 3) for letter in "abc")

    assert learn(in_thirds, "abc").stop_reason == "growing"


def test_the_tester_estimates_the_inputs_that_are_left():
    total = learn(parses(float), "1.e-_ inf")
    half = querist.learn(parses(float), "1.e-_ inf", "ttt", max_queries=total.cost.resets * 3 // 4)
    assert re.search(r"about [3-9]\d% done", str(half.evidence))


def test_max_states_lifts_the_watch():
    result = learn(Counter(limit=100, shows_value=True), ["inc", "dec"], max_states=200, effort=0.1)
    assert result.converged
    assert len(result.model) == 101


def test_examples_lift_the_watch_to_their_length():
    alphabet = querist.DFA("a", [[0]], []).alphabet
    GrowthWatch(alphabet, examples=((0,) * 128,)).admit(130, (0,) * 129)
    with pytest.raises(querist.QueristError, match="keeps growing"):
        GrowthWatch(alphabet).admit(130, (0,) * 129)


def test_final_repetition():
    assert final_repetition((2, 0, 1, 1, 0, 1, 1, 0, 1, 1)) == (3, (0, 1, 1))
    assert final_repetition((0, 1)) == (1, (1,))
    assert final_repetition(()) == (0, ())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("pattern", "alphabet", "examples"),
    [
        ("[0a]{8}(-[0a]{4}){2}|[0a]{16}", "0a-g", ["00000000-0000-0000"]),
        ("A{1,2}1[A1]? ?1AA|GIR ?1AA", "A1 GIR", ["A1 1AA"]),
        ("#([0f]{3,4}|[0f]{6}|[0f]{8})|red", "#0fgred", []),
        ("(221210|0*20)*", "012", []),
    ],
)
def test_a_branch_that_no_example_shows_is_found(pattern, alphabet, examples, seed):
    target = regex_dfa(pattern, alphabet)
    result = learn(lambda word: target.accepts(word), alphabet, examples=examples, seed=seed)
    assert result.model.equivalent(target)


def test_a_large_function_is_tested_for_one_more_state():
    target = querist.random_dfa(300, "ab", seed=1)
    result = querist.learn(target.accepts, "ab")
    assert result.model.equivalent(target)
    assert result.evidence.extra_states == 1
