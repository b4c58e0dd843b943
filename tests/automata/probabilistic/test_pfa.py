import math
import re
from collections import Counter

import pytest
from brute import path_sum, words_up_to
from pytest import approx  # noqa: PT013

import querist
from querist.automata.probabilistic import (
    END,
    PFA,
    EmptyLanguageError,
    WeightedAutomaton,
    euclidean_distance,
    kl_divergence,
    random_pfa,
    total_variation,
    uniform_pfa,
)
from querist.automata.regex import regex_dfa

STORED = """{"format": "querist-model", "version": 1, "kind": "pfa", "alphabet": ["a", "b"],
"initial": [[0, 1.0]], "edges": [[0, "a", 0.5, 0], [0, "a", 0.25, 1], [1, "b", 0.5, 1]],
"final": [0.25, 0.5]}"""
SHAPES = pytest.mark.parametrize(("branching", "density"), [(1, 1), (1, 0.5), (3, 1), (3, 0.5)])


def test_a_stored_pfa_loads(tmp_path):
    (tmp_path / "p.json").write_text(STORED)
    pfa = querist.load(tmp_path / "p.json")
    assert (pfa.probability("a"), pfa.probability("ab"), pfa.probability("b")) == (0.25, 1 / 16, 0)
    assert pfa.next_symbols("a") == approx({"a": 1 / 2, "b": 1 / 6, END: 1 / 3})
    assert pfa.perplexity(["", "a"]) == approx(16 ** (1 / 3))
    assert pfa.perplexity(["b"]) == math.inf
    assert pfa.support().equivalent(regex_dfa("a*|a+b*"))
    assert "end 0.25" in pfa.diagram().to_svg()


@SHAPES
def test_probabilities_are_sums_over_paths(branching, density, tmp_path):
    for seed in range(4):
        pfa = random_pfa(5, "ab", branching=branching, density=density, seed=seed)
        assert pfa.is_deterministic == (branching == 1)
        for word in words_up_to("ab", 4):
            assert pfa.probability(word) == approx(path_sum(pfa, word), rel=1e-12)
            longer = sum(pfa.prefix_probability((*word, a)) for a in "ab")
            assert pfa.prefix_probability(word) == approx(pfa.probability(word) + longer)
        querist.save(pfa, tmp_path / "p.json")
        assert querist.load(tmp_path / "p.json").moves == pfa.moves


@pytest.mark.parametrize("copies", [1, 2, 500])
def test_long_words_do_not_underflow(copies):
    edges = [(s, a, 0.25, (s + 1) % copies) for s in range(copies) for a in "ab"]
    pfa = PFA("ab", edges, [0.5] * copies, dict.fromkeys(range(copies), 1 / copies))
    assert pfa.log_probability("ab" * 2000) == approx(-8001 * math.log(2))
    assert pfa.log_prefix_probability("ab" * 2000) == approx(-8000 * math.log(2))
    assert pfa.next_probabilities("ab" * 2000) == approx((0.25, 0.25, 0.5))


@SHAPES
def test_samples_follow_the_distribution(branching, density):
    pfa = random_pfa(4, "ab", branching=branching, density=density, mean_length=2, seed=1)
    counts = Counter(pfa.sample(10_000, seed=2))
    for word in words_up_to("ab", 3):
        expected = 10_000 * pfa.probability(word)
        assert abs(counts[word] - expected) <= 5 * math.sqrt(expected)


@SHAPES
@pytest.mark.parametrize("pattern", ["(ab|b)*a?", ".*ab.*", "..?"])
def test_conditioning_keeps_proportions(branching, density, pattern):
    pfa = random_pfa(4, "ab", branching=branching, density=density, mean_length=0.3, seed=5)
    language = regex_dfa(pattern, "ba")
    mass, conditional = pfa.probability_of(language), pfa.given(language)
    inside = [w for w in words_up_to("ab", 9) if re.fullmatch(pattern, "".join(w))]
    rest = 1 - sum(map(pfa.probability, words_up_to("ab", 9)))
    assert -1e-12 <= mass - sum(map(pfa.probability, inside)) <= rest + 1e-12
    for word in words_up_to("ab", 5):
        assert conditional.probability(word) == approx(
            (word in inside) * pfa.probability(word) / mass
        )


