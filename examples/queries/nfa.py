"""Is the n-th symbol from the end an a? That takes an NFA n + 1 states, and a DFA 2^n."""

import querist


def from_the_end(n):
    return lambda word: len(word) >= n and word[-n] == "a"


if __name__ == "__main__":
    for n in (2, 4, 6, 8):
        for learner in ("nlstar", "ttt"):
            result = querist.learn(from_the_end(n), "ab", learner)
            print(f"n = {n:<3} {learner:<7}{len(result.model):>5} states  {result.cost}")
    print("For n = 30:", querist.learn(from_the_end(30), "ab", "nlstar", examples=["a" * 30]).model)
