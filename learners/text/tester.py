"""Testing a model of a parser with words that it accepts, and with small changes to them."""

from collections.abc import Iterable, Iterator
from itertools import chain

from querist.automata.model import Model
from querist.automata.symbols import Codes, Word
from querist.automata.text import TEXT
from querist.automata.text.unicode import ASCII
from querist.learners.text import constants
from querist.learners.text.membership import encoded
from querist.learners.text.mutations import Mutations
from querist.queries.equivalence import Trial


class _Wait:
    """The most random tests that any counterexample of this run has taken to find."""

    longest = 0


class MutationTester:
    """Tries long and deep words, near misses of the examples, and random words with changes."""

    method = "generated words and near misses"

    def __init__(self, keywords: Iterable[str] = (), *, every_character: bool = False) -> None:
        """`every_character` adds tests that the text learners have already made by themselves."""
        self.keywords, self._every_character = tuple(keywords), every_character

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        gateway, wait = trial.gateway, trial.recall(_Wait)
        trial.begin(self.method)
        keywords = encoded(
            gateway.alphabet,
            [*self.keywords, *gateway.hints.keywords, *constants.KEYWORDS, *constants.PAIRS],
        )
        tests = Mutations(hypothesis, trial, keywords)
        base, each = constants.RANDOM_TESTS
        amount = max(base + each * len(hypothesis), constants.PATIENCE * wait.longest)
        if trial.counterexamples:
            amount = max(amount, int(constants.DOUBT * gateway.meter.resets))
        drawn = 0

        def random_words() -> Iterator[Codes]:
            nonlocal drawn
            for drawn in trial.repeats(amount):  # noqa: B007
                yield tests.random_word()

        try:
            words = chain(
                tests.short_words(),
                tests.near_examples(),
                tests.stretched(),
                tests.extremes(),
                tests.characters() if self._every_character else (),
                random_words(),
                tests.long_words(),
            )
            found = gateway.test(hypothesis, words)
        finally:
            trial.note(*_symbols_tried(trial))
        if found is None:
            trial.note(
                f"Loops were tested up to {constants.LONG_WORD} symbols, and brackets up to depth "
                f"{constants.DEEP_WORD}. A construct of several symbols that no example or keyword "
                "shows may be missing."
            )
            return None
        wait.longest = max(wait.longest, drawn if drawn < amount - 1 else 0)
        return gateway.alphabet.decode(found)


def _symbols_tried(trial: Trial) -> Iterator[str]:
    """What was tried, and what the model only infers."""
    gateway = trial.gateway
    tried = set(gateway.tree.symbol[1:])
    if gateway.alphabet is TEXT:
        ascii_tried = sum(code in ASCII for code in tried)
        yield (
            f"Tried {'all' if ascii_tried == len(ASCII) else f'{ascii_tried} of the'} {len(ASCII)} "
            f"ASCII characters and {len(tried) - ascii_tried:,} others. Each of the rest is "
            "inferred to act like the nearest tried ones of its Unicode category."
        )
    elif len(tried) < len(gateway.alphabet):
        yield (
            f"Tried {len(tried):,} of the {len(gateway.alphabet):,} inputs. Each of the rest is "
            "inferred to act like the nearest tried ones."
        )
