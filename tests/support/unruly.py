"""Systems that misbehave, or that live in other processes. All of them can be pickled."""

import os
import random
import time

from recording import RecordingFunction, RecordingSystem

from querist.queries.systems.source import Simulator


class Noise:
    """Replaces a share of the answers by another of the usual ones, or by one never seen."""

    def __init__(self, usual, seed, *, rate=0.01, garbage=False):
        self.usual, self.rate, self.garbage, self.rng = usual, rate, garbage, random.Random(seed)

    def __call__(self, answer):
        if self.rng.random() >= self.rate:
            return answer
        if self.garbage:
            return f"garbage {self.rng.random()}"
        return self.rng.choice([value for value in self.usual if value != answer])


class NoisySystem(RecordingSystem):
    def __init__(self, machine, noise):
        super().__init__(machine)
        self.machine, self.noise = machine, noise

    def step(self, symbol):
        return self.noise(super().step(symbol))

    def spawn(self, index):
        return NoisySystem(self.machine, Noise(self.noise.usual, index))


class NoisyFunction(RecordingFunction):
    def __init__(self, machine, noise):
        super().__init__(machine)
        self.noise = noise

    def __call__(self, word):
        return self.noise(super().__call__(word))


class Failing(RecordingSystem):
    """Calls `failure` in place of the first step from query number `at` on."""

    def __init__(self, machine, at, failure):
        super().__init__(machine)
        self.at, self.failure, self.closed = at, failure, 0

    def step(self, symbol):
        if len(self.words) >= self.at:
            self.failure()
        return super().step(symbol)

    def close(self):
        self.closed += 1


class Logged(Simulator):
    """Appends all that happens to it to a file, from whichever process it is in."""

    def __init__(self, machine, log, index=None, delay=0.0):
        super().__init__(machine)
        self.log, self.index, self.delay = log, index, delay

    def spawn(self, index):
        twin = Logged(self._machine, self.log, index, self.delay)
        twin.note("open")
        return twin

    def note(self, event):
        with open(self.log, "a") as file:
            file.write(f"{event} {self.index} {os.getpid()}\n")

    def events(self, name):
        """The instance and the process of each event of this name."""
        lines = [line.split() for line in self.log.read_text().splitlines()]
        return [(index, int(pid)) for event, index, pid in lines if event == name]

    def reset(self):
        self.note("reset")
        time.sleep(self.delay)
        return super().reset()

    def close(self):
        if self.index is not None:
            self.note("close")
