"""Tasks: a secret DFA, a budget of queries, and the words on which an entrant is scored."""

import math
import random
import re
from dataclasses import dataclass
from string import ascii_lowercase

from querist.automata.errors import LimitError, UsageError
from querist.automata.machines import DFA, random_dfa
from querist.automata.machines.typical_words import depth_of, draw_word
from querist.zulu.baseline import baseline_budget

TEST_WORDS = 1800
MAX_STATES = 2000
MAX_BUDGET = 10_000_000


@dataclass(frozen=True)
class Setting:
    """The size of a task. With a seed, it makes one."""

    name: str
    letters: int
    states: int
    budget: int | None = None
    """None stands for what the L* baseline needs to reach 70% on the target."""

    def __post_init__(self) -> None:
        for what, value, least, most in (
            ("letters", self.letters, 1, len(ascii_lowercase)),
            ("states", self.states, 1, MAX_STATES),
            ("queries", self.budget or 0, 0, MAX_BUDGET),
        ):
            if not isinstance(value, int) or not least <= value <= most:
                raise LimitError(f"a task has {least} to {most:,} {what}, not {value!r}")

    @property
    def information_bound(self) -> float:
        """About how many bits tell one target of this size from all the others."""
        n = self.states
        return self.letters * n * math.log2(n) + n - math.lgamma(n) / math.log(2)

    def task(self, seed: int = 0) -> "Task":
        rng = random.Random(f"zulu {self.name} {seed}")
        target = random_dfa(self.states, ascii_lowercase[: self.letters], seed=rng.getrandbits(128))
        return Task.of(target, self.budget, seed=rng.getrandbits(128))


@dataclass(frozen=True, repr=False)
class Task:
    """What the referee knows. An entrant sees a `Face` instead."""

    target: DFA
    budget: int
    tests: tuple[str, ...]

    @classmethod
    def of(cls, target: DFA, budget: int | None = None, *, seed: int = 0) -> "Task":
        """A task for any DFA whose inputs are letters or digits."""
        if not isinstance(target, DFA) or not target.alphabet:
            raise UsageError("the target of a task is a DFA with at least one input")
        if not all(isinstance(s, str) and len(s) == 1 and s.isalnum() for s in target.alphabet):
            raise UsageError("each input of a task's target must be one letter or digit")
        rng, depth, inputs = random.Random(seed), depth_of(target), target.alphabet
        words = (inputs.decode(draw_word(rng, len(inputs), depth)) for _ in range(TEST_WORDS))
        task = cls(target, budget or 0, tuple("".join(map(str, word)) for word in words))
        if budget is not None:
            return task

        def score(model: DFA) -> float:
            return task.score(list(map(model.accepts, task.tests)))

        return cls(target, baseline_budget(target, score, MAX_BUDGET), task.tests)

    @property
    def alphabet(self) -> str:
        return "".join(map(str, self.target.alphabet))

    def score(self, labels: list[bool]) -> float:
        """The percentage of the test words that `labels` gets right."""
        right = sum(self.target.accepts(word) == label for word, label in zip(self.tests, labels))
        return 100 * right / len(self.tests)


# Letters, states and queries, from de la Higuera's slides "Active learning" (Zadar, 2010).
_PUBLISHED = [
    *[(3, 8, 304), (3, 16, 199), (3, 81, 1197), (3, 100, 1384), (3, 151, 1971), (3, 176, 3625)],
    *[(5, 15, 429), (5, 18, 375), (5, 84, 2524), (5, 90, 3021), (5, 153, 5428), (5, 123, 4616)],
    *[(15, 10, 725), (15, 17, 1365), (15, 60, 5266)],
    *[(15, 71, 7570), (15, 147, 17034), (15, 143, 16914)],
    *[(5, 93, 1970), (5, 61, 1329), (5, 40, 571), (5, 57, 735), (5, 73, 483), (5, 78, 632)],
]
ZULU_2010 = tuple(Setting(str(number), *size) for number, size in enumerate(_PUBLISHED, 1))


def parse_settings(text: str) -> list[Setting]:
    """Read a list such as ``zulu2010``, ``1-6,19`` or ``3x40:500,2x20``.

    A custom task is ``LETTERSxSTATES``, with ``:QUERIES`` unless the budget is to be derived.
    """
    settings: list[Setting] = []
    for item in re.findall(r"[^,\s]+", text.lower()) or [""]:
        if item == "zulu2010":
            settings += ZULU_2010
        elif span := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", item):
            first, last = int(span[1]), int(span[2] or span[1])
            if not 1 <= first <= last <= len(ZULU_2010):
                raise UsageError(f"the published tasks are 1-{len(ZULU_2010)}, not {item}")
            settings += ZULU_2010[first - 1 : last]
        elif custom := re.fullmatch(r"(\d{1,9})x(\d{1,9})(?::(\d{1,12}))?", item):
            budget = None if custom[3] is None else int(custom[3])
            settings.append(Setting(item, int(custom[1]), int(custom[2]), budget))
        else:
            raise UsageError(
                f"{item!r} is not a task: write zulu2010, a number, a range such as 1-6, "
                "or LETTERSxSTATES[:QUERIES] such as 3x40:500"
            )
    return list(dict.fromkeys(settings))
