"""`querist.bench` and its command, against counts and statistics that are made without it."""

import csv
import math
import os

import pytest
from cli import querist_command

import querist
from querist.benchmarking import Benchmark, Run

TARGET = querist.random_mealy(6, "abc", "xy", seed=3)


def test_costs_are_those_that_each_tool_counts_itself():
    aalpy = pytest.importorskip("aalpy")
    runs = querist.bench(TARGET, ["ttt", "aalpy-lstar"], ["auto", "exact"], seeds=1).runs
    found = {(run.measure, run.learner, run.tester): run for run in runs}
    assert len(found) == 8
    assert all(run.exact and run.ending == "finished" for run in runs)

    alone = querist.learn(TARGET, learner="ttt", reset_cost=1).cost
    ours = found["stop", "ttt", "auto"]
    assert (ours.resets, ours.inputs) == (alone.resets, alone.symbols)
    assert found["first", "ttt", "auto"].cost < ours.cost

    class Teacher(aalpy.Oracle):
        def find_cex(self, hypothesis):
            return TARGET.shortest_difference(querist.from_aalpy(hypothesis))

    sul = aalpy.AutomatonSUL(querist.to_aalpy(TARGET))
    aalpy.run_Lstar(list("abc"), sul, Teacher(list("abc"), sul), "mealy", print_level=0)
    theirs = found["stop", "aalpy-lstar", "exact"]
    assert (theirs.resets, theirs.inputs) == (sul.num_queries, sul.num_steps)


def test_every_tester_serves_both_tools_and_a_weak_one_is_found_out():
    pytest.importorskip("aalpy")

    def singles(hypothesis, rng):
        yield from ([symbol] for symbol in hypothesis.alphabet)

    lock = querist.Mealy("ab", [[1, 0], [2, 0], [2, 0]], [[0, 0], [0, 0], [1, 0]])
    testers = ["random-wp(tests=50)", "random-words", "random-walk", "w", "wp", singles]
    results = querist.bench(lock, ["kv", "aalpy-kv"], testers, seeds=1, time_limit=10)
    for run in results.runs:
        assert (run.exact, run.failure) == (run.tester != "singles", None), run
        assert run.cut_short == (run.tester == "singles" and run.measure == "first")
    assert "testing gave up: 1" in " ".join(results.table().split())


def test_a_learner_that_fails_or_is_stopped_spoils_only_its_own_run():
    def crashes(queries):
        yield os._exit(1)

    def raises(queries):
        print("noise on standard output")
        yield 1 / 0

    def spins(queries):
        while True:
            pass
        yield

    def spends(queries):
        for length in range(1, 1000):
            queries.ask("a" * length + "b")
        yield

    learners = [crashes, raises, spins, spends, "kv"]
    limits = {"max_cost": 5000, "time_limit": 1}
    runs = querist.bench(TARGET, learners, seeds=1, measures="first", **limits).runs
    assert [run.ending for run in runs] == ["failure"] * 2 + ["time_limit", "max_cost", "finished"]
    assert [run.exact for run in runs] == [False] * 4 + [True]
    assert "ZeroDivisionError" in runs[1].failure
    assert 5000 <= runs[3].cost < 5200


def test_an_interrupted_benchmark_goes_on_and_a_changed_model_is_run_again(tmp_path):
    seen = []

    def interrupt(run, total):
        seen.append(run)
        if len(seen) == 3:
            raise KeyboardInterrupt

    options = {"seeds": 2, "measures": "first", "journal": tmp_path / "journal"}
    learners = ["auto", "lsharp"]
    with pytest.raises(KeyboardInterrupt):
        querist.bench({"m": TARGET}, learners, on_run=interrupt, workers=2, **options)
    runs = querist.bench({"m": TARGET}, learners, **options).runs
    assert len(runs) == 4
    assert set(seen) < set(runs)  # Down to their seconds.
    assert querist.bench({"m": TARGET}, learners, reuse=True, **options).runs == runs
    other = {"m": querist.random_mealy(4, "abc", "xy")}
    assert {r.states for r in querist.bench(other, learners, reuse=True, **options).runs} == {4}


