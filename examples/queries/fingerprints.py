"""What strong equivalence queries cost against two adversaries, if proper and if not."""

from querist.learners.limits import (
    FingerprintAdversary,
    LockAdversary,
    eliminate,
    halve,
    locks,
    majority,
    matching_halves,
)
from querist.queries.oracles import ProperEquivalence

GAMES = [("locks", locks, LockAdversary, size) for size in (2, 5, 8)]
GAMES += [("halves", matching_halves, FingerprintAdversary, size) for size in (2, 3, 4)]
ROW = "{:<12}{:>10}{:>8}{:>16}{:>17}{:>19}"

if __name__ == "__main__":
    print(
        ROW.format(
            "Class", "Languages", "States", "Proper queries", "Halving queries", "Majority's states"
        )
    )
    for name, make_class, make_adversary, size in GAMES:
        candidates, strict, lenient = make_class(size), make_adversary(size), make_adversary(size)
        eliminate(candidates, ProperEquivalence(strict, candidates))
        halve(candidates, lenient)
        states = len(candidates[0].complete()), len(majority(candidates))
        print(
            ROW.format(
                f"{name} {size}",
                len(candidates),
                states[0],
                strict.queries,
                lenient.queries,
                states[1],
            )
        )
