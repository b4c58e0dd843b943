"""Follow L* move by move on Angluin's example: an even number of 0s and an even number of 1s.

python examples/lstar_steps.py
"""

import querist
from querist.learners.table import LStar
from querist.queries.equivalence import GivenWords


def both_even(word: str) -> bool:
    return word.count("0") % 2 == 0 and word.count("1") % 2 == 0


def main() -> None:
    # A teacher chooses the counterexamples. Try others, or ShortWords(4), and watch the table.
    teacher = GivenWords(["11", "011"])
    result = querist.learn(both_even, "01", LStar(on_step=print), equivalence=teacher)
    print(result)


if __name__ == "__main__":
    main()
