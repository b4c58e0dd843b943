import pytest

import querist
from querist import Mealy, QueristError

SESSION = Mealy(["login", "read"], [[1, 0], [1, 1]], [["ok", 403], ["ok", 200]])


def refused(model, sessions):
    outcome = querist.check(model, traces=sessions)
    assert (outcome.sessions, outcome.passed) == (len(sessions), not outcome.deviations)
    return [(each.case, each.step) for each in outcome.deviations]


def test_the_first_step_that_deviates_is_named():
    sessions = [
        [("read", "403"), ("login", "ok"), ("read", "200")],  # A file's numbers are text.
        [("read", 403), ("read", 200), ("read", 500)],
        [("login", querist.UNKNOWN), ("read", 200), ("delete", 200)],
    ]
    assert refused(SESSION, sessions) == [("2", 2), ("3", 3)]
    text = str(querist.check(SESSION, traces=sessions))
    assert "Session 2, step 2: read gave 200, but gives 403 in state s0" in text
    assert "the model does not allow delete in state s1" in text


def test_a_partial_machine_allows_only_its_own_steps():
    partial = Mealy("ab", [[1, None], [None, 1]], [[0, 0], [0, 0]])
    assert refused(partial, [list("abb"), list("aba")]) == [("2", 3)]


def test_events_alone_must_be_words_of_a_dfa_or_a_pfa():
    words = [list(word) for word in ("ab", "abab", "abba", "aba", "c")]
    dfa = querist.regex_dfa("(ab)+")
    pfa = querist.random_pfa(1, "ab", seed=1).given(dfa)
    assert refused(dfa, words) == refused(pfa, words) == [("3", 3), ("4", 4), ("5", 1)]


def test_a_log_that_could_not_fail_is_an_error():
    with pytest.raises(QueristError, match="no outputs to compare"):
        querist.check(SESSION, traces=[["login", "read"]])


def test_a_model_that_chooses_allows_each_of_its_outputs():
    edges = [
        ("up", "send", "ack", "up"),
        ("up", "send", "lost", "down"),
        ("down", "send", "-", "up"),
    ]
    link, unknown = querist.NondeterministicMealy.from_edges(edges, "up"), querist.UNKNOWN
    outputs = [["ack", "lost", "-"], ["lost", "ack"], [unknown, "-", "ack"], [unknown, "-", "-"]]
    assert refused(link, [[("send", o) for o in each] for each in outputs]) == [("2", 2), ("4", 3)]
