import re
from functools import partial

import pytest

import querist
from querist import UsageError
from querist.automata.errors import LimitError
from querist.automata.machines.generate import random_dfa, random_mealy, random_moore
from querist.learners.merging import EDSM, RPNI
from querist.learners.registry import make_learner
from querist.learners.table import LStar

LEARNERS = ["lstar", "maler-pnueli", "rivest-schapire", "kv", "ttt", "lsharp", "lsharp-ads"]
SAMPLE = {"aaa": True, "aaba": True, "bba": True, "bbaba": True}
SAMPLE |= {"a": False, "bb": False, "aab": False, "aba": False}


def both_even(word):
    return word.count("0") % 2 == 0 and word.count("1") % 2 == 0


def run(name, system, alphabet=None, on_step=None, **options):
    learner = make_learner(name)
    learner.on_step = on_step
    return querist.learn(system, alphabet, learner, effort=0.05, **options)


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize(
    "generate", [random_dfa, *(partial(g, outputs="xy") for g in (random_moore, random_mealy))]
)
def test_steps_tell_the_run_without_changing_it(name, generate):
    for seed in range(3):
        target, steps = generate(7, "ab", seed=seed), []
        result = run(name, target, on_step=steps.append)
        assert result.cost == run(name, target).cost
        assert (steps[0].action, steps[-1].action) == ("start", "hypothesis")
        assert steps[-1].hypothesis.equivalent(result.model)
        for step in steps:
            assert "?" not in step.explanation
            assert (step.table is None) != (step.tree is None)
            assert str(step).startswith(step.explanation)
            if step.action == "counterexample":
                word = step.counterexample
                assert step.hypothesis.answer(word) != target.answer(word)


def test_a_table_marks_exactly_what_changed():
    steps = []
    teacher = querist.GivenWords(["11", "011"])
    querist.learn(both_even, "01", LStar(steps.append), equivalence=teacher)
    closed = steps[1].table
    assert (closed.promoted, closed.changed) == ({"0"}, {("00", "ε"), ("01", "ε")})
    assert closed._repr_html_().count("changed") == str(closed).count("*") == 3
    widened = next(step.table for step in steps if step.action == "make_consistent")
    assert widened.changed == {(row[0], "0") for row in widened.red + widened.blue}
    assert [len(step.hypothesis) for step in steps if step.action == "hypothesis"] == [2, 3, 4]


@pytest.mark.parametrize("name", ["kv", "ttt"])
def test_the_drawn_tree_sorts_each_state_as_the_system_does(name):
    steps = []
    run(name, both_even, "01", steps.append)
    tree = steps[-1].tree
    text = {node.state: node.lines[0].strip("[]").replace("ε", "") for node in tree.nodes}
    above = {edge.target: edge for edge in tree.edges}
    leaves = [node.state for node in tree.nodes if not node.junction]
    assert len(leaves) == 4
    for leaf in leaves:
        edge = above[leaf]
        while edge:
            assert edge.lines == (str(int(both_even(text[leaf] + text[edge.source]))),)
            edge = above.get(edge.source)


def test_the_witnesses_of_lsharp_are_true():
    steps = []
    run("lsharp", both_even, "01", steps.append)
    promotions = [step.explanation for step in steps if step.action == "promote"]
    assert len(promotions) == 3
    for count, text in enumerate(promotions, 1):
        reasons = re.findall(r"from \[([01]*)ε?\] by ([01]*)", text)
        assert len(reasons) == count
        for state, witness in reasons:
            assert both_even(text.split()[0] + witness) != both_even(state + witness)


@pytest.mark.parametrize("learner", [RPNI, EDSM])
def test_merging_explains_each_refusal_by_two_words_of_the_sample(learner):
    steps = []
    model = querist.infer(SAMPLE, learner(on_step=steps.append))
    assert model.transitions == querist.infer(SAMPLE, learner()).transitions
    assert steps[-1].hypothesis.equivalent(model)
    assert sum(step.action == "promote" for step in steps) == len(model) - 1
    refusals = [step.explanation for step in steps if step.action == "refuse"]
    assert bool(refusals) == (learner is RPNI)
    for text in refusals:
        assert {SAMPLE[word] for word in re.findall(r"(\w+) \(which", text)} == {True, False}


def test_a_listener_can_stop_listening():
    steps = []
    assert run("ttt", both_even, "01", lambda step: steps.append(step) or False).converged
    assert len(steps) == 1
    assert len(querist.infer(SAMPLE, RPNI(on_step=lambda step: False))) == 3


def test_merging_refuses_steps_that_nobody_could_follow():
    with pytest.raises(LimitError, match="prefix tree has 2,001 nodes"):
        querist.infer({"a" * 2000: True, "": False}, RPNI(on_step=print))
    with pytest.raises(UsageError, match="recorded by infer"):
        querist.learn(both_even, "01", RPNI(on_step=print))
