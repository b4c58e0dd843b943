import bisect
import itertools
import math
import re
import runpy
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from cli import querist_command
from recording import RecordingFunction, RecordingSystem

import querist
from querist import StopReason, UsageError
from querist.covering import (
    Empirical,
    Sampler,
    cover,
    cover_outputs,
    plot_coverage,
    shortest_witnesses,
)
from querist.queries.conflicts.constants import SPOT_CHECKS

LINE = {"x": (0.0, 1.0)}
ENDS = [0.2, 0.61234, 0.61235, 0.9]


class Steps:
    """Five intervals. It records its calls, and raises `error` from call number `at` on."""

    def __init__(self, error=None, at=None):
        self.calls, self.error, self.at = [], error, at

    def __call__(self, x):
        self.calls.append(x)
        if self.error is not None and len(self.calls) >= self.at:
            raise self.error
        return bisect.bisect(ENDS, x)


def test_calls_are_counted_distinct_and_fixed_by_the_seed():
    one, two, other = Steps(), Steps(), Steps()
    result = cover(one, LINE, 5, method="intervals")
    cover(two, LINE, 5, method="intervals")
    cover(other, LINE, 5, method="intervals", seed=1)
    assert one.calls == two.calls != other.calls
    assert result.cost.resets == len(set(one.calls)) == len(one.calls)
    assert max(result.found_after.values()) == len(one.calls)


@pytest.mark.parametrize(
    ("error", "options", "reason"),
    [
        (None, {"max_queries": 5}, StopReason.MAX_QUERIES),
        (KeyboardInterrupt(), {}, StopReason.INTERRUPTED),
        (ZeroDivisionError("oops"), {}, StopReason.FAULT),
        (SystemExit(1), {}, StopReason.FAULT),
    ],
)
def test_an_early_end_keeps_the_witnesses(error, options, reason):
    function = Steps(error, at=6)
    result = cover(function, LINE, range(5), **options)
    assert (result.stop_reason, result.complete) == (reason, False)
    assert set(result.witnesses) == {bisect.bisect(ENDS, x) for x in function.calls[:5]}
    assert set(result.missing) == set(range(5)) - set(result.witnesses)
    assert (f"x={function.calls[-1]}" in result.message) == (reason is StopReason.FAULT)


def test_a_pole_is_reported_and_does_not_end_the_search():
    result = cover(lambda x: bisect.bisect(ENDS, 1 / (1 / x)), LINE, 5)
    assert (result.complete, sorted(result.witnesses)) == (True, list(range(5)))
    assert result.failures == {"ZeroDivisionError": {"x": 0.0}}
    assert "ZeroDivisionError at x=0.0" in repr(result)
    assert cover(lambda x: math.sqrt(x) > 2, {"x": (-1.0, 1.0)}, effort=0.1).error is None
    assert not cover(lambda n: 6 // n, {"n": (0, 3)}).complete
    caught = cover(lambda n: 6 // n, {"n": (0, 3)}, catch=ArithmeticError)
    assert (caught.complete, caught.witnesses["raises ZeroDivisionError"]) == (True, {"n": 0})


def test_a_call_that_hangs_ends_the_run():
    result = cover(lambda x: x == 1 and time.sleep(60), LINE, 2, step_timeout=0.2)
    assert result.stop_reason is StopReason.FAULT
    assert "did not return" in result.message


def test_a_journal_resumes_and_notices_a_changed_function(tmp_path):
    whole, first, second, journal = Steps(), Steps(), Steps(), tmp_path / "journal"
    cover(whole, LINE, 5)
    cover(first, LINE, 5, journal=journal, max_queries=20)
    with pytest.raises(querist.QueristError, match="another system"):
        cover(Steps(), {"x": (0.0, 2.0)}, 5, journal=journal)
    changed = cover(Steps(ValueError(), at=1), LINE, 5, journal=journal, catch=ValueError)
    assert "has changed" in changed.message
    assert not changed.witnesses

    result = cover(second, LINE, 5, journal=journal)
    assert result.complete
    assert first.calls + second.calls[result.cost.by_kind["check"] :] == whole.calls


def test_arguments_and_outcomes_keep_their_types():
    ranges = {"r": (0, 1.0), "n": (0, 2**80), "b": bool, "k": range(5, 50, 5), "c": ["p", "q"]}
    result = cover(lambda r, n, b, k, c: ((n > 2**79) + (n > 2**79 + 1), b, c), ranges, 12)
    assert result.complete
    for arguments in result.witnesses.values():
        assert list(map(type, arguments.values())) == [float, int, bool, int, str]
        assert arguments["k"] in ranges["k"]

    values = [1, True, "1", None, 1.0, np.int64(1), float("nan"), float("nan")]
    result = cover(lambda i: values[i], {"i": (0, 7)})
    assert len(result.witnesses) == 6
    assert result.witnesses[True] == {"i": 1}


def test_only_trying_everything_proves_an_outcome_missing():
    result = cover(lambda a, b: a * b % 3, {"a": (0, 9), "b": (0, 9)}, [0, 1, 7])
    assert (result.missing, result.cost.resets, result.unseen) == ((7,), 100, 0)
    result = cover(lambda x: x == 0.123456789, LINE, 2, effort=0.01)
    assert (result.complete, result.stop_reason) == (False, StopReason.INCONCLUSIVE)
    assert result.unseen == pytest.approx(0.01, rel=0.01)


def test_a_function_with_endless_outcomes_ends(monkeypatch):
    monkeypatch.setattr("querist.learners.identification.driver.MAX_OUTCOMES", 50)
    assert cover(lambda x: x, LINE).stop_reason is StopReason.GROWING


def test_a_given_distribution_is_never_left():
    rows, function = [{"x": i / 1000} for i in range(1000)], Steps()
    result = cover(function, LINE, 5, distribution=Empirical(rows))
    assert sorted(function.calls) == [row["x"] for row in rows]
    assert sorted(result.witnesses) == [0, 1, 3, 4]

    result = cover(Steps(), LINE, distribution=Sampler(lambda rng: rng.choice([0.1, 1.0]), 100))
    assert sorted(result.witnesses) == [0, 4]
    assert not result.complete


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ranges": {"y": (0, 1)}}, "cannot be called with y"),
        ({"ranges": {}}, "ranges map"),
        ({"outcomes": 0}, "at least one"),
        ({"outcomes": "abc"}, "a list of those wanted"),
        ({"method": "best"}, "method is one of"),
        ({"method": "convex"}, "two real parameters"),
        ({"method": "monomials"}, "Boolean"),
        ({"epsilon": 0}, "epsilon"),
        ({"catch": "ValueError"}, "class of exception"),
        ({"distribution": Empirical([3.0])}, "not within the ranges"),
    ],
)
def test_bad_input_is_refused_before_any_call(options, message):
    function = Steps()
    with pytest.raises(UsageError, match=message):
        cover(function, **{"ranges": LINE} | options)
    assert not function.calls


