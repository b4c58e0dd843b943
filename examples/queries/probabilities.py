"""Recover hidden PFAs from the probabilities of words alone."""

import querist

if __name__ == "__main__":
    for learner, branching in (("pdfa", 1), ("weighted", 3)):
        hidden = querist.random_pfa(12, "ab", branching=branching)
        result = querist.learn(hidden.probability, "ab", learner=learner)
        fresh = hidden.sample(200, seed=1)
        error = max(abs(result.model.weight(w) / hidden.probability(w) - 1) for w in fresh)
        print(result)
        print(f"Worst relative error on fresh words: {error:.0e}\n")
