import itertools
import math
import random
from collections import Counter

import lark
import pytest

import querist
from querist import Grammar, LimitError, Metered, Teacher
from querist.automata.nfa import NFA
from querist.automata.probabilistic import EmptyLanguageError, random_pfa, uniform_pfa

GRAMMARS = {
    "unambiguous": 'start: "a" start "b" | "b"',
    "empty words": 'start: "a" start "b" start |',
    "two derivations": 'start: x | y\nx: "a" "b"*\ny: "a"* "b"',
    "catalan": 'start: start "b" start | "a"',
    "endless derivations": 'start: start start | "a" start "b" |',
    "patterns": 'start: /a+/ "ba" /a?b/',
    "ignored": 'start: "a" | "a" start "a"\n%ignore "b"',
}


def draws(text, alphabet, count, distribution=None):
    teacher = Teacher(querist.random_dfa(3, alphabet), distribution)
    oracle, grammar = Metered(teacher), Grammar.from_lark(text)
    examples = [oracle.example_from(grammar) for _ in range(count)]
    assert all(label == teacher.member(word) for word, label in examples)
    assert oracle.meter.cost().by_kind == {"specific sampling": count}
    return [word for word, _ in examples]


@pytest.mark.parametrize("name", GRAMMARS)
def test_words_come_in_the_proportions_of_the_distribution(name):
    parser = lark.Lark(GRAMMARS[name], lexer="dynamic_complete")

    def parses(word):
        try:
            return parser.parse("".join(word)) is not None
        except lark.UnexpectedInput:
            return False

    pfa = random_pfa(2, "ab", branching=2, mean_length=3, seed=4)
    short = [w for n in range(7) for w in itertools.product("ab", repeat=n)]
    weights = {word: pfa.probability(word) for word in filter(parses, short)}
    seen = Counter(w for w in draws(GRAMMARS[name], "ab", 1500, pfa) if len(w) < 7)
    assert seen.keys() <= weights.keys()
    assert seen.total() > 500
    for word, weight in weights.items():
        expected = seen.total() * weight / sum(weights.values())
        assert abs(seen[word] - expected) < 4 * math.sqrt(expected) + 2


def test_long_words_have_their_share():
    # Under the default distribution, a^n b^n has a weight of (5/11)^(2n).
    ratio, words = (5 / 11) ** 2, draws('start: "a" start "b" |', "ab", 3000)
    assert sum(map(len, words)) / 6000 == pytest.approx(ratio / (1 - ratio), abs=0.04)
    words = draws('start: ("a" | "b")*', "ab", 200, uniform_pfa("ab", 40))
    assert sum(map(len, words)) / 200 == pytest.approx(40, abs=10)


def test_a_language_too_rare_for_a_float_is_drawn_from():
    [word] = draws('start: "c" start "c" | /[ab]{1200}/', "abc", 1)
    assert len("".join(word).strip("c")) == 1200
    assert 500 < word.count("a") < 700


def test_terminals_over_named_inputs():
    text = 'start: "open" (ID | /get_.*/) "close"\nID: /[0-9]+/\n%ignore " "'
    words = set(draws(text, ["open", "close", "ID", "get_a", "get_b", "put"], 60))
    assert words == {("open", middle, "close") for middle in ("ID", "get_a", "get_b")}


def test_what_cannot_be_drawn_is_refused(monkeypatch):
    with pytest.raises(EmptyLanguageError):
        draws('start: "a" start', "ab", 1)
    with pytest.raises(EmptyLanguageError):
        draws('start: "b"', "ab", 1, querist.PFA("ab", [(0, "a", 0.5, 0)], [0.5]))
    with pytest.raises(querist.QueristError, match="'z'"):
        draws('start: "z"', "ab", 1)
    monkeypatch.setattr("querist.queries.oracles.grammars.sampler.MAX_STEPS", 5000)
    with pytest.raises(LimitError, match="less ambiguity"):
        draws("start: start start | start | /a{60}/", "ab", 1)


def test_an_nfa_is_a_language_too():
    nfa = NFA("ab", [[[0, 1], [0]], [[], []]], [1])
    teacher, rng = Teacher(nfa), random.Random(0)
    assert all(teacher.example_from(nfa, rng).word[-1] == "a" for _ in range(20))
