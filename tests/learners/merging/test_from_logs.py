"""Models from recorded sessions: Mealy machines, k-tails and IOAlergia."""

import random
from collections import Counter

import pytest
from har_files import entry, write_har

import querist
from querist import DFA, UNKNOWN, FormatError, Mealy, Moore, UsageError
from querist.automata.choosing import MDP
from querist.inference import infer, infer_in_detail
from querist.learners.merging import KTails
from querist.traces import read_traces

TURNSTILE = Mealy.from_edges(
    [(0, "coin", "ok", 1), (0, "push", "no", 0), (1, "coin", "full", 1), (1, "push", "tea", 0)], 0
)
LOSSY = MDP.from_edges(
    [
        ("idle", "send", "sent", "waiting", 0.9),
        ("idle", "send", "lost", "idle", 0.1),
        ("idle", "ack", "no", "idle", 1),
        ("waiting", "send", "sent", "waiting", 0.5),
        ("waiting", "send", "lost", "idle", 0.5),
        ("waiting", "ack", "ok", "idle", 1),
    ],
    "idle",
)


def words(alphabet, count, longest, seed=0):
    rng = random.Random(seed)
    return [tuple(rng.choices(alphabet, k=rng.randint(1, longest))) for _ in range(count)]


def sessions(machine, count, longest=12):
    return [list(zip(w, machine.run(w))) for w in words(machine.alphabet, count, longest)]


def same(model, target):
    return type(model) is type(target) and len(model) == len(target) and model.equivalent(target)


@pytest.mark.parametrize("learner", ["auto", "rpni", "edsm", "tolerant"])
def test_steps_give_a_mealy_machine(learner):
    assert same(infer(sessions(TURNSTILE, 30), learner), TURNSTILE)


def test_outputs_that_were_not_recorded_are_no_outputs():
    rng = random.Random(0)
    gaps = [[(a, rng.choice([b, UNKNOWN])) for a, b in s] for s in sessions(TURNSTILE, 200)]
    assert same(infer(gaps), TURNSTILE)


def test_two_steps_are_told_from_a_word_and_its_outputs():
    assert infer([[("coin", "ok"), ("push", "tea")]]).run(["coin", "push"]) == ("ok", "tea")
    assert infer([(["coin", "push"], ["ok", "tea"])]).run(["coin", "push"]) == ("ok", "tea")
    unclear = [(("coin", "ok"), ("push", "tea"))]
    with pytest.raises(UsageError, match=r"two steps .* or a word and its outputs"):
        infer(unclear)
    assert infer(read_traces(unclear)).alphabet == ("coin", "push")
    assert infer(dict(unclear)).alphabet == ("ok", "coin")


@pytest.mark.parametrize("seed", range(5))
def test_last_outputs_give_the_kind_of_machine_that_made_them(seed):
    mealy = querist.random_mealy(4, "ab", "xyz", seed=seed)
    moore = querist.random_moore(4, "ab", "xyz", seed=seed)
    sample = words("ab", 600, 8, seed)
    assert same(infer([(word, mealy.answer(word)) for word in sample]), mealy)
    assert same(infer([(word, moore.answer(word)) for word in [(), *sample]]), moore)
    model = infer([(word, moore.answer(word)) for word in sample])
    assert all(model.answer(word) == moore.answer(word) for word in words("ab", 100, 20, 99))
    assert type(infer([(word, mealy.answer(word)) for word in sample], "edsm")) is Moore


def test_files_of_last_outputs_and_of_whole_sessions(tmp_path):
    rows = [f"{' '.join(w)},{TURNSTILE.answer(w)}" for w in words(TURNSTILE.alphabet, 60, 4)]
    (tmp_path / "last.csv").write_text("\n".join(["input,output", *rows]))
    assert same(infer(tmp_path / "last.csv"), TURNSTILE)
    lines = [str([list(step) for step in s]).replace("'", '"') for s in sessions(TURNSTILE, 30)]
    (tmp_path / "all.jsonl").write_text("\n".join(lines))
    assert same(infer(tmp_path / "all.jsonl"), TURNSTILE)


def test_numbered_test_cases_stay_words(tmp_path):
    (tmp_path / "a.csv").write_text("case,input,label\n1,aa,yes\n2,a,no\n")
    assert type(infer(tmp_path / "a.csv")) is DFA


