"""The arguments of `learn`."""

import pytest
from recording import RecordingSystem

import querist
from querist import QueristError

TARGET = querist.random_mealy(3, "ab", "xy", seed=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"system": 42}, "this is a int"),
        ({"alphabet": None}, "no alphabet was given"),
        ({"alphabet": [["a"]]}, "hashable"),
        ({"learner": "best"}, "there is no learner 'best'"),
        ({"effort": 0}, "effort must be a positive number"),
        ({"equivalence": TARGET}, "equivalence must be an oracle"),
        ({"examples": "ab"}, "examples is a list of words"),
        ({"examples": ["ac"]}, "'c' is not in the alphabet"),
        ({"outputs_on": "edges"}, "outputs_on is"),
        ({"max_queries": -1}, "max_queries"),
        ({"workers": 0}, "workers is a whole number"),
        ({"workers": 10**6}, "workers is a whole number"),
        ({"executor": 4}, "executor is a concurrent"),
        ({"step_timeout": 0}, "step_timeout must be a positive number"),
        ({"journal": True}, "journal is the path of a file"),
        ({"reuse_answers": True}, "needs a journal"),
        ({"resume": "run.journal"}, "resume is the result of an earlier run"),
        ({"on_hypothesis": 3}, "on_hypothesis must be a function"),
    ],
)
def test_a_bad_argument_is_named_before_any_query(options, message):
    system = RecordingSystem(TARGET)
    with pytest.raises(QueristError, match=message):
        querist.learn(**{"system": system, "alphabet": "ab", **options})
    assert system.words == []


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(("alphabet", "kind"), [("ab", str), (["a", "b"], tuple)])
def test_a_function_gets_strings_if_the_alphabet_is_one(alphabet, kind, workers):
    kinds = set()
    querist.learn(lambda word: kinds.add(type(word)), alphabet, workers=workers, effort=0.01)
    assert kinds == {kind}


@pytest.mark.parametrize("workers", [1, 2])
def test_an_aalpy_sul_class_is_learned_unchanged(workers):
    sul = pytest.importorskip("aalpy.base").SUL

    class Toggle(sul):
        alphabet = ("flip",)

        def pre(self):
            self.on = False

        def post(self):
            del self.on

        def step(self, letter):
            self.on = not self.on
            return self.on

    result = querist.learn(Toggle, workers=workers, effort=0.01)
    assert result.model.run(["flip"] * 3) == (True, False, True)


def test_a_system_that_is_an_oracle_judges_its_own_hypotheses():
    questions = []

    def ask(question):
        questions.append(question)
        return "" if "gets wrong" in question else "y"

    result = querist.learn(querist.Person("ab", ask))
    assert result.evidence.methods == ("a person's judgement",)
    assert len(questions) == 4  # About ε, a and b, and then the model.


def test_examples_are_suggested_only_to_a_learner_that_would_ask_them():
    nothing = querist.DFA("ab", [[0, 0]], [])
    assert "give one in examples" in repr(querist.learn(nothing, effort=0.1))
    assert "examples" not in repr(querist.learn(nothing, learner="corrections"))


def test_covering_outputs_with_a_property_still_stops_at_the_last_of_them():
    target = querist.random_mealy(8, "abc", "xyz", seed=1)
    plain = querist.cover_outputs(target, outcomes=3)
    checked = querist.cover_outputs(target, outcomes=3, never="a/nothing")
    assert checked.complete
    assert checked.cost.resets == plain.cost.resets
