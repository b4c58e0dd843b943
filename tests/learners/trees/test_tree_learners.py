import itertools
import runpy
from pathlib import Path
from xml.etree import ElementTree

import lark
import pytest
from cli import querist_command

import querist
from querist import ExactEquivalence, UsageError
from querist.automata.trees import Grammar, Tree, random_tree_automaton
from querist.queries.structural import TreeSystem

ARITIES = {"a": 0, "b": 0, "g": 1, "f": 2}
EXAMPLES = Path(__file__).parents[3] / "examples"
SUMS = 'start: start ("+" | "-") term | term\nterm: "n" | "(" start ")"'
LISTS = 'start: "[" [item ("," item)*] "]"\nitem: start | "if" "x" "then" item "else" item | "x"'


@pytest.mark.parametrize("learner", ["tree", "lazy"])
@pytest.mark.parametrize("seed", range(12))
def test_an_exact_teacher_gives_the_minimal_automaton(learner, seed, monkeypatch):
    if learner == "lazy":
        monkeypatch.setattr("querist.learners.trees.TreeLStar.eager", 1)
    arities = ARITIES | ({"h": 3} if seed < 4 else {})
    target = random_tree_automaton(1 + seed, arities, density=[1, 0.5][seed % 2], seed=seed)
    result = querist.learn(target, learner="tree", equivalence=ExactEquivalence(target))
    assert result.converged
    assert len(result.model) == len(target)
    assert result.model.equivalent(target)


@pytest.mark.parametrize("seed", range(3))
def test_a_black_box_gets_real_trees_and_none_twice(seed):
    target, asked = random_tree_automaton(6, ARITIES, density=0.8, seed=seed), []

    def function(tree):
        asked.append(tree)
        return int(target.accepts(tree))

    result = querist.learn(TreeSystem(function, ARITIES), learner="tree", effort=0.2)
    assert result.converged
    assert result.model.equivalent(target)
    assert {type(tree) for tree in asked} == {Tree}
    assert result.cost.resets == len(asked) == len(set(asked))


@pytest.mark.parametrize("text", [SUMS, LISTS, 'start: "a" start "b" |'])
def test_a_grammar_is_identified_from_structural_queries(text):
    target = Grammar.from_lark(text)
    result = querist.learn(target, learner="sakakibara", equivalence=ExactEquivalence(target))
    assert set(result.cost.by_kind) == {"structural", "equivalence"}
    assert Grammar.from_lark(result.model.to_lark()).equivalent(target)


def test_every_budget_gives_a_usable_model():
    target = random_tree_automaton(4, ARITIES, density=0.8, seed=3)
    options = {"learner": "tree", "equivalence": ExactEquivalence(target)}
    for budget in itertools.count():
        result = querist.learn(target, max_queries=budget, **options)
        assert result.cost.resets <= budget
        assert result.model.accepts(Tree.parse("f(a, g(b))")) in (False, True)
        if result.converged:
            break
    for limit in (1, 2, 3):
        result = querist.learn(target, max_states=limit, **options)
        assert (result.stop_reason, len(result.model)) == ("max_states", limit)


def test_a_language_with_no_tree_in_sight_says_so():
    result = querist.learn(TreeSystem(lambda tree: False, ARITIES), learner="tree", effort=0.05)
    assert "No accepted tree was seen" in str(result.evidence)


def test_a_language_that_is_not_regular_meets_the_state_limit():
    def is_square(tree):
        return tree.label == "f" and tree.children[0] == tree.children[1]

    system = TreeSystem(is_square, ARITIES)
    assert querist.learn(system, learner="tree", max_states=8).stop_reason == "max_states"


@pytest.mark.parametrize(
    ("system", "learner", "message"),
    [
        (querist.random_dfa(2, "ab"), "tree", "wrapped as TreeSystem"),
        (TreeSystem(repr, ARITIES), "tree", "accepted or not"),
        (TreeSystem(bool, ARITIES), "sakakibara", "have no labels"),
    ],
)
def test_misuse(system, learner, message):
    with pytest.raises(UsageError, match=message):
        querist.learn(system, learner=learner)


