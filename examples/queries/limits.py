"""One class of 64 locks: 63 queries without counterexamples, and at most 6 with them."""

import querist
from querist.learners.limits import Elimination, LockAdversary, halve, locks

if __name__ == "__main__":
    adversary = LockAdversary(6)
    result = querist.learn(adversary, learner=Elimination(locks(6), adversary))
    print("The adversary held out for", adversary.queries, "queries:", result.cost.by_kind)

    oracle = querist.Metered(querist.Teacher(result.model))
    key = halve(locks(6), oracle).shortest_accepted()
    print("Halving found", "".join(key), "with", oracle.meter.cost().by_kind)
