"""Extract a PFA from a character model, through its next-symbol distributions."""

from collections import Counter

import querist

NAMES = ["anna", "hannah", "nan", "ana", "hanna", "ann"]


def predict(prefix):
    """A trigram model of the names."""
    context = ("^^" + prefix)[-2:]
    counts = Counter(
        following
        for name in NAMES
        for position, following in enumerate([*name, querist.END])
        if ("^^" + name)[position : position + 2] == context
    )
    return {symbol: count / counts.total() for symbol, count in counts.items()}


if __name__ == "__main__":
    result = querist.learn(predict, "ahn", learner="next-symbol")
    print(result)
    print("Perplexity on the names:", round(result.model.perplexity(NAMES), 3))
    print("New names:", *("".join(word) for word in result.model.sample(8)))
