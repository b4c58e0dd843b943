import numpy as np
import pytest
from scipy.stats import fisher_exact

from querist.automata.analysis import LTL, Always, Never
from querist.automata.analysis.outcomes import Side, diff_outcomes, p_values
from querist.automata.analysis.risks import Risk
from querist.automata.choosing import MDP, Outcome
from querist.automata.choosing.generate import with_second_outcomes
from querist.automata.errors import UsageError
from querist.automata.machines import random_mealy


def link(lost, samples=0, other="lost"):
    steps = [
        ("closed", "open", "ok", "open", 1),
        ("closed", "send", "error", "closed", 1),
        ("open", "open", "error", "open", 1),
        ("open", "send", "ack", "closed", 1 - lost),
        ("open", "send", other, "open", lost),
    ]
    return MDP.from_weighted_edges([(*s, round(s[-1] * samples)) for s in steps], "closed")


def described(first, second):
    return [cause.description for cause in diff_outcomes(first, second, ("A", "B")).causes]


def test_outcomes_that_are_new_missing_or_changed():
    assert described(link(0, 200), link(0.1, 200)) == [
        "New: send gives lost 0 of 200 times in A, 20 of 200 times in B (state open)."
    ]
    assert described(link(0.1), link(0).to_mealy()) == [
        "Missing: send gives lost with probability 10% in A, never in B (state open)."
    ]
    assert described(link(0.1), link(0.2, 1000))[0].startswith("Changed: send gives ")
    found = diff_outcomes(link(0.1, 200), link(0.1, 200, "busy"), ("A", "B"))
    assert [step.outputs for step in found.causes[0].witness.steps] == [
        ("ok", "ok"),
        ("ack", "busy"),
    ]
    assert found.paths() == [[0, 1, 1]]
    assert "New: send gives busy" in found.diagram().to_svg()


def test_small_samples_are_no_evidence():
    assert described(link(0.1, 30), link(0.2, 30)) == []
    found = diff_outcomes(link(0, 30), link(0.1, 30), ("A", "B"))
    assert found.equivalent
    assert "Too rare to tell: 1 outcome" in found.text()


def test_a_nondeterministic_machine_has_no_probabilities_to_change():
    assert described(link(0.1, 900).without_chances(), link(0.6, 900)) == []
    assert len(described(link(0.5).without_chances(), link(0, 900))) == 1


def test_the_test_is_fishers():
    left, right = (
        Side((Outcome(3, 0, 0.5, a), Outcome(4, 0, 0.5, b)), True) for a, b in ((3, 17), (12, 9))
    )
    assert p_values(left, right)[3] == pytest.approx(
        2 * fisher_exact([[3, 17], [12, 9]], "less").pvalue
    )


def test_false_alarms_keep_to_the_stated_rate():
    truth = with_second_outcomes(random_mealy(4, "ab", "xyz", seed=1), 4, (0.3, 0.5))
    rng = np.random.default_rng(0)

    def sample():
        rows = [
            [
                [
                    o._replace(chance=float(n), seen=int(n))
                    for o, n in zip(cell, rng.multinomial(200, [o.chance for o in cell]))
                ]
                for cell in row
            ]
            for row in truth.outcomes
        ]
        return MDP.from_codes(truth.alphabet, rows, truth.values)

    assert sum(bool(described(sample(), sample())) for _ in range(200)) <= 4


@pytest.mark.parametrize(
    "rule", [Never("send/lost send/lost"), LTL("G (send/lost -> X !send/lost)")], ids=str
)
def test_the_probability_of_a_violation(rule):
    risk = Risk.of(rule, link(0.1))
    assert (risk.strategy.within, risk.least) == (3, 0)
    assert (risk.strategy.probability, risk.ever) == pytest.approx((0.01, 1))
    assert risk.violations[0].trace.word == ("open", "send", "send")
    assert "0 to 0.01 within 3 steps" in str(risk)
    assert Risk.of(rule, link(0.1), within=5).strategy.probability == pytest.approx(0.019)


def test_properties_that_hold_or_cannot_be_checked():
    assert Risk.of(Always("(open | send/error | send/ack)*"), link(0)).status() == "holds"
    assert Risk.of(Never("/lost"), link(0.1), within=1).conclusion().endswith("but not for ever")
    assert "probability" not in str(Risk.of(Never("/lost"), link(0.1).without_chances()))
    with pytest.raises(UsageError, match="violations are finite"):
        Risk.of(LTL("G F /ack"), link(0.1))
