import html
import string
import urllib.parse

import pytest
from brute import words_up_to

import querist
from querist.automata.transducers import random_transducer


@pytest.mark.parametrize(("outputs", "longest"), [("x", 2), ("xy", 1), ([1, True], 3)])
@pytest.mark.parametrize("final", [1, 0.4])
def test_random_targets_come_back_minimal(outputs, longest, final):
    for seed in range(40):
        states = 1 + seed % 12
        target = random_transducer(states, "ab", outputs, longest=longest, final=final, seed=seed)
        result = querist.learn(
            target, learner="vilar", equivalence=querist.ExactEquivalence(target)
        )
        assert result.converged
        assert len(result.model) == states
        assert all(result.model.agrees(w, target.translate(w)) for w in words_up_to("ab", 5))


def test_a_black_box_of_200_states():
    target = random_transducer(200, "ab", "xy", final=0.6)
    result = querist.learn(target.translate, "ab", "vilar")
    assert result.converged
    assert len(result.model) == 200
    assert result.model.equivalent(target)


def times_three(bits):
    return bin(3 * int(bits[::-1] or "0", 2))[:1:-1].ljust(len(bits) + 2, "0")[: len(bits) + 2]


@pytest.mark.parametrize(
    ("function", "alphabet", "states", "word"),
    [
        (times_three, "01", 3, "1011011101111"),
        (html.escape, string.printable, 1, "<a href='x'>&amp;</a>"),
        (urllib.parse.quote, string.printable + "é", 1, "/é a?b=c"),
        (str.title, "aB1 ", 2, "aB a1aa"),
        (lambda text: text.replace("abab", "X"), "abc", 4, "abababcabab"),
    ],
)
def test_real_functions(function, alphabet, states, word):
    result = querist.learn(function, alphabet, "vilar")
    assert result.converged
    assert len(result.model) == states
    assert result.model.translate(word) == function(word)
    assert result.cost.longest_answer > 10


def test_an_example_leads_to_a_rare_pattern():
    def strip(text):
        return text.replace("<script>", "")

    model = querist.learn(strip, "<>ciprst", "vilar", examples=["<script>"]).model
    assert model.translate("<scr<script>ipt>") == "<script>"


def test_a_mealy_machine_is_a_transducer():
    mealy = querist.random_mealy(6, "ab", [0, 1])
    model = querist.learn(mealy, learner="vilar", effort=0.1).model
    assert all(model.translate(word) == mealy.run(word) for word in words_up_to("ab", 7))


def test_a_function_that_must_remember_ever_more_ends_unconverged():
    result = querist.learn(str.rstrip, "a ", "vilar")
    assert result.stop_reason == "growing"


def test_a_domain_that_was_never_found_is_reported():
    result = querist.learn(lambda word: None, "ab", "vilar", effort=0.05)
    assert "give one in examples" in str(result.evidence)


@pytest.mark.parametrize("keyword", ["the", "zqj"])
def test_three_inputs_in_a_row_are_found_in_a_large_alphabet(keyword):
    result = querist.learn(lambda w: w.replace(keyword, "X"), string.ascii_lowercase, "vilar")
    assert result.converged
    assert result.model.translate(f"a{keyword}b") == "aXb"


def test_a_limit_on_length_is_not_taken_for_the_identity():
    assert querist.learn(lambda w: w[:255], "ab", "vilar").stop_reason == "growing"
