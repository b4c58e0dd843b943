"""The page's script runs each kind of model as the model itself does."""

import random
import re

import pytest

import querist
from querist import MDP, NestedAutomaton
from querist.automata.balls import Ball
from querist.automata.machines.generate import random_dfa, random_moore
from querist.automata.probabilistic import PFA
from querist.automata.transducers.generate import random_transducer
from querist.automata.trees.generate import random_tree_automaton

BRACKETS = NestedAutomaton.from_edges(
    calls=[(0, "(", "round", 0), (0, "[", "square", 0)],
    returns=[(0, ")", "round", 0), (0, "]", "square", 0)],
    initial=0,
    accepting=[0],
)
AMBIGUOUS = PFA("ab", [(0, "a", 0.3, 0), (0, "a", 0.5, 1), (1, "b", 0.6, 0)], [0.2, 0.4])
COIN = MDP.from_edges(
    [(0, "toss", "heads", 0, 0.75), (0, "toss", "tails", 1, 0.25), (1, "toss", "lost", 1, 1.0)], 0
)


def statuses(page, letters, *more):
    rng = random.Random(0)
    words = [*more, *("".join(rng.choices(letters, k=n % 5 + 1)) for n in range(30))]
    typing = """(field, words) => words.map((word) => {
        field.value = word;
        field.dispatchEvent(new Event("input"));
        return document.getElementById("status").textContent;
    })"""
    return zip(words, page.eval_on_selector("#word", typing, words), strict=True)


def test_acceptors(show):
    number = querist.learn(
        lambda text: bool(re.fullmatch("[0-9]+😀?", text)),
        querist.TEXT,
        examples=["1😀"],
        effort=0.1,
    ).model
    for model, letters, accepted in (
        (random_dfa(6, "ab"), "ab", ()),
        (BRACKETS, "()[]", ["([])[]", "([)]"]),
        (number, "079😀 <", ["42😀"]),
    ):
        page = show(model)
        page.keyboard.press("End")
        assert page.inner_text("#status") == "Accepted."
        for word, status in statuses(page, letters, *accepted):
            assert (status == "Accepted.") == model.accepts(word)


def test_moore_machines_transducers_and_probabilities(show):
    moore, transducer = random_moore(5, "ab", "xyz"), random_transducer(4, "ab", "xy")
    for word, status in statuses(show(moore), "ab"):
        assert status == f"Its output is {moore.answer(word)}."
    for word, status in statuses(show(transducer), "ab"):
        assert status == f"Translation: {transducer.translate(word) or 'ε'}"
    for word, status in statuses(show(AMBIGUOUS), "ab", "aaba"):
        assert float(status.split()[-1][:-1]) == pytest.approx(AMBIGUOUS.probability(word), 0.01)


def test_a_model_that_chooses_offers_each_outcome(show):
    page = show(COIN)
    assert "heads (75%) or tails (25%)" in page.inner_text("nav")
    assert page.inner_text("#state") == "In s1."
    page.click("#restart")
    for outcome in ("heads", "tails"):
        page.click(f"#moves button:has-text('{outcome}')")
    page.reload()
    assert page.inner_text("#status") == "These outputs have probability 0.188."
    assert "heads or tails" in show(COIN.without_chances()).inner_text("nav")


def test_a_tree_automaton_gives_a_tree_for_each_state(show):
    model = random_tree_automaton(4, {"a": 0, "g": 1, "f": 2})
    page = show(model)
    for state in model.access:
        page.click(".fit")
        page.click(f"#state-{state}")
        text, _, verdict = page.inner_text("#status").partition(" is ")
        assert model.state_of(querist.Tree.parse(text)) == state
        assert (verdict == "accepted.") == (state in model.accepting)


def test_models_without_moves_still_have_a_page(show):
    assert "edit distance 1" in show(Ball("abc", "ab", 1)).inner_text("#picture")
    page = show(querist.diff(AMBIGUOUS, PFA("ab", [(0, "a", 0.5, 0)], [0.5])))
    assert page.locator("#steps .differs").count() == 1


def test_each_part_has_a_view_on_which_a_trace_of_the_whole_runs(show):
    lamp = querist.Mealy(["switch"], [[1], [0]], [["on"], ["off"]])
    door = querist.Mealy(["lock", "open"], [[1, 0], [1, 1]], [["ok", "opens"], ["ok", "stuck"]])
    model = querist.MealyProduct([lamp, door])
    log = [[("lock", "ok"), ("switch", "on"), ("open", "opens")]]
    page = show(querist.check(model, traces=log), "trace=1&step=3")
    assert page.inner_text("#tabs [aria-current=true]") == "Part 2"
    assert page.inner_text("#state").startswith("In s1")
    page.click("#tabs a")
    page.click("#moves button")
    page.reload()
    assert page.locator("#steps .now td").all_inner_texts() == ["1", "switch", "on", "s1"]
    learned = show(querist.learn(model.flatten(), effort=0.1))
    assert learned.locator("#tabs a").all_inner_texts() == ["Whole", "Part 1", "Part 2"]


def test_a_witness_runs_on_the_picture_of_each_kind_of_diff(show):
    def product(last):
        lamp = querist.Mealy(["switch"], [[1], [0]], [["on"], [last]])
        return querist.MealyProduct([lamp, querist.Mealy(["knock"], [[0]], [["who"]])])

    late = [(0, "toss", "heads", 0, 0.75), (0, "toss", "tails", 1, 0.25), (1, "toss", "won", 1, 1)]
    round_only = NestedAutomaton.from_edges(
        calls=[(0, "(", 0, 0)], returns=[(0, ")", 0, 0)], initial=0, accepting=[0], alphabet="()[]"
    )
    for pair, label in (
        ((product("off"), product("broken")), "off ≠ broken"),
        ((COIN, MDP.from_edges(late, 0)), "toss"),
        ((BRACKETS, round_only), "]"),
    ):
        page = show(querist.diff(*pair), "trace=1&step=9")
        assert page.inner_text("#count") == "2 of 2"
        assert label in page.text_content(".canvas g:has(> .marker.now)")
        assert page.locator(".edge.past").count() == 2
