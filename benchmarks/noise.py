"""How often a run with wrong outputs still gives the exact model, and at what cost.

Each target is learned with default settings, once as it is and once with a share of its outputs
replaced at random. Only the pairs whose clean run was exact are counted.
"""

import argparse
import math
import random
import statistics
from pathlib import Path

import querist
from querist.queries.conflicts import audit, constants, votes
from querist.queries.gateway import steps
from querist.queries.systems.source import Simulator

RULES = {
    "shaky": [(constants, "SHAKY_FOR", 0)],
    "calm": [(constants, "CALM_AFTER", math.inf)],
    "rate": [
        (constants, name, math.inf) for name in ("FALSE_SURPRISES", "FALSE_SURPRISES_WHEN_CALM")
    ],
    "early": [(constants, "CONFIRM_ALL_WITHIN", 0)],
    "short-walks": [(steps, "LONGEST_NOISY_WALK", math.inf)],
    "new-states": [(audit, "evidence_for", lambda *_: [])],
    "final-votes": [(audit, "thinly_supported", lambda *_: [])],
    "hiding": [(votes.Votes, "hide_unconfirmed", lambda _: None)],
}
"""What switches each rule of the voting off."""


class Noise:
    def __init__(self, target, rate, kind, seed):
        self.rate, self.kind, self.rng = rate, kind, random.Random(f"noise {seed}")
        self.usual = [target.values[label] for label in target.shown_outputs()]

    def __call__(self, answer):
        if self.rng.random() >= self.rate:
            return answer
        if self.kind == "new":
            return f"garbled {self.rng.random()}"
        return self.rng.choice([value for value in self.usual if value != answer])


class NoisySystem(Simulator):
    def __init__(self, target, noise):
        super().__init__(target)
        self.noise = noise

    def step(self, symbol):
        return self.noise(super().step(symbol))


def noisy(target, noise):
    if target.labels_edges:
        return NoisySystem(target, noise)
    return lambda word: noise(target.answer(word))


def families(corpus, sizes, max_transitions):
    yield "random Mealy", [querist.random_mealy(n, "abcd", "xy", seed=n) for n in sizes]
    yield "random DFA, whole words", [querist.random_dfa(n, "abc", seed=n) for n in sizes]
    if corpus is not None:
        models = map(querist.load, sorted(corpus.rglob("*.dot")))
        small = [m for m in models if len(m) * len(m.alphabet) <= max_transitions]
        yield corpus.name, [model for model in small if model.is_complete]


def compare(target, seed, options):
    """For each kind of noise: whether the run was exact, and its cost over the clean run's."""
    clean = querist.learn(target, learner=options.learner, seed=seed)
    for kind in ("usual", "new") if clean.model.equivalent(target) else ():
        system = noisy(target, Noise(target, options.rate, kind, seed))
        try:
            result = querist.learn(system, target.alphabet, options.learner, seed=seed)
        except querist.NondeterminismError as error:
            result = error.result
        exact = result.converged and result.model.equivalent(target)
        ratio = result.cost.total / clean.cost.total
        if options.verbose:
            print(f"  {target!r} seed {seed} {kind}: {len(result.model)} states, {ratio:.2f}")
            print(f"    {result.message}\n" * (not result.converged), end="")
        yield kind, exact, ratio


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="a folder of Mealy machines in DOT")
    parser.add_argument("--learner", default="auto")
    parser.add_argument("--rate", type=float, default=0.01)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--sizes", type=int, nargs="+", default=[3, 10, 30, 60])
    parser.add_argument("--max-transitions", type=int, default=300)
    parser.add_argument("--only", default="", help="part of the name of the families to run")
    parser.add_argument("--without", choices=RULES, help="switch off one rule of the voting")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    for owner, name, value in RULES.get(options.without, ()):
        setattr(owner, name, value)

    print("| Targets | Wrong values | Exact | Cost ratio, geometric mean | Worst |")
    print("|---|---|---|---|---|")
    for name, targets in families(options.corpus, options.sizes, options.max_transitions):
        pairs = [
            (t, seed) for t in targets for seed in range(options.seeds) if options.only in name
        ]
        runs = [run for target, seed in pairs for run in compare(target, seed, options)]
        for kind in ("usual", "new") if runs else ():
            exact, ratios = zip(*(run[1:] for run in runs if run[0] == kind))
            cost = f"{statistics.geometric_mean(ratios):.2f} | {max(ratios):.2f}"
            print(f"| {name} | {kind} | {sum(exact)} of {len(exact)} | {cost} |", flush=True)


if __name__ == "__main__":
    main()
