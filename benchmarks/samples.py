"""Learning from wrong labels, from the logs of MDPs and from large logs. Prints Markdown.

Usage: python benchmarks/samples.py tolerant | ioalergia FOLDER_OF_MDPS | large  [--seed N]
"""

import argparse
import json
import math
import random
import signal
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import Any

from passive import row, table

import querist
from querist.automata.choosing import MDP
from querist.automata.samples import Sample
from querist.inference import infer
from querist.learners.merging.tolerant_search import Search
from querist.traces import read_traces


def timed(action: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    start = time.process_time()
    return action(*arguments), time.process_time() - start


def noisy_sample(
    target: querist.DFA, words: int, lengths: tuple[int, int], share: float, rng: random.Random
) -> dict[str, bool]:
    labels: dict[str, bool] = {}
    while len(labels) < words:
        word = "".join(rng.choices(target.alphabet, k=rng.randint(*lengths)))
        labels[word] = target.accepts(word)
    for word in rng.sample(list(labels), round(share * words)):
        labels[word] = not labels[word]
    return labels


def no_worse(model: querist.DFA, target: querist.DFA, labels: dict[str, bool]) -> bool:
    """Whether the model describes the sample as briefly as the target, so no search would help."""
    length = Search(Sample.of_pairs(labels.items()), 0, 0).descriptions.length
    found, true = (
        length(len(dfa.minimize()), sum(dfa.accepts(w) != label for w, label in labels.items()))
        for dfa in (model, target)
    )
    return found <= true


def tolerant(seed: int) -> None:
    table("States", "Symbols", "Lengths", "Words", "Wrong", "Exact", "Undecided", "Mean seconds")
    for states, symbols, lengths, words, share, runs in (
        (5, "ab", (0, 15), 1000, 0.02, 40),
        (5, "ab", (0, 15), 1000, 0.05, 40),
        (10, "ab", (0, 15), 1000, 0.05, 40),
        (10, "ab", (0, 15), 2000, 0.05, 40),
        (10, "abcd", (0, 12), 1000, 0.05, 20),
        (10, "abcd", (0, 12), 2000, 0.05, 20),
        (10, "ab", (10, 20), 1000, 0.05, 20),
    ):
        results = []
        for run in range(seed, seed + runs):
            target = querist.random_dfa(states, symbols, seed=run)
            sample = noisy_sample(target, words, lengths, share, random.Random(-run))
            model, seconds = timed(infer, sample, "tolerant")
            right = model.equivalent(target)
            results.append((right, not right and no_worse(model, target, sample), seconds))
        exact, undecided, times = zip(*results)
        given = states, len(symbols), "{} to {}".format(*lengths), f"{words:,}", f"{share:.0%}"
        row(*given, f"{sum(exact)} of {runs}", sum(undecided), f"{mean(times):.1f}")


def greatest_error(model: MDP, target: MDP) -> float:
    def chance(mdp: MDP, output: Any, steps: int) -> float:
        known = output in [mdp.values[label] for label in mdp.shown_outputs()]
        return mdp.greatest(output, steps).probability if known else 0.0

    return max(
        abs(chance(model, output, steps) - chance(target, output, steps))
        for output in (target.values[label] for label in target.shown_outputs())
        for steps in (5, 10, 15, 20)
    )


def peer_ioalergia(log: list[list[tuple[Any, Any]]], kind: str, epsilon: Any) -> MDP:
    from aalpy.learning_algs import run_Alergia

    start = ["start"] if kind == "mdp" else []
    learned = run_Alergia([[*start, *steps] for steps in log], kind, eps=epsilon)
    edges = [
        (state.state_id, symbol, output[0] if output else to.output, to.state_id, chance)
        for state in learned.states
        for symbol, outcomes in state.transitions.items()
        for to, *output, chance in outcomes
    ]
    return MDP.from_edges(edges, learned.initial_state.state_id)


def scored(target: MDP, learn: Callable[..., MDP], *arguments: Any) -> tuple[float, int, float]:
    """The error, states and time of a learner; an infinite error after 20 processor seconds."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, 20)
    try:
        model, seconds = timed(learn, *arguments)
        return greatest_error(model, target), len(model), seconds
    except TimeoutError:
        return math.inf, 0, math.inf
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def ioalergia(folder: Path, seed: int) -> None:
    table("MDP", "True states", "States", "Error", "Seconds", "AALpy: states", "Error", "Seconds")
    for path in sorted(folder.glob("*.dot")):
        target, rng, log = querist.load(path), random.Random(seed), []
        assert isinstance(target, MDP)
        system = target.simulate(seed)
        for _ in range(10_000):
            system.reset()
            log.append(
                [(a, system.step(a)) for a in rng.choices(target.alphabet, k=rng.randint(10, 30))]
            )
        settings = ("mdp", 1.5), ("mdp", 0.5), ("mdp", 0.05), ("smm", 0.5)
        peer = min(scored(target, peer_ioalergia, log, *each) for each in settings)
        cells = []
        for error, states, seconds in (scored(target, infer, log, "ioalergia"), peer):
            cells += [states, f"{error:.3f}", f"{seconds:.1f}"]
        row(f"`{path.stem}`", len(target.minimize()), *cells)


def large(seed: int) -> None:
    target, rng = querist.random_mealy(40, "abcdefgh", "wxyz", seed=seed), random.Random(seed)
    words = [rng.choices(target.alphabet, k=20) for _ in range(50_000)]
    outputs, start = list(map(target.run, words)), datetime(2024, 1, 1)
    rows = [
        (case, word[step], outputs[case][step], str(start + timedelta(0, 50_000 * step + case)))
        for step in range(20)
        for case, word in enumerate(words)
    ]
    keys = "case", "input", "output", "time"
    event = (
        '<event><string key="concept:name" value="{1}"/><string key="output" value="{2}"/>'
        '<date key="time:timestamp" value="{3}"/></event>\n'
    )
    traces = (
        "".join(event.format(*cells) for cells in rows[case::50_000]) for case in range(50_000)
    )
    texts = {
        "csv": "\n".join(",".join(map(str, cells)) for cells in [keys, *rows]),
        "jsonl": "\n".join(json.dumps(dict(zip(keys, cells))) for cells in rows),
        "xes": "<log>" + "".join(f"<trace>{events}</trace>" for events in traces) + "</log>",
    }
    del rows
    table("1,000,000 steps in 50,000 sessions", "States", "Seconds")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, text in texts.items():
            (path := Path(folder, f"log.{suffix}")).write_text(text)
            log, seconds = timed(read_traces, path)
            row(f"Reading {suffix}", "", f"{seconds:.1f}")
    for learner in ("auto", "rpni", "tolerant", "ioalergia", "alergia", "ktails"):
        model, seconds = timed(infer, log, learner)
        row(f"`{learner}`", f"{len(model):,}", f"{seconds:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=["tolerant", "ioalergia", "large"])
    parser.add_argument("folder", nargs="?", type=Path, default=Path())
    parser.add_argument("--seed", type=int, default=7000)
    given = parser.parse_args()
    if given.section == "ioalergia":
        ioalergia(given.folder, given.seed)
    else:
        {"tolerant": tolerant, "large": large}[given.section](given.seed)
