"""The budgeted learner beside AALpy on Zulu tasks. Prints Markdown tables.

Usage: python benchmarks/zulu_suite.py {published,structured,bound} [SEEDS [FIRST_SEED]]

The learner is reached as users reach it, through `querist.learn`. Entrants run in this process,
against the same referee as in a tournament, so that their CPU time can be read.
"""

import os

os.environ["OMP_NUM_THREADS"] = "1"  # Before NumPy is imported.

import math
import random
import sys
import time
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

import querist
from querist import DFA
from querist.automata.regex import regex_dfa
from querist.learners.budgeted import Budgeted
from querist.zulu import ENTRANTS, ZULU_2010, Entrant, Face, Setting, Task, enter
from querist.zulu.leaderboard import margin
from querist.zulu.referee import Referee

TOMITA = [
    ([[1, 0], [1, 1]], [0]),
    ([[2, 1], [0, 2], [2, 2]], [0]),
    ([[0, 1], [2, 0], [3, 4], [2, 3], [4, 4]], [0, 1, 3]),
    ([[1, 0], [2, 0], [3, 0], [3, 3]], [0, 1, 2]),
    ([[1, 2], [0, 3], [3, 0], [2, 1]], [0]),
    ([[2, 1], [0, 2], [1, 0]], [0]),
    ([[0, 1], [2, 1], [2, 3], [4, 3], [4, 4]], [0, 1, 2, 3]),
]
REGEXES = [
    ("(a|b)*abb", "ab"),
    ("(a|b)*a(a|b){4}", "ab"),
    (".*abc.*|.*cba", "abc"),
    ("(ab|ba|cc)*(a|bc)?", "abc"),
    ("a*b*c*d*", "abcd"),
    ("((a|b)(c|d))*|(a|c)*d(b|c)*", "abcd"),
    ("s?(d+p?d*|pd+)(es?d+)?", "dpse"),
    (".*a.*b.*c.*a.*b.*", "abc"),
    ("(...)*|.*aa.*bb", "abc"),
    (".*(abca|bdd|cab|dcba).*", "abcd"),
]
MULTIPLES = (0.5, 1, 2, 4)


def budgeted(face: Face) -> object:
    return querist.learn(face.ask, face.alphabet, "budgeted", max_queries=face.budget).model


PLAYERS: dict[str, Entrant] = {
    "querist": budgeted,
    "AALpy KV": ENTRANTS["aalpy-kv"],
    "AALpy L*": ENTRANTS["aalpy-lstar"],
}


def score(entrant: Entrant, task: Task) -> float:
    return enter(entrant, Face(Referee(task).reply))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: object) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")


def interval(*samples: Iterable[float]) -> str:
    half = margin(groups := list(map(list, samples)))
    return f"{fmean(map(fmean, groups)):.2f} ± {math.nan if half is None else half:.2f}"


def published(seeds: range) -> None:
    scores: dict[str, list[list[float]]] = {name: [] for name in PLAYERS}
    seconds = dict.fromkeys(PLAYERS, 0.0)
    header("Task", "Letters", "States", "Queries", "Queries / bound", *PLAYERS)
    for setting in ZULU_2010:
        tasks = list(map(setting.task, seeds))
        for name, entrant in PLAYERS.items():
            start = time.process_time()
            scores[name].append([score(entrant, task) for task in tasks])
            seconds[name] += time.process_time() - start
        ratio = f"{tasks[0].budget / setting.information_bound:.2f}"
        means = (f"{fmean(scores[name][-1]):.2f}" for name in PLAYERS)
        row(setting.name, setting.letters, setting.states, setting.budget, ratio, *means)
    print()
    header("", *PLAYERS)
    for title, part in (("Tasks 1-18", slice(18)), ("Tasks 19-24", slice(18, None))):
        row(title, *(interval(*scores[name][part]) for name in PLAYERS))
    row("CPU seconds a seed", *(f"{seconds[name] / len(seeds):.0f}" for name in PLAYERS))


def families(seed: int) -> dict[str, list[DFA]]:
    return {
        "10% of 50 states accept": [querist.random_dfa(50, "abc", accepting=0.1, seed=seed)],
        "25% of 30 states accept": [querist.random_dfa(30, "abcde", accepting=0.25, seed=seed)],
        "Tomita 1-7": [DFA("01", rows, accepting) for rows, accepting in TOMITA],
        "Regular expressions": [regex_dfa(*case).complete() for case in REGEXES],
    }


def structured(seeds: range) -> None:
    """Budgets are multiples of the bound for a random DFA of the same size."""
    header("Targets", "Queries / bound", "querist", "AALpy KV", "Difference")
    for family in families(0):
        for multiple in MULTIPLES:
            ours, theirs = [], []
            for seed in seeds:
                tasks = []
                for target in families(seed)[family]:
                    bound = Setting("", len(target.alphabet), len(target)).information_bound
                    target = shuffled(target, seed)
                    tasks.append(Task.of(target, math.ceil(multiple * bound), seed=seed))
                ours.append(fmean(score(budgeted, task) for task in tasks))
                theirs.append(fmean(score(PLAYERS["AALpy KV"], task) for task in tasks))
            lead = interval(a - b for a, b in zip(ours, theirs))
            row(family, multiple, f"{fmean(ours):.2f}", f"{fmean(theirs):.2f}", lead)


def shuffled(target: DFA, seed: int) -> DFA:
    """The same language with its letters in another order, which varies what learners ask."""
    letters = list(target.alphabet)
    random.Random(seed).shuffle(letters)
    return target.with_alphabet(letters)


def budgeted_needs(task: Task, step: int) -> int:
    """Looks at the model every `step` queries of one run whose budget is ample."""
    learner, referee = Budgeted(), Referee(task)
    face, model = Face(referee.reply), learner.hypothesis

    def ask(word: str) -> bool:
        if referee.spent and referee.spent % step == 0 and reaches(task, model()):
            raise KeyboardInterrupt
        return face.ask(word)

    querist.learn(ask, task.alphabet, learner, max_queries=task.budget)
    return referee.spent


def kv_needs(task: Task, step: int) -> int:
    """AALpy asks the same whatever its budget, so the budget is searched by halves."""
    steps = range(0, task.budget + 1, step)
    return step * bisect_left(
        steps,
        True,
        key=lambda budget: score(PLAYERS["AALpy KV"], replace(task, budget=budget)) >= 99,
    )


def reaches(task: Task, model: object) -> bool:
    return isinstance(model, DFA) and task.score(list(map(model.accepts, task.tests))) >= 99


def bound(seeds: range) -> None:
    header("Letters", "States", "Bound", "querist", "AALpy KV")
    for setting in (ZULU_2010[number - 1] for number in (2, 3, 5, 8, 9, 14, 15)):
        bits = setting.information_bound
        tasks = [replace(setting.task(seed), budget=round(2.5 * bits)) for seed in seeds]
        needs = (
            interval(need(task, math.ceil(bits / 50)) / bits for task in tasks)
            for need in (budgeted_needs, kv_needs)
        )
        row(setting.letters, setting.states, round(bits), *needs)


if __name__ == "__main__":
    part, count, first = [*sys.argv[1:], *["published", "10", "1"][len(sys.argv) - 1 :]]
    parts = {"published": published, "structured": structured, "bound": bound}
    parts[part](range(int(first), int(first) + int(count)))
