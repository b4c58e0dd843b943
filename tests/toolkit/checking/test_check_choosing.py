import runpy

import pytest

import querist
from querist import MDP
from querist.checking.strategies import replay
from querist.reports import as_json


def link(lost=0.1, samples=0, after_ack="closed", extra=0.0):
    steps = [
        ("closed", "open", "ok", "open", 1 - extra),
        ("closed", "open", "busy", "closed", extra),
        ("closed", "send", "error", "closed", 1),
        ("open", "open", "error", "open", 1),
        ("open", "send", "ack", after_ack, 1 - lost),
        ("open", "send", "lost", "open", lost),
    ]
    return MDP.from_weighted_edges([(*s, round(s[-1] * samples)) for s in steps], "closed")


@pytest.mark.parametrize("model", [link(), link(samples=500), link().without_chances()])
def test_the_same_system_passes(model):
    outcome = querist.check(model, link().simulate(1))
    assert outcome.passed
    assert "at most 1% of checks" in str(outcome)


@pytest.mark.parametrize("samples", [0, 500])
@pytest.mark.parametrize(
    ("system", "finding"),
    [
        (link(lost=0.25), "Changed: send gives"),
        (link(lost=0), "send gives"),
        (link(extra=0.3), "New: open gives busy"),
        (link(after_ack="open"), "New: "),
    ],
)
def test_a_changed_system_fails(samples, system, finding):
    outcome = querist.check(link(samples=samples), system)
    assert outcome.failed
    assert finding in outcome.mismatch_title()
    assert (
        system.state_after((s.inputs[0], s.outputs[1]) for s in outcome.mismatch.steps) is not None
    )


def test_a_budget_leaves_the_check_unfinished():
    outcome = querist.check(link(), link(), max_queries=1)
    assert (outcome.passed, outcome.failed) == (False, False)


def test_a_violation_is_tried_on_the_system():
    [risk] = querist.check(link(0.3), link(0.3), never="/lost /lost").verdicts
    rate = risk.violations[0].frequency
    assert risk.confirmed()
    assert rate.seen / rate.tries == pytest.approx(0.09, abs=0.05)
    assert "95% interval" in str(risk)


def test_a_strategy_is_replayed():
    strategy = link(0.5).greatest("ack", within=3)
    replayed = replay(strategy, link(0.5))
    low, high = replayed.interval(0.999)
    assert low < 0.75 == strategy.probability < high < low + 0.1
    assert replayed.cost.resets == replayed.runs == 1000
    assert replay(strategy, link(0.9)).interval()[1] < 0.3


def test_runs_that_leave_the_model_widen_the_interval():
    replayed = replay(link(0).greatest("ack"), link(0.5), 200)
    assert replayed.tally.off_model + replayed.tally.reached == 200
    assert replayed.interval()[1] == 1
    assert replay(link().greatest("ack"), link(1), 5, max_steps=9).tally.cut_short == 5


def test_an_outcome_that_has_gone_is_not_waited_for():
    def queue(crash):
        edges = [(0, "take", "job", 0, 1 - crash), (0, "take", "crash", 1, crash)]
        return MDP.from_weighted_edges(
            [(*edge, round(1000 * edge[-1])) for edge in (*edges, (1, "take", "down", 1, 1))], 0
        )

    outcome = querist.check(queue(0.2), queue(0))
    assert outcome.failed
    assert outcome.cost.total < 5000


def test_json_has_the_counts_and_the_probabilities():
    outcome = querist.check(link(0.3), link(0.6), never="/lost /lost")
    document = as_json(outcome)
    assert "Changed: send gives" in document["mismatch"]["description"]
    expected = {"within": 3, "least": 0, "greatest": 0.09, "ever": 1}
    assert document["properties"][0]["probability"] == pytest.approx(expected)


def test_the_exported_test_passes_until_the_system_changes(tmp_path):
    querist.save(link(0.1), system := tmp_path / "system.json")
    assert querist.export_pytest(link(0.1, 500), system, tmp_path / "test_link.py") == 1
    test = runpy.run_path(str(tmp_path / "test_link.py"))["test_system_follows_model"]
    test()
    querist.save(link(0.5), system)
    with pytest.raises(AssertionError, match="Changed: send gives"):
        test()