def test_from_the_command_line(tmp_path):
    target, source, learned = Grammar.from_lark(SUMS), tmp_path / "in.json", tmp_path / "out.json"
    querist.save(target, source)
    outcome = querist_command("learn", source, "-l", "sakakibara", "--effort", 0.3, "-o", learned)
    assert outcome.status == 0
    assert querist.load(learned).equivalent(target)


def test_the_wrapper_selects_what_the_scraper_does():
    example = runpy.run_path(str(EXAMPLES / "xml_wrapper.py"))
    page = ElementTree.fromstring(
        "<table><td/><tr><a/><td><a/></td><tr/><td><a><a/></a><td><a/></td><a/></td></tr></table>"
    )
    selected = example["select"](example["learn_wrapper"]().model, page)
    assert selected == example["scraper"](page)
    assert len(selected) == 2


JSON = """
start: value
value: "n" | "s" | "[" [value ("," value)*] "]" | "{" [pair ("," pair)*] "}"
pair: "s" ":" value
"""


@pytest.mark.parametrize("text", [JSON, LISTS])
def test_a_known_grammar_needs_no_examples(text):
    target = Grammar.from_lark(text)
    result = querist.learn(target, learner="sakakibara", effort=0.2)
    assert result.converged
    assert result.model.equivalent(target)
    assert result.cost.by_kind["positive sampling"] > 0


def test_two_unknown_rules_of_a_black_box_are_guessed_at_once():
    target = Grammar.from_lark('start: "n" | "{" [pair] "}"\npair: "s" ":" start')
    system = TreeSystem(target.accepts, target.alphabet)
    result = querist.learn(system, learner="sakakibara", effort=0.2)
    assert result.converged
    assert result.model.equivalent(target)
    assert "positive sampling" not in result.cost.by_kind


def test_a_hidden_state_that_is_used_twice_is_guessed():
    twice = Tree.parse("f(f(f(b, a), b), f(f(b, a), b))")
    system = TreeSystem(lambda tree: tree in (twice, Tree("a"), Tree("b")), ARITIES)
    assert querist.learn(system, learner="tree", effort=0.05).model.accepts(twice)


def test_a_grammar_with_an_unused_terminal_has_not_converged():
    target = Grammar.from_lark('start: "if" "x" "then" start "else" start | "x"')
    system = TreeSystem(target.accepts, target.alphabet)
    result = querist.learn(system, learner="sakakibara", effort=0.01)
    assert not result.converged
    assert "no rule that uses else, if, then" in result.message
    example = Tree.parse("(if x then (x) else (x))")
    result = querist.learn(system, learner="sakakibara", examples=[example], effort=0.1)
    assert result.converged
    assert result.model.equivalent(target)
    lark.Lark(result.model.to_lark()).parse("ifxthenifxthenxelsexelsex")


def test_a_state_between_two_missing_rules_is_found():
    arities = {"a": 0, "b": 0, "g": 1, "f": 2}
    target = querist.random_tree_automaton(10, arities, density=0.1, seed=16)
    system = TreeSystem(target.accepts, arities)
    result = querist.learn(system, None, "tree", on_hypothesis=target.equivalent)
    assert result.model.equivalent(target)


@pytest.mark.parametrize("seed", [2017, 5105])
def test_states_behind_a_subtree_used_twice_or_two_new_subtrees_are_found(seed):
    arities = {"a": 0, "b": 0, "g": 1, "f": 2}
    target = querist.random_tree_automaton(10, arities, density=0.1, seed=seed)
    system = TreeSystem(target.accepts, arities)
    result = querist.learn(system, None, "tree", on_hypothesis=target.equivalent)
    assert result.model.equivalent(target)


def test_the_evidence_says_how_many_unknown_rules_were_not_searched():
    system = TreeSystem(lambda tree: len(list(tree)) % 2 == 0, {"a": 0, "g": 1, "f": 2})
    result = querist.learn(system, None, "tree", effort=0.1)
    assert "takes 3 unknown rules or more at once may be missing" in str(result.evidence)