def test_dask_gives_the_same_counts():
    distributed = pytest.importorskip("distributed")

    def counts(**options):
        results = querist.bench("dfa:states=5", "kv", seeds=1, measures="first", **options)
        return [run._replace(seconds=0) for run in results.runs]

    cluster = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with distributed.Client(set_as_default=False, **cluster) as client:
        assert counts(executor=client) == counts()


def test_means_and_intervals_agree_with_scipy_and_names_stay_text(tmp_path):
    from scipy import stats

    costs = {"=base": [100, 200, 400], r"$\new$": [60, 90, 250]}
    runs = [
        Run("stop", name, "auto", model, seed, 5, seed > 0, cost * scale)
        for model, scale in (("@small", 1), ("large", 100))
        for name in costs
        for seed, cost in enumerate(costs[name])
    ]
    results = Benchmark(tuple(runs))
    base, new = results.summary()
    assert (base.geometric_mean, base.arithmetic_mean) == pytest.approx((2000, 700 * 101 / 6))
    assert base.geometric_high < 3 * base.geometric_mean  # The models differ a hundredfold.
    share = stats.binomtest(4, 6).proportion_ci(method="wilson")
    assert (new.exact_share_low, new.exact_share_high) == pytest.approx(share)
    row = results.summary(by_model=True)[1]
    logs = [list(map(math.log, each)) for each in costs.values()]
    paired = stats.ttest_rel(logs[1], logs[0]).confidence_interval()
    assert (row.ratio_low, row.ratio_high) == pytest.approx(tuple(map(math.exp, paired)))

    for text in (results.to_csv(), results.runs_to_csv()):
        cells = {cell for line in csv.reader(text.splitlines()) for cell in line}
        assert {"'=base", "'@small"} <= cells
    results.save(tmp_path / "plot.svg")
    assert r"$\new$" in (tmp_path / "plot.svg").read_text()


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    os.mkdir("models")
    querist.save(TARGET, "models/door.dot")
    (tmp_path / "models" / "README.md").write_text("Not a model.")
    (tmp_path / "own_learner.py").write_text("from querist.learners.table import LStar as Mine\n")
    arguments = "models moore:states=4 -l lstar -l own_learner.py:Mine -t exact --seeds 2"
    arguments += " dfa:states=10 --max-transitions 18"
    done = querist_command("bench", *arguments.split(), "-o", "all.csv", "--runs", "runs.csv")
    assert done.status == 0, done.err
    assert "1.00 (1.00-1.00)" in done.out
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    assert {row["model"] for row in rows} == {"", "door", "moore:states=4"}
    assert len((tmp_path / "runs.csv").read_text().splitlines()) == 1 + 16


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "not a file, a folder or a family"),
        (".", "has no file"),
        ("dfa:states=5,outputs=3", "write dfa:states=N,inputs=N"),
        ("mealy:states=5,outputs=1", "two outputs"),
        ("mealy:states=999999999", "more than 1,000,000"),
        ("dfa:states=5 --max-transitions 9", "no model has"),
        ("dfa:states=5 -l tt", "no learner 'tt'"),
        ("dfa:states=5 -l vilar", "step by step"),
        ("dfa:states=5 -l kv -l kv", "twice"),
        ("dfa:states=5 -t wp(extra=1)", "extra"),
        ("dfa:states=5 -t wp(extra_states=open)", "cannot read"),
        ("dfa:states=5 -t os:getcwd", "neither a tester"),
        ("dfa:states=5 -l aalpy-kv -t hybrid-ads", "AALpy"),
        ("dfa:states=5 --seeds 1000000", "100,000"),
        ("dfa:states=5 --effort inf", "no run stops"),
        ("dfa:states=5 --max-cost nan", "max_cost"),
        ("dfa:states=5 -o out.txt", ".csv"),
        ("dfa:states=5 -o a.csv --runs a.csv", "twice"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = querist_command("bench", *arguments.split())
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert message in done.err
    assert not os.listdir()
