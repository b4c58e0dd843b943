import itertools
import re

import pytest

from querist import DFA, Mealy, QueristError, random_mealy
from querist.automata.analysis import Always, Never

DOOR = Mealy.from_edges(
    [
        ("locked", "unlock", "ok", "open"),
        ("locked", "GET /x", 403, "locked"),
        ("open", "unlock", "already open", "open"),
        ("open", "GET /x", 200, "open"),
    ],
    "locked",
)


def words(rule, model=DOOR):
    return [violation.trace.word for violation in rule.violations(model)]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize(
    ("rule", "broken"),
    [
        (Never("a/0 b* /1"), r".*a0(b.)*.1"),
        (Never("^[^a]* b/1"), r"(b.)*b1"),
        (Never("(a/1 | b/0){3}"), r".*(a1|b0){3}"),
        (Always("(/0 | a/1 b)*"), r"(.0|a1b.)*(b1|a1a.)"),
    ],
)
def test_violations_agree_with_pythons_re(rule, broken, seed):
    machine = random_mealy(3, "ab", (0, 1), seed=seed)

    def violates(word):
        return re.fullmatch(broken, "".join(f"{i}{o}" for i, o in zip(word, machine.run(word))))

    everything = (word for n in range(9) for word in itertools.product("ab", repeat=n))
    found = words(rule, machine)
    assert all(map(violates, found))
    assert found[:1] == list(itertools.islice(filter(violates, everything), 1))


def test_names_with_spaces_slashes_and_parts():
    assert words(Never('"GET /x"/200')) == [("unlock", "GET /x")]
    assert words(Never("~GET/200")) == [("unlock", "GET /x")]
    assert words(Never("/~already")) == [("unlock", "unlock")]
    assert words(Never('^"GET /x"')) == [("GET /x",)]
    assert words(Never("^[^unlock]* /200")) == []


def test_a_run_may_stop_short_of_a_step_that_the_model_never_makes():
    assert words(Always(".* unlock/impossible")) == []


def test_an_output_that_never_occurs_is_pointed_out():
    assert words(Never("/500")) == []
    assert Never("/500 | /200").unseen_outputs(DOOR) == ["500"]


def test_a_step_of_a_dfa_shows_whether_the_word_so_far_is_accepted():
    assert words(Never("a/False"), DFA("a", [[1], [None]], [1])) == [("a", "a")]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("unlok", "no input unlok; it has unlock"),
        ("/OK", "did you mean ok"),
        ("unlock*", "always occurs"),
        ("", "is empty"),
        ("(unlock", "bracket"),
        ("unlock) | (unlock", "cannot have"),
        ("^unlock | /200", "brackets"),
    ],
)
def test_slips_are_errors_and_never_a_pass(pattern, message):
    with pytest.raises(QueristError, match=message):
        Never(pattern).violations(DOOR)


def test_a_pattern_that_no_run_can_keep_to_does_not_hold():
    with pytest.raises(QueristError, match="matches nothing"):
        Always(". [^a b]").violations(Mealy("ab", [[0, 0]], [["x", "y"]]))