def test_sessions_that_disagree_are_named():
    log = [
        [("a", 0), ("b", UNKNOWN)],
        [("a", 0), ("b", 1), ("c", 1)],
        [("a", UNKNOWN), ("b", True)],
    ]
    with pytest.raises(FormatError, match="a b gives True in session 3 but 1 in session 2"):
        infer(log)


def test_a_long_log_is_honoured_to_its_last_step():
    target = querist.random_mealy(12, "abc", "xy", seed=1)
    log = [*sessions(target, 1000, 30), [("a", target.run("a")[0]), ("rare", "z")]]
    model = infer(log)
    assert len(model) == 12
    assert all(model.run([a for a, _ in steps]) == tuple(b for _, b in steps) for steps in log)


def test_the_picture_counts_steps_and_ends():
    picture = infer_in_detail([[("a", "x"), ("a", "x"), ("b", "y")], [("a", "x")]]).diagram()
    assert [edge.lines for edge in picture.edges] == [(("a", "x ×3"), ("b", "y ×1"))]
    picture = infer_in_detail(Counter(a=300, b=100)).diagram()
    assert picture.edges[0].lines == (("a", "75% ×300"), ("b", "25% ×100"))
    assert picture.nodes[1].lines == ("s1", "end ×400")


@pytest.mark.parametrize("seed", range(10))
def test_ktails_accepts_its_sample_and_with_long_tails_nothing_else(seed):
    sample = set(words("ab", 12, 5, seed))
    for k in range(4):
        assert all(map(infer(sample, KTails(k)).accepts, sample))
    model = infer(sample, KTails(6))
    assert set(filter(model.accepts, words("ab", 3000, 7))) == sample
    residuals = {
        frozenset(w[n:] for w in sample if w[:n] == word[:n])
        for word in sample
        for n in range(len(word) + 1)
    }
    assert len(model) == len(residuals)


def test_ktails_finds_a_loop():
    model = infer([["open", *["read"] * n, "close"] for n in range(5)], "ktails")
    assert model.accepts(["open", *["read"] * 20, "close"])
    assert not model.accepts(["open", "read"])
    assert not model.accepts(["read", "close"])


def test_ktails_keeps_outputs():
    log = sessions(querist.random_mealy(5, "ab", "xy", seed=0), 30)
    model = infer(log, KTails(1))
    assert all(model.run([a for a, _ in steps]) == tuple(b for _, b in steps) for steps in log)


def test_ioalergia_finds_the_structure_and_the_chances():
    system, log = LOSSY.simulate(0), []
    for word in words(LOSSY.alphabet, 2000, 10):
        system.reset()
        log.append([(symbol, system.step(symbol)) for symbol in word])
    found = infer_in_detail(log, "ioalergia")
    model = found.model
    assert len(model) == 2
    assert model.without_chances().equivalent(LOSSY.without_chances())
    assert model.chance(0, "send", "lost") == pytest.approx(0.1, abs=0.02)
    assert model.chance(1, "send", "lost") == pytest.approx(0.5, abs=0.03)
    assert sum(model.samples(s, a) for s in (0, 1) for a in model.alphabet) == sum(map(len, log))
    assert ("ack", f"ok ×{model.samples(1, 'ack'):,}") in found.diagram().edge_for(1, "ack").lines


def test_one_clash_under_thousands_of_matches_keeps_states_apart():
    labels = {format(n, "b")[1:]: True for n in range(1, 2**13)} | {"1" * 12: False}
    model = infer(labels, "edsm")
    assert all(model.accepts(word) == label for word, label in labels.items())


def test_har_is_read_through_a_description(tmp_path):
    (tmp_path / "site.toml").write_text(
        'connector = "http"\nurl = "http://localhost:8000"\n'
        '[inputs]\nlogin = "POST /login"\nme = "GET /me"\n'
    )
    requests = [("GET /me", 401), ("GET /logo.png", 200), ("POST /login", 204), ("GET /me", 200)]
    path = write_har(tmp_path, [entry(*request) for request in requests])
    [trace] = read_traces(path, system=tmp_path / "site.toml")
    assert trace.steps == [("me", "401"), ("login", "204"), ("me", "200")]
    with pytest.raises(UsageError, match="description"):
        read_traces(path)
