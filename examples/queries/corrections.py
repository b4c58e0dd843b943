"""Learn from a teacher who corrects: by completing a word, and by editing it."""

import string

import querist

COMMANDS = ["add", "am", "bisect", "blame", "branch", "commit", "merge", "rebase", "reset"]


def autocomplete(typed):
    return min((name for name in COMMANDS if name.startswith(typed)), key=len, default=None)


if __name__ == "__main__":
    result = querist.learn(autocomplete, string.ascii_lowercase, learner="corrections")
    print(result)
    print("Commands found:", sum(map(result.model.accepts, COMMANDS)), "of", len(COMMANDS), "\n")

    speller = querist.Ball(string.ascii_lowercase, "automaton", radius=2)
    result = querist.learn(speller.nearest, string.ascii_lowercase, learner="ball")
    print(result)
    print(result.model)
