"""Seconds to learn the example servers, beside AALpy driving the same connectors.

Both stop by themselves. A model is right if it equals the reference, which is learned with four
times the default effort and another seed. pyftpdlib's is learned with its delay switched off.
"""

import argparse
import random
import tempfile
import time
from contextlib import closing
from pathlib import Path

import tomlkit
from aalpy.base import SUL
from aalpy.learning_algs import run_KV
from aalpy.oracles import RandomWpMethodEqOracle

import querist

EXAMPLES = Path(__file__).parent.parent / "examples"
SLOW = 1.0  # Seconds.
UNDELAYED = """
from pyftpdlib.__main__ import main
from pyftpdlib.handlers import FTPHandler
FTPHandler.auth_failed_timeout = 0.001
main()
"""


class Connected(SUL):
    def __init__(self, system, limit):
        super().__init__()
        self.system, self.resets, self.inputs = system, 0, 0
        self.deadline = time.monotonic() + limit

    def pre(self):
        self.resets += 1
        self.system.reset()

    def step(self, letter):
        if time.monotonic() > self.deadline:
            raise TimeoutError("the time limit passed")
        self.inputs += 1
        return self.system.step(letter)

    def post(self):
        pass


def ours(system, seed, limit):
    result = querist.learn(system, seed=seed, max_seconds=limit)
    if not result.converged:
        raise TimeoutError(result.message)
    return result.model, result.cost.resets, result.cost.symbols


def peer(system, seed, limit):
    random.seed(seed)
    with closing(system):
        sul, inputs = Connected(system, limit), list(system.alphabet)
        model = run_KV(inputs, sul, RandomWpMethodEqOracle(inputs, sul), "mealy", print_level=0)
    return querist.from_aalpy(model), sul.resets, sul.inputs


def reference(path, seed):
    system = querist.connect(path)
    if path.stem == "ftp-login":
        python, _, _, *options = system.settings.server
        keys = {"extends": str(path), "server": [python, "-c", UNDELAYED, *options]}
        with tempfile.NamedTemporaryFile("w", suffix=".toml") as file:
            tomlkit.dump(keys, file)
            file.flush()
            system = querist.connect(file.name)
    return querist.learn(system, seed=seed, effort=4).model


def slow_steps(system):
    """A list that gains each input that takes `system` more than `SLOW`."""
    slow, step = [], system.step

    def timed(symbol):
        started = time.monotonic()
        output = step(symbol)
        slow.extend([symbol] * (time.monotonic() - started > SLOW))
        return output

    system.step = timed
    return slow


def row(learn, path, right, options):
    system, started = querist.connect(path), time.monotonic()
    slow = slow_steps(system)
    try:
        model, resets, inputs = learn(system, options.seed, options.max_seconds)
    except (SystemExit, TimeoutError, querist.SystemFault) as error:
        seconds, cause = time.monotonic() - started, str(error).partition("\n")[0]
        return f"{seconds:.1f} | | | {len(slow)} | | stopped: {cause}"
    figures = f"{time.monotonic() - started:.1f} | {resets:,} | {inputs:,} | {len(slow)}"
    return f"{figures} | {len(model)} | {'yes' if model.equivalent(right) else 'no'}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["redis", "mqtt", "smtp", "shop", "ftp-login"])
    parser.add_argument("--only", choices=["querist", "AALpy"])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--max-seconds", type=float, default=600, help="for each run")
    options = parser.parse_args()
    print("| System | Learner | Seconds | Resets | Inputs | Slow inputs | States | Right |")
    print("|---|---|--:|--:|--:|--:|--:|---|")
    for name in options.names:
        path = EXAMPLES / f"{name}.toml"
        right = reference(path, options.seed + 1)
        for learner, learn in {"querist": ours, "AALpy": peer}.items():
            if options.only in (None, learner):
                print(f"| {name} | {learner} | {row(learn, path, right, options)} |", flush=True)


if __name__ == "__main__":
    main()
