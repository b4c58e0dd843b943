"""Tasks, the rules and the built-in entrants."""

import hashlib
import itertools
from dataclasses import replace

import pytest

from querist import QueristError
from querist.zulu import ENTRANTS, ZULU_2010, BudgetSpent, Face, Refusal, Setting, enter
from querist.zulu.referee import MAX_WORD, Referee
from querist.zulu.tasks import parse_settings

TASK = Setting("small", 3, 6, 5).task(0)


def test_the_published_settings():
    sizes = {int(s.name): (s.letters, s.states, s.budget) for s in ZULU_2010}
    assert list(sizes) == list(range(1, 25))
    assert [sizes[1], sizes[12], sizes[13]] == [(3, 8, 304), (5, 123, 4616), (15, 10, 725)]
    assert [sizes[17], sizes[24]] == [(15, 147, 17034), (5, 78, 632)]
    assert ZULU_2010[3].information_bound == pytest.approx(1575, abs=1)


def test_a_task_has_the_asked_size_and_depends_on_its_seed_alone():
    setting = ZULU_2010[2]
    task = setting.task(1)
    assert len(task.target.minimize()) == 81
    assert len(task.tests) == 1800
    assert max(map(len, task.tests)) == max(map(len, task.target.access_words().values())) + 5
    assert setting.task(1).target.equivalent(task.target)
    assert setting.task(1).tests == task.tests
    assert not setting.task(2).target.equivalent(task.target)


def test_a_derived_budget_is_where_the_baseline_reaches_70():
    task = Setting("derived", 4, 20).task(0)

    def baseline(budget):
        return enter(ENTRANTS["baseline"], Face(Referee(replace(task, budget=budget)).reply))

    assert baseline(task.budget) >= 70 > baseline(task.budget // 3)


def test_lists_of_tasks():
    names = [setting.name for setting in parse_settings("1-3, 2 24,3X40:500,2x9")]
    assert names == ["1", "2", "3", "24", "3x40:500", "2x9"]
    assert parse_settings("Zulu2010") == list(ZULU_2010)
    for text in ("", "0", "25", "3-1", "x", "27x5", "2x0", "2x99999999", "2x5:99999999999"):
        with pytest.raises(QueristError):
            parse_settings(text)


def test_a_repeated_word_is_charged_until_the_budget_is_spent():
    face = Face(Referee(TASK).reply)
    assert (face.alphabet, face.budget) == ("abc", 5)
    words = ["", "ab", "ab", ("c", "a"), "a" * MAX_WORD]
    assert list(map(face.ask, words)) == list(map(TASK.target.accepts, words))
    with pytest.raises(BudgetSpent):
        face.ask("ab")


def test_refusals_cost_nothing_and_there_is_one_submission():
    referee = Referee(TASK)
    face = Face(referee.reply)

    def refused(message, action, *arguments):
        with pytest.raises(Refusal, match=message):
            action(*arguments)

    refused("'d' is not among", face.ask, "abd")
    refused("at most 10,000", face.ask, "a" * (MAX_WORD + 1))
    refused("fetch the test words", face.submit, [True] * 1800)
    refused("iThinkIFound=1", referee.reply, "iThinkIFound", "0")
    words = face.test_words()
    assert "" in words
    refused("test words were fetched", face.ask, "a")
    refused("1,800 labels, not 1,799", face.submit, [True] * 1799)
    refused("Y or N", referee.reply, "submit", "?" * 1800)
    with pytest.raises(QueristError, match="True or False"):
        face.submit("N" * 1800)
    assert referee.spent == 0
    labels = list(map(TASK.target.accepts, words))
    assert face.submit([not label for label in labels[:450]] + labels[450:]) == 75
    refused("one submission", face.submit, labels)
    assert referee.score == 75


@pytest.mark.parametrize("name", ENTRANTS)
def test_every_built_in_entrant_wins_with_plenty_and_submits_with_nothing(name):
    assert enter(ENTRANTS[name], Face(Referee(replace(TASK, budget=400)).reply)) == 100
    for budget in (0, 1, 20):
        assert 0 < enter(ENTRANTS[name], Face(Referee(replace(TASK, budget=budget)).reply)) <= 100


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ConnectionError])
def test_a_broken_run_does_not_use_up_the_submission(failure):
    referee, calls = Referee(replace(TASK, budget=100)), itertools.count()

    def send(parameter, value):
        if parameter == "word" and next(calls) >= 10:
            raise failure
        return referee.reply(parameter, value)

    with pytest.raises((KeyboardInterrupt, QueristError)):
        enter(ENTRANTS["kv"], Face(send))
    assert not referee.locked


def test_a_seed_gives_the_test_words_that_it_always_gave():
    words = ",".join(ZULU_2010[1].task(0).tests)
    assert hashlib.sha256(words.encode()).hexdigest()[:16] == "59f17510746ebb53"