@pytest.mark.parametrize("pattern", ["(ab){600}", "(a*b){900}", ".*(aab){300}.*", "(.{900})+"])
def test_languages_far_too_rare_for_a_float_are_sampled(pattern):
    language = regex_dfa(pattern, "ab")
    conditional = uniform_pfa("ab", mean_length=1).given(language)
    assert all(map(language.accepts, conditional.sample(3)))
    assert [sum(row) for row in conditional.chances] == approx([1] * len(conditional))


def test_nothing_to_draw_is_an_error():
    only_a = PFA("ab", [(0, "a", 0.5, 0)], [0.5])
    with pytest.raises(EmptyLanguageError, match="probability 0"):
        only_a.given(regex_dfa("b+", "ab"))
    with pytest.raises(EmptyLanguageError, match="is empty"):
        only_a.given(~regex_dfa(".*", "ab"))


def test_distances_match_sums_over_words():
    left = PFA("ab", [(0, "a", 0.2, 1), (0, "b", 0.1, 0), (1, "a", 0.15, 0)], [0.7, 0.85])
    right = PFA(
        "ab", [(0, "a", 0.1, 0), (0, "b", 0.5, 1), (1, "a", 0.3, 0), (1, "b", 0.2, 1)], [0.4, 0.5]
    )
    pairs = [(left.probability(w), right.probability(w)) for w in words_up_to("ab", 11)]
    assert euclidean_distance(left, right) == approx(math.dist(*zip(*pairs)))
    assert kl_divergence(left, right) == approx(
        sum(p * math.log(p / q) for p, q in pairs if p), 1e-3
    )
    variation = sum(abs(p - q) for p, q in pairs) / 2
    assert total_variation(left, right) == approx(variation, abs=0.02)
    assert kl_divergence(left, left) == total_variation(left, left, 10) == 0
    assert kl_divergence(left, PFA("ab", [(0, "a", 0.5, 0)], [0.5])) == math.inf


@SHAPES
def test_a_changed_weight_gives_the_shortest_difference(branching, density):
    pfa = random_pfa(6, "ab", branching=branching, density=density, seed=2)
    assert pfa.equivalent(pfa.given(regex_dfa("(..)*|.(..)*", "ab") | regex_dfa("ab", "ab")))
    for index, (source, symbol, weight, target) in enumerate(pfa.edges):
        edges = pfa.edges
        edges[index] = (source, symbol, weight * 1.001, target)
        other = WeightedAutomaton("ba", edges, pfa.final, pfa.start)
        differing = (w for w in words_up_to("ab", 9) if not pfa.agrees(w, other.weight(w)))
        assert pfa.shortest_difference(other) == next(differing)


def test_weights_are_scaled_into_a_pfa_only_if_they_can_be():
    assert WeightedAutomaton("a", [(0, "a", 0.5, 0)], [7]).normalized().probability("a") == approx(
        0.25
    )
    with pytest.raises(querist.ModelError, match="finite"):
        WeightedAutomaton("a", [(0, "a", 2, 1), (1, "a", 0.6, 0)], [1, 1]).normalized()
    with pytest.raises(querist.ModelError, match="negative"):
        WeightedAutomaton("a", [(0, "a", -0.5, 0)], [1]).normalized()


def test_an_endless_chain_is_saved_but_not_sampled(tmp_path):
    querist.save(PFA("a", [(0, "a", 1, 0)], [0], endless=True), tmp_path / "p.json")
    chain = querist.load(tmp_path / "p.json")
    assert chain.prefix_probability("aaa") == 1
    with pytest.raises(querist.ModelError, match="no word can end"):
        chain.sample(1)


@pytest.mark.parametrize(
    ("edges", "final", "message"),
    [
        ([(0, "a", 0.5, 0)], [0.4], "state 0 add up to 0.9"),
        ([(0, "a", 1.5, 0)], [-0.5], "negative"),
        ([(0, "a", 1, 0)], [0], "no word can end"),
        ([(0, "a", math.nan, 0)], [1], "finite number"),
        ([(0, "a", "1", 0)], [0], "finite number"),
        ([(0, "a", 0.5, 3)], [0.5], "not a state"),
        ([(0, "z", 0.5, 0)], [0.5], "not in the alphabet"),
        ([(0, "a", 0.25, 0)] * 2, [0.5], "two edges"),
        ([], [], "at least one state"),
    ],
)
def test_what_is_no_pfa_is_refused(edges, final, message):
    with pytest.raises(querist.ModelError, match=message):
        PFA("a", edges, final)