def test_the_lower_bounds_grow_like_one_over_epsilon():
    examples = Path(__file__).parents[3] / "examples" / "output_identification"
    example = runpy.run_path(str(examples / "lower_bounds.py"))
    for name, inverse in itertools.product(("short_segment", "separator_on_circle"), (8, 64)):
        assert inverse / 2 < example["mean_calls"](example[name], 1 / inverse) < inverse * 1.5


@pytest.mark.parametrize("seed", range(5))
def test_shortest_witnesses_by_brute_force(seed):
    machine = querist.random_mealy(8, "ab", range(12), seed=seed)
    lengths = {}
    for length in range(1, 9):
        for word in itertools.product("ab", repeat=length):
            lengths.setdefault(machine.run(word)[-1], length)
    witnesses = shortest_witnesses(machine)
    assert {output: len(word) for output, word in witnesses.items()} == lengths
    assert all(machine.run(word)[-1] == output for output, word in witnesses.items())


@pytest.mark.parametrize("seed", range(5))
def test_learning_stops_at_the_last_wanted_output(seed):
    machine = querist.random_mealy(20, "abc", range(30), seed=seed)
    system, outputs = RecordingSystem(machine), list(shortest_witnesses(machine))
    result = cover_outputs(system, "abc", outputs)
    assert result.complete
    assert all(machine.run(word)[-1] == output for output, word in result.witnesses.items())
    *earlier, last = system.words
    assert len({o for word in (*earlier, last[:-1]) for o in machine.run(word)}) == len(outputs) - 1
    assert result.cost.symbols == sum(map(len, system.words))


def test_a_function_of_words_stops_at_its_first_accepted_word():
    function = RecordingFunction(SimpleNamespace(answer=lambda word: word.endswith("aab")))
    result = cover_outputs(function, "ab", [True])
    assert [word for word in function.words if word[-3:] == tuple("aab")] == function.words[-1:]
    assert result.witnesses[True] == function.words[-1]


def test_outputs_that_a_journal_holds_are_not_sought_again(tmp_path):
    machine, journal = querist.random_mealy(40, "abc", range(30), seed=0), tmp_path / "journal"
    first = cover_outputs(machine, outcomes=20, journal=journal)
    again = cover_outputs(machine, outcomes=list(first.witnesses)[:2], journal=journal)
    assert again.complete
    assert again.cost.resets <= SPOT_CHECKS + 1


def test_an_output_that_never_comes_costs_a_whole_run():
    machine = querist.random_mealy(6, "ab", "xy", seed=0)
    result = cover_outputs(machine, outcomes=["z"])
    assert (result.complete, result.missing) == (False, ("z",))
    assert result.cost == querist.learn(machine).cost


