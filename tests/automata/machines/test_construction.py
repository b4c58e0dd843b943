import pytest

from querist.automata.errors import ModelError, UsageError
from querist.automata.machines import DFA, Mealy, Moore, random_dfa, random_mealy


def test_equal_values_of_different_types_are_different_symbols():
    symbols = [1, True, "1", 1.0, (1,), (True,), None]
    echo = Mealy(symbols, [[0] * 7], [symbols])
    assert list(map(repr, echo.run(symbols))) == list(map(repr, symbols))
    assert 0 not in echo.alphabet
    assert ([],) not in echo.alphabet


def test_an_undefined_step_is_an_error_until_the_machine_is_completed():
    mealy = Mealy.from_edges([("idle", "go", "ok", "busy")], "idle")
    with pytest.raises(ModelError, match="state busy has no transition on go"):
        mealy.run(["go", "go"])
    assert mealy.complete("error").run(["go"] * 3) == ("ok", "error", "error")
    moore = Moore.from_edges([("p", "a", "q")], "p", {"p": 0, "q": 1})
    assert moore.complete(None).run("aaa") == (1, None, None)


def test_an_empty_alphabet_gives_one_state():
    assert len(DFA("", [[], []], [0]).minimize()) == len(Mealy("", [[]], [[]]).minimize()) == 1


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda: DFA("a", [], []), ModelError, "at least one state"),
        (lambda: DFA("a", [[1]], []), ModelError, "leads to 1"),
        (lambda: DFA("ab", [[0]], []), ModelError, "1 transitions for 2 inputs"),
        (lambda: DFA("a", [[0]], [True]), ModelError, "True is not a state"),
        (lambda: DFA("a", [[0]], []).accepts("b"), ModelError, "'b' is not in the alphabet"),
        (lambda: Moore("a", [[0]], [[1]]), UsageError, "must be hashable"),
        (lambda: Mealy("a", [[0]], [[{}]]), UsageError, "must be hashable"),
        (lambda: random_dfa(2, "a").equivalent(random_dfa(2, "b")), ModelError, "alphabets differ"),
        (lambda: random_dfa(2, "a").equivalent(random_mealy(1, "a", "x")), ModelError, "compare"),
        (lambda: random_mealy(2, "a", "x"), UsageError, "vary too little"),
        (lambda: setattr(random_dfa(2, "a"), "initial", 1), AttributeError, "immutable"),
    ],
)
def test_mistakes_are_named(action, error, message):
    with pytest.raises(error, match=message):
        action()


def test_networkx_has_an_edge_for_each_transition():
    graph = Mealy("ab", [[0, 0], [None, 0]], [[1, 2], [None, 3]]).to_networkx()
    assert list(graph.edges(data="output")) == [(0, 0, 1), (0, 0, 2), (1, 0, 3)]
