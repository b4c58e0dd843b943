"""Resuming repeats no finished query, and a stale journal never gives a stale model."""

import enum
import multiprocessing
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from recording import RecordingFunction, RecordingSystem
from unruly import Noise, NoisySystem

import querist
from querist import UNKNOWN, Mealy
from querist.queries.conflicts.constants import SPOT_CHECKS
from querist.queries.errors import JournalError, StaleJournalError
from querist.queries.journal import Journal

TARGET = querist.random_mealy(12, "abc", "xy", seed=1)
LANGUAGE = querist.random_dfa(9, "abc", seed=1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "journal"


class Doomed(RecordingSystem):
    """Logs each query once the next begins, and kills its process at query `at`."""

    def __init__(self, log=None, at=None):
        super().__init__(TARGET)
        self.log, self.at = log, at

    def spawn(self, index):
        return Doomed(self.log, self.at and self.at // 3)

    def reset(self):
        if self.words:
            with open(self.log, "a") as file:
                file.write("".join(self.words[-1]) + "\n")
        if len(self.words) == self.at:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().reset()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("workers", [1, 3])
def test_killed_at_query_500_and_run_again(path, tmp_path, workers):
    before, after = tmp_path / "before", tmp_path / "after"
    options = {"journal": path, "workers": workers, "learner": "rivest-schapire"}
    child = multiprocessing.get_context("fork").Process(
        target=querist.learn, args=(Doomed(before, 500), "abc"), kwargs=options
    )
    child.start()
    child.join()
    assert child.exitcode == -signal.SIGKILL
    result = querist.learn(Doomed(after), "abc", **options)
    assert result.converged
    assert result.model.equivalent(TARGET)
    finished = before.read_text().split()
    assert len(finished) >= 500 // workers
    answered = {word[:end] for word in finished for end in range(len(word) + 1)}
    assert not answered.intersection(after.read_text().split())


def test_a_function_repeats_only_its_spot_checks(path):
    first, second = RecordingFunction(LANGUAGE), RecordingFunction(LANGUAGE)
    querist.learn(first, "abc", journal=path, max_queries=100)
    result = querist.learn(second, "abc", journal=path)
    assert result.model.equivalent(LANGUAGE)
    repeated = set(first.words) & set(second.words)
    assert len(repeated) == result.cost.by_kind["spot-check"] == SPOT_CHECKS


@pytest.mark.parametrize("target", [TARGET, querist.random_moore(5, "abc", [None, 0], seed=1)])
def test_a_finished_run_is_reused_only_when_asked(path, target):
    teacher = querist.ExactEquivalence(target)

    def run(**options):
        place = "transitions" if target.labels_edges else "states"
        options |= {"journal": path, "outputs_on": place, "equivalence": teacher}
        return querist.learn(RecordingSystem(target), "abc", "lstar", **options)

    first, second, third = run(), run(), run(reuse_answers=True)
    assert first.cost == second.cost
    assert third.cost.resets == third.cost.by_kind["spot-check"] == SPOT_CHECKS
    assert third.model.equivalent(target)


def test_an_input_may_be_added_but_not_removed(path):
    querist.learn(RecordingSystem(TARGET), "ab", journal=path, max_queries=20)
    with pytest.raises(JournalError, match="or more inputs: 'b' is not in the alphabet"):
        querist.learn(RecordingSystem(TARGET), "ac", journal=path)
    assert querist.learn(RecordingSystem(TARGET), "cba", journal=path).model.equivalent(TARGET)


def test_a_journal_of_another_system_is_refused(path):
    querist.learn(TARGET, journal=path, max_queries=20)
    named = RecordingSystem(TARGET)
    named.fingerprint = "version 2"
    for other in (named, querist.random_mealy(12, "abc", "xy", seed=2), str.isalpha):
        with pytest.raises(JournalError, match="made for another system"):
            querist.learn(other, "abc", journal=path)


def test_any_one_changed_output_is_noticed_every_time(path, tmp_path):
    target = querist.random_mealy(5, "ab", "xy", seed=1)
    querist.learn(RecordingSystem(target), "ab", journal=path, effort=0.1)
    edges = [(q, a, target.output(q, a), target.successor(q, a)) for q in range(5) for a in "ab"]
    for index, (state, symbol, _, successor) in enumerate(edges):
        changed = [*edges[:index], (state, symbol, "z", successor), *edges[index + 1 :]]
        system = RecordingSystem(Mealy.from_edges(changed, target.initial))
        copy = shutil.copy(path, tmp_path / f"copy {index}")
        for _ in range(2):
            with pytest.raises(StaleJournalError, match="now gives z"):
                querist.learn(system, "ab", journal=copy, reuse_answers=True, effort=0.1)


def test_a_change_to_one_rare_word_of_a_function_is_noticed(path):
    accepted = {"abab", "bb"}

    def function(word):
        return word in accepted

    querist.learn(function, "ab", journal=path, examples=accepted)
    accepted.remove("abab")
    with pytest.raises(StaleJournalError, match="a b a b gave True and now gives False"):
        querist.learn(function, "ab", journal=path, reuse_answers=True)


@pytest.mark.parametrize("budget", [0, 2])
@pytest.mark.parametrize("system", [RecordingSystem(TARGET), RecordingFunction(LANGUAGE)])
def test_a_small_budget_still_gives_the_model_that_the_journal_gave(path, system, budget):
    before = querist.learn(system, "abc", journal=path, max_queries=40)
    after = querist.learn(system, "abc", journal=path, max_queries=budget)
    assert len(after.model) >= len(before.model) > 1
    assert not after.converged
    assert after.whole_cost.total == before.cost.total + after.cost.total
    assert f"the last leg took {after.cost}" in repr(after) or not budget


def test_a_stale_run_leaves_the_journal_to_its_own_system(path):
    other = querist.random_mealy(12, "abc", "xy", seed=2)
    first = querist.learn(RecordingSystem(TARGET), "abc", journal=path, max_queries=40)
    with pytest.raises(StaleJournalError, match="has changed since the journal"):
        querist.learn(RecordingSystem(other), "abc", journal=path)
    result = querist.learn(RecordingSystem(TARGET), "abc", journal=path, effort=0.2)
    assert result.model.equivalent(TARGET)
    assert result.evidence.instability is None
    assert result.whole_cost.total == first.cost.total + result.cost.total


@pytest.mark.parametrize(
    ("box", "make"),
    [(RecordingSystem, querist.random_mealy), (RecordingFunction, querist.random_moore)],
)
def test_resuming_the_result_of_another_version_says_so(box, make):
    first = querist.learn(box(make(6, "ab", "xy", seed=1)), "ab", effort=0.1)
    with pytest.raises(StaleJournalError, match="has changed since the resumed result"):
        querist.learn(box(make(6, "ab", "xy", seed=2)), "ab", resume=first)


def test_a_change_is_shown_on_the_shortest_word_that_was_heard():
    def counter(n):
        rows = [[(s + 1) % n, s] for s in range(n)]
        outputs = [[target == 0 for target in row] for row in rows]
        return RecordingSystem(querist.Mealy("ab", rows, outputs))

    first = querist.learn(counter(3), "ab")
    with pytest.raises(StaleJournalError, match=r"learned: (. ){3,12}gave True and now gives F"):
        querist.learn(counter(4), "ab", resume=first)


def test_a_run_that_converged_after_a_diagnosis_is_no_longer_doubted(path):
    dead = querist.Mealy("abc", [[0, 0, 0]], [["503"] * 3])
    assert not querist.learn(RecordingSystem(dead), "abc", journal=path, effort=0.1).converged
    assert querist.learn(RecordingSystem(TARGET), "abc", journal=path, effort=0.1).converged
    other = RecordingSystem(querist.random_mealy(12, "abc", "xy", seed=2))
    with pytest.raises(StaleJournalError):
        querist.learn(other, "abc", journal=path, reuse_answers=True)


def test_a_noisy_run_resumes(path):
    for seed, budget in enumerate([150, 150, None]):
        system = NoisySystem(TARGET, Noise("xy", seed))
        result = querist.learn(system, "abc", journal=path, max_queries=budget)
    assert result.model.equivalent(TARGET)


def test_wrong_answers_from_before_a_diagnosis_do_not_mislead(path):
    system = NoisySystem(TARGET, Noise("xy", 0, rate=0.5))
    with pytest.raises(querist.NondeterminismError):
        querist.learn(system, "abc", journal=path)
    system.noise.rate = 0
    result = querist.learn(system, "abc", journal=path, effort=0.2)
    assert result.model.equivalent(TARGET)
    assert result.evidence.instability is None


def test_outputs_that_cannot_be_stored_are_asked_again(path, caplog):
    local = enum.Enum("Local", "A B")

    def function(word):
        return [Decimal(1), Decimal(2), local.A, "text"][len(word) % 4]

    querist.learn(function, [local.B], journal=path, max_queries=6)
    assert caplog.text.count("will ask for some answers again") == 1
    model = querist.learn(function, [local.B], journal=path).model
    assert model.run([local.B] * 4) == (Decimal(2), local.A, "text", Decimal(1))
    with pytest.raises(querist.UsageError, match="outputs must be hashable"):
        querist.learn(set, "a", journal=path.with_name("sets"))


def test_values_keep_their_types(path):
    values = [1, True, "1", None, 1.0, b"\0", (), ("a", 1), "'; DROP TABLE runs", "\0", "\udc80"]
    with Journal(path, "system") as journal:
        for value in values:
            journal.record(value, (value,))
    with Journal(path, "system") as journal:
        assert [repr(journal.lookup(value)) for value in values] == [repr((v,)) for v in values]
        assert journal.lookup("gone") is UNKNOWN


def test_other_files_are_refused_and_left_alone(path, tmp_path):
    path.write_text("some notes\n" * 100)
    database, future = tmp_path / "database", tmp_path / "future"
    Journal(future, "system").close()
    for file, statement in ((database, "CREATE TABLE t (x)"), (future, "PRAGMA user_version = 3")):
        with closing(sqlite3.connect(file)) as connection:
            connection.execute(statement)
    for file, message in ((path, "not a database"), (database, "not a querist"), (future, "n 3")):
        content = file.read_bytes()
        with pytest.raises(JournalError, match=message):
            Journal(file, "system")
        assert file.read_bytes() == content
    with pytest.raises(JournalError, match="unable to open"):
        Journal(tmp_path / "missing" / "journal", "system")


def test_two_runs_cannot_share_a_journal(path):
    with Journal(path, "system"), pytest.raises(JournalError, match="another run is using it"):
        Journal(path, "system")


class Turnstile:
    def reset(self):
        self.paid = False

    def step(self, symbol):
        was, self.paid = self.paid, symbol == "coin"
        return "thanks" if self.paid else ("open", 1) if was else None


def test_format_version_1_still_opens(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(Path(__file__).with_name("version-1.sql").read_text())
    result = querist.learn(Turnstile, ["coin", "push"], journal=path, max_queries=0)
    tree = result.observations
    assert tree.outputs.values[tree.known((0, 1))] == ("open", 1)
    assert (result.whole_cost.resets, result.whole_cost.symbols) == (3, 6)
    assert len(querist.learn(Turnstile, ["coin", "push"], journal=path).model) == 2


def test_a_journal_without_a_model_gives_one_that_fits_its_answers(path):
    target = querist.random_mealy(19, "abcdef", "wxyz", seed=1)
    first = querist.learn(RecordingSystem(target), "abcdef", "lsharp", journal=path, max_queries=60)
    with closing(sqlite3.connect(path)) as connection, connection:  # As format 1 left it.
        connection.execute("UPDATE runs SET model = NULL, cost = NULL")
    for _ in range(2):
        result = querist.learn(RecordingSystem(target), "abcdef", journal=path, max_queries=2)
        assert len(result.model) >= len(first.model) > 3
        tree = first.observations
        for node in tree.answered:
            word = tree.alphabet.decode(tree.word(node))
            assert result.model.answer(word) == target.answer(word)


@pytest.mark.parametrize("room", [0, 1024])
def test_a_full_disk_leaves_no_empty_journal(path, room):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(JournalError, match="cannot use the journal"):
            Journal(path, "system")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list(path.parent.iterdir())