def test_a_plot_shows_outcomes_as_text(tmp_path):
    result = cover(lambda x, b: ["$\\bad$", "_<b>"][b], {"x": (0.0, 1.0), "b": bool}, 2)
    plot_coverage(result, tmp_path / "run.svg")
    assert "_&lt;b&gt;" in (tmp_path / "run.svg").read_text()
    with pytest.raises(UsageError, match="two parameters"):
        plot_coverage(cover(Steps(), LINE, 2), tmp_path / "line.png")


def test_the_command_line_on_a_function():
    status, out, _ = querist_command("cover", "calendar:isleap", "-r", "year=1897..1903", "-m", 2)
    assert (status, "every input was tried" in out) == (3, True)
    status, out, _ = querist_command("cover", "calendar:isleap", "-r", "year=1..7", "-w", "True")
    assert status == 0
    assert "True   year=4" in out


def test_the_command_line_on_a_program(tmp_path):
    script = tmp_path / "grade; echo.py"
    script.write_text(
        "import os, sys\nn, flag = map(int, sys.argv[1:])\n"
        "if n == 0 and flag: os.kill(os.getpid(), 9)\n"
        "print('big' if n > 1 else 'small')\nsys.exit(n == 2 and flag and 3)\n"
    )
    program = [sys.executable, "-S", script, "{{n}}", "{{flag}}"]
    status, out, _ = querist_command("cover", "-r", "n=0..2", "-r", "flag=bool", "--", *program)
    assert status == 0
    assert "4 outcomes" in out
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert any(line.startswith("big (exit 3) n=2, flag=True") for line in lines)
    assert any(line.startswith("killed by signal 9") for line in lines)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["calendar:isleap", "-r", "year=1-5"], "cannot read the range"),
        (["calendar:isleap", "-r", "year=1..5", "-r", "year=bool"], "two ranges"),
        (["calendar:isleap", "-r", "year=1..5", "--plot", "run.png"], "two parameters"),
        (["-r", "n=1..5", "--", sys.executable, "{n}"], "do not use {{n}}"),
    ],
)
def test_the_command_line_refuses_bad_input(arguments, message):
    status, _, err = querist_command("cover", *arguments)
    assert (status, message in err) == (2, True)


def test_positional_only_parameters_are_passed_in_their_places():
    result = cover(math.copysign, {"y": (-1.0, 1.0), "x": {2.0}}, [2.0, -2.0])
    assert result.witnesses[-2.0]["y"] < 0
    assert querist_command("cover", "math:isfinite", "-r", "x=0.0..1.0", "-w", "True").status == 0
    with pytest.raises(UsageError, match="cannot be called with y"):
        cover(math.copysign, {"y": (-1.0, 1.0)})


def test_a_set_of_numbers_is_a_choice_and_a_list_is_an_outcome():
    result = cover(lambda baud: [baud], {"baud": {9600, 1200}})
    assert result.complete
    assert list(result.witnesses) == [(1200,), (9600,)]


def test_integer_ends_are_named_when_outcomes_are_missing():
    assert "integers only" in cover(lambda x: 0 < x < 1, {"x": (0, 1)}, 2).message


def test_a_coroutine_is_no_outcome():
    async def simulate(x):
        return x > 0

    with pytest.raises(UsageError, match="async"):
        cover(simulate, {"x": (0.0, 1.0)})


def test_the_command_line_runs_random_draws_side_by_side(tmp_path):
    (tmp_path / "meeting.py").write_text(
        "import threading\n"
        "three, met = threading.Barrier(3), threading.Event()\n"
        "def meet(x):\n"
        "    if not met.is_set():\n"
        "        three.wait(30)\n"
        "        met.set()\n"
        "    return x > 0.9\n"
    )
    options = ["-r", "x=0.0..1.0", "-m", 2, "--method", "random", "--workers"]
    status, out, _ = querist_command("cover", f"{tmp_path}/meeting.py:meet", *options, 3)
    assert (status, "Raised" in out) == (0, False)
    assert querist_command("cover", f"{tmp_path}/meeting.py:meet", *options, 0)[0] == 2


@pytest.mark.parametrize("wanted", [[], ["--want", "nothing"]])
def test_workers_each_run_their_own_copy_of_a_program(wanted):
    program = ["sh", "-c", "sleep 0.02; echo $0; exit $(($0 + 1))", "{{n}}"]
    arguments = ["-r", "n=0..11", "--method", "random", "--workers", 3, *wanted, "--", *program]
    status, out, _ = querist_command("cover", *arguments)
    assert status == (3 if wanted else 0)
    assert all(re.search(rf"\b{n} \(exit {n + 1}\) +n={n}\b", out) for n in range(12))
