"""Seconds to learn the example servers, beside AALpy driving the same connectors.

Both stop by themselves. A model is right if it equals the reference, which is learned with four
times the default effort and another seed.
"""

import argparse
import random
import time
from contextlib import closing
from pathlib import Path

from aalpy.base import SUL
from aalpy.learning_algs import run_KV
from aalpy.oracles import RandomWpMethodEqOracle

import querist

EXAMPLES = Path(__file__).parent.parent / "examples"


class Connected(SUL):
    def __init__(self, system):
        super().__init__()
        self.system, self.resets, self.inputs = system, 0, 0

    def pre(self):
        self.resets += 1
        self.system.reset()

    def step(self, letter):
        self.inputs += 1
        return self.system.step(letter)

    def post(self):
        pass


def ours(path, seed, effort=1.0):
    result = querist.learn(querist.connect(path), seed=seed, effort=effort)
    return result.model, result.cost.resets, result.cost.symbols


def peer(path, seed):
    random.seed(seed)
    with closing(querist.connect(path)) as system:
        sul, inputs = Connected(system), list(system.alphabet)
        model = run_KV(inputs, sul, RandomWpMethodEqOracle(inputs, sul), "mealy", print_level=0)
    return querist.from_aalpy(model), sul.resets, sul.inputs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["redis", "mqtt", "smtp", "shop"])
    parser.add_argument("--only", choices=["querist", "AALpy"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| System | Learner | Seconds | Resets | Inputs | States | Right |")
    print("|---|---|--:|--:|--:|--:|---|")
    for name in options.names:
        path = EXAMPLES / f"{name}.toml"
        reference = ours(path, options.seed + 1, effort=4)[0]
        for learner, run in {"querist": ours, "AALpy": peer}.items():
            if options.only in (None, learner):
                started = time.monotonic()
                try:
                    model, resets, inputs = run(path, options.seed)
                except (SystemExit, querist.SystemFault) as error:
                    seconds, cause = time.monotonic() - started, str(error).partition("\n")[0]
                    print(f"| {name} | {learner} | {seconds:.1f} | | | | stopped: {cause} |")
                    continue
                seconds, right = time.monotonic() - started, model.equivalent(reference)
                figures = f"{seconds:.1f} | {resets:,} | {inputs:,} | {len(model)}"
                print(
                    f"| {name} | {learner} | {figures} | {'yes' if right else 'no'} |", flush=True
                )


if __name__ == "__main__":
    main()
