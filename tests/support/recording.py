"""Black boxes that keep their own record of what they were asked."""

from querist.queries.systems.source import Simulator


class RecordingSystem(Simulator):
    def __init__(self, machine):
        super().__init__(machine)
        self.words = []

    def reset(self):
        self.words.append(())
        return super().reset()

    def step(self, symbol):
        self.words[-1] += (symbol,)
        return super().step(symbol)


class RecordingFunction:
    def __init__(self, machine):
        self.machine = machine
        self.words = []

    def __call__(self, word):
        self.words.append(tuple(word))
        return self.machine.answer(word)
