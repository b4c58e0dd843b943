from xml.etree import ElementTree

import pytest

from querist import Mealy, UsageError
from querist.automata.analysis import LTL, Never
from querist.checking import check, write_junit
from querist.queries.systems.source import Simulator

INPUTS, OUTPUTS = ["login", "logout", "read"], [["ok", "ok", 403], ["ok", "ok", 200]]
GOOD = Mealy(INPUTS, [[1, 0, 0], [1, 0, 1]], OUTPUTS)
BAD = Mealy(INPUTS, [[1, 0, 0], [1, 1, 1]], OUTPUTS)
RULE = "logout [^login]* read/200"


def test_a_violation_that_the_system_does_not_reproduce_makes_the_model_stale():
    outcome = check(BAD, Simulator(GOOD), never=RULE)
    assert (outcome.failed, outcome.verdicts[0].status()) == (True, "stale")
    assert "the model is stale" in str(outcome)
    assert "violated" not in str(outcome)


def test_an_unfinished_model_proves_nothing_unless_the_system_confirms_a_violation():
    good, bad = GOOD.as_unfinished("interrupted"), BAD.as_unfinished("interrupted")
    for outcome in [
        check(good, never=RULE),
        check(bad, never=RULE),
        check(good, Simulator(GOOD)),
        check(good, Simulator(BAD)),
    ]:
        assert (outcome.passed, outcome.failed) == (False, False)
        assert "unfinished, so it may be wrong: interrupted" in str(outcome)
    assert check(bad, Simulator(BAD), never=RULE).failed


@pytest.mark.parametrize("budget", [0, 1, 2])
def test_evidence_names_only_what_was_completed(budget):
    text = str(check(GOOD, Simulator(GOOD), max_queries=budget))
    for claim in ("every transition", "No difference", "1 queries,", "complete for"):
        assert claim not in text
    assert "every transition" in str(check(GOOD, Simulator(GOOD)))


def test_a_lasso_is_replayed_for_many_turns():
    class Tiring(Simulator):
        """Ends the session by itself after 30 steps."""

        def reset(self):
            self.steps = 0
            super().reset()

        def step(self, symbol):
            self.steps += 1
            return super().step(symbol) if self.steps <= 30 else "expired"

    [violation] = check(GOOD, Simulator(GOOD), ltl="F /expired").verdicts[0].violations
    assert (violation.confirmed, violation.trace.loop, violation.turns) == (True, 1, 70)
    outcome = check(GOOD, Tiring(GOOD), ltl="F /expired")
    assert (outcome.verdicts[0].status(), len(outcome.mismatch.word)) == ("stale", 31)


def test_a_vacuous_formula_passes_with_a_warning():
    outcome = check(GOOD, ltl="G (login/403 -> F logout)")
    assert outcome.passed
    assert "the premise login/403 never occurs" in str(outcome)


def test_each_violation_has_its_own_title():
    titles = [title for title, _ in check(GOOD, never=["/ok", "/ok", "[login logout]"]).traces()]
    assert len(set(titles)) == len(titles) == 4
    assert titles[0].startswith("Violation 1 of never /ok: login gives ok in state s0")


def test_an_error_names_its_property():
    with pytest.raises(UsageError, match=r"^rule 7: the model has no input logn"):
        check(GOOD, properties=Never("logn", "rule 7"))
    with pytest.raises(UsageError, match="two different properties are called a"):
        check(GOOD, properties=[Never("login", "a"), Never("read", "a")])


def junit_cases(outcome, path):
    write_junit(outcome, path)
    suite = ElementTree.parse(path).getroot().find("testsuite")
    cases = {case.get("name"): case[0] for case in suite}
    tags = [each.tag for each in cases.values()]
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")] == [
        len(tags),
        *map(tags.count, ("failure", "error", "skipped")),
    ]
    assert outcome.passed == (set(tags) == {"system-out"})
    return cases


def test_junit(tmp_path):
    path, odd = tmp_path / "out.xml", '<a & "b">\x1b'
    rules = [Never(RULE, odd, "Logging out ]]> ends it."), LTL("G (login -> /ok)", "login")]
    cases = junit_cases(check(BAD, Simulator(BAD), properties=rules), path)
    assert {name: case.tag for name, case in cases.items()} == {
        "the system follows the model": "system-out",
        '<a & "b">\\x1b': "failure",
        "login": "system-out",
    }
    assert "Logging out ]]> ends it." in cases['<a & "b">\\x1b'].text
    assert "read    200" in cases['<a & "b">\\x1b'].text
    for outcome, tags in [
        (check(BAD, Simulator(GOOD), properties=rules), ["failure", "skipped", "skipped"]),
        (check(GOOD, Simulator(GOOD), max_queries=1), ["error"]),
        (check(GOOD.as_unfinished("interrupted"), never=RULE), ["error", "skipped"]),
        (check(GOOD, traces=[[("read", 200)]]), ["failure"]),
        (check(GOOD, never=RULE), ["system-out"]),
    ]:
        assert [case.tag for case in junit_cases(outcome, path).values()] == tags
