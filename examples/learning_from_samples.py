"""Four learners that ask nothing, each on a sample of its kind."""

import html
import random

import querist


def main() -> None:
    rng = random.Random(0)

    numerals = [f"{rng.getrandbits(rng.randint(1, 12)):b}" for _ in range(400)]
    labelled = {numeral: int(numeral, 2) % 7 == 0 for numeral in numerals}
    for learner in ("rpni", "edsm"):
        dfa = querist.infer(labelled, learner)
        right = sum(dfa.accepts(f"{n:b}") == (n % 7 == 0) for n in range(10_000))
        print(f"{learner}: {len(dfa)} states for multiples of 7, right on {right} of 10000")

    texts = ["".join(rng.choices("ab<>&", k=rng.randrange(6))) for _ in range(200)]
    transducer = querist.infer({text: html.escape(text) for text in texts}, "ostia")
    print("ostia: <a>&<b> becomes", transducer.translate("<a>&<b>"))

    source = querist.random_pfa(6, "abc")
    pfa, fresh = querist.infer(source.sample(3000), "alergia"), source.sample(500, seed=1)
    print(
        f"alergia: {len(pfa)} states, perplexity {pfa.perplexity(fresh):.3f} "
        f"where the source has {source.perplexity(fresh):.3f}"
    )


if __name__ == "__main__":
    main()
