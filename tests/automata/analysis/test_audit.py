from pathlib import Path

import pytest

import querist
from querist import Mealy, Moore, random_mealy
from querist.automata.analysis import findings

CORPUS = Path(__file__).parents[4] / "shared/corpus"


def outputs_without(machine, left_out):
    smaller = machine.with_alphabet([s for s in machine.alphabet if s != left_out])
    return {smaller.output(s, symbol) for s in smaller.reachable() for symbol in smaller.alphabet}


@pytest.mark.parametrize("seed", range(20))
def test_ways_are_shortest_and_unavoidable_inputs_are_just_those(seed):
    machine = random_mealy(8, "abc", range(12), seed=seed)
    access, ways = machine.access_words(), findings(machine).outputs
    assert {way.output for way in ways} == outputs_without(machine, None)
    for way in ways:
        depths = [
            len(word) + 1
            for state, word in access.items()
            if any(machine.output(state, symbol) == way.output for symbol in "abc")
        ]
        assert (machine.answer(way.trace.word), len(way.trace.word)) == (way.output, min(depths))
        needed = {s for s in "abc" if way.output not in outputs_without(machine, s)}
        assert set(way.unavoidable) == needed


def test_states_with_no_way_back():
    machine = Moore("ab", [[0, 1], [2, 1], [1, 3], [3, 3]], "wxyz")
    found = [(r.states, r.trace.word, r.dead_end) for r in findings(machine).no_way_back]
    assert found == [(("s3",), tuple("bab"), True), (("s1", "s2"), ("b",), False)]
    assert findings(machine).outputs[-1].unavoidable == ()


def test_a_step_that_differs_from_the_same_input_elsewhere():
    rows = [[(state + 1) % 6, state] for state in range(6)]
    machine = Mealy("nq", rows, [[state, "secret" if state == 4 else "no"] for state in range(6)])
    [step] = findings(machine).unusual
    assert str(step) == "q gives secret and stays in s4, but gives no and stays in 5 states"
    assert step.traces[0].word == tuple("nnnnq")


@pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus is absent")
@pytest.mark.parametrize(
    ("old", "new", "irregular"),
    [
        (
            "protocols/tls-OpenSSL_1.0.1g_server_regular",
            "versions/tls-OpenSSL_1.0.1j_server_regular",
            ("ClientHelloRSA", "ChangeCipherSpec", "ClientKeyExchange", "Finished"),
        ),
        (
            "protocols/tls-GnuTLS_3.3.8_server_full",
            "protocols/tls-GnuTLS_3.3.12_server_full",
            ("ClientHelloDHE", "HeartbeatRequest"),
        ),
    ],
)
def test_irregular_handshakes_are_among_the_first_findings(old, new, irregular):
    def first(name):
        steps = findings(querist.load(CORPUS / f"{name}.dot")).unusual[:3]
        return [step.traces[0].word for step in steps]

    assert irregular in first(old)
    assert irregular not in first(new)


def test_a_long_run_of_one_input_is_counted():
    rows = [[count + 1, 0] for count in range(20)] + [[20, 20]]
    machine = Mealy(["bad", "good"], rows, [["no", "yes"]] * 20 + [["no", "no"]])
    assert "No way out of s20, after bad ×20\n" in findings(machine).text()
