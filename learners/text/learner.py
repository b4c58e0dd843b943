"""The learners: explore until nothing changes, and start again when the brackets do."""

import random
from collections.abc import Iterable
from itertools import chain, islice
from typing import ClassVar

from querist.automata.errors import UsageError
from querist.automata.languages import NestedAutomaton
from querist.automata.languages.dfa import dfa_of
from querist.automata.model import Model
from querist.automata.pushdown import Pushdown
from querist.automata.symbols import Codes
from querist.automata.text import TEXT, CharacterClasses
from querist.automata.text.unicode import SURROGATES
from querist.learners.base import Learner
from querist.learners.text import constants
from querist.learners.text.brackets import Brackets, Nesting, repeated
from querist.learners.text.classes import Classes
from querist.learners.text.exploration import Exploration
from querist.learners.text.hypothesis import Hypothesis, Unbalanced
from querist.learners.text.membership import Membership, encoded
from querist.learners.text.tester import MutationTester
from querist.queries.equivalence import Equivalence
from querist.queries.gateway import Gateway
from querist.queries.growth import Growing, Pump


class _NewBrackets(Exception):
    """Unwinds the hypothesis that was built on the old ones."""


class ClassLearner(Learner):
    """Learns a DFA over a large alphabet, or over `TEXT`, on classes of symbols."""

    shape = "words"
    reads_keywords = True
    _nests: ClassVar[bool] = False

    def __init__(self, keywords: Iterable[str] = (), *, brackets: Brackets | None = None) -> None:
        """`keywords` are worth trying anywhere in a word. `NestingWatch` gives `brackets`."""
        if isinstance(keywords, str):
            raise UsageError(f"keywords is a list of texts: write [{keywords!r}]")
        self.keywords = tuple(keywords)
        self._hypothesis: Hypothesis | None = None
        self._found = brackets

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        self._gateway, self._member, self._hypothesis = gateway, Membership(gateway), None
        alphabet = gateway.alphabet
        self._keywords = encoded(
            alphabet, [*self.keywords, *constants.KEYWORDS, *gateway.hints.keywords]
        )
        seen = dict.fromkeys(chain.from_iterable([*self._keywords, *gateway.examples]))
        self._classes = Classes(alphabet, self._member, islice(seen, constants.MOST_SEEN))
        self._brackets, self._found = self._found or Brackets(self._member), None
        self._brackets.given_up = not self._nests
        self._brackets.search_examples()
        self._restart()
        self._learn([()])

    def refine(self, counterexample: Codes) -> None:
        self._exploration.missed += 1
        self._learn([counterexample])

    def hypothesis(self) -> Model:
        alphabet = self._gateway.alphabet
        table = Pushdown([{}], set()) if self._hypothesis is None else self._hypothesis.table
        if alphabet is TEXT:
            sets, private = list(self._classes.sets), self._classes.of(SURROGATES[-1] + 1)
            sets[private] |= SURROGATES
            alphabet = CharacterClasses(sets)
        else:
            table = table.recoded(map(self._classes.of, range(len(alphabet))))
        model = NestedAutomaton(alphabet, table).minimize()
        return model if model.table.nests else dfa_of(model.alphabet, model.table).minimize()

    def default_equivalence(self) -> Equivalence:
        return MutationTester(self.keywords)

    def _restart(self) -> None:
        self._hypothesis = None
        for code in sorted(self._brackets.opening | self._brackets.closing):
            self._classes.isolate(code)
        self._hypothesis = Hypothesis(self._member, self._classes, self._brackets, self._admit)
        wrapped = encoded(self._gateway.alphabet, constants.PAIRS)
        inner = next(iter(self._brackets.examples), ())
        keywords = [
            *self._keywords,
            *wrapped,
            *((a, *inner, b) for a, b in wrapped if inner),
        ]
        self._exploration = Exploration(self._hypothesis, keywords)
        self._next_review = constants.FIRST_REVIEW

    def _learn(self, words: list[Codes]) -> None:
        while True:
            try:
                self._try([*self._brackets.examples, *words])
                self._explore()
                return
            except Unbalanced as unbalanced:
                self._brackets.balance(unbalanced.word)
            except _NewBrackets:
                pass
            self._restart()

    def _explore(self) -> None:
        """Go through the stages, and back to the first whenever one has changed the hypothesis."""
        assert self._hypothesis is not None
        stages = [
            self._exploration.accepted_words,
            self._usual_nesting,
            *self._exploration.stages(),
        ]
        stages += self._hypothesis.conflicts, self._any_nesting
        while any(self._try(stage()) for stage in stages):
            pass

    def _try(self, words: Iterable[Codes]) -> bool:
        """Whether some of the words changed the hypothesis."""
        hypothesis = self._hypothesis
        assert hypothesis is not None
        before = hypothesis.changes
        for word in self._member.fetched(words):
            hypothesis.learn(word)
        return hypothesis.changes != before

    def _usual_nesting(self) -> list[Codes]:
        words = self._exploration.accepted_words()
        self._search(chain.from_iterable(map(self._brackets.usual, words)))
        return []

    def _any_nesting(self) -> list[Codes]:
        assert self._hypothesis is not None
        self._search(self._brackets.any_parts(self._exploration.accepted_words()))
        return self._hypothesis.conflicts()

    def _search(self, guesses: Iterable[Nesting]) -> None:
        assert self._hypothesis is not None
        if self._brackets.search(guesses, self._hypothesis.accepts):
            raise _NewBrackets

    def _admit(self, count: int, access: Codes) -> None:
        gateway = self._gateway
        if count >= self._next_review:
            self._next_review = 2 * count
            words = self._exploration.accepted_words()
            deepest = filter(self._member, words[::-1][: constants.FIRST_REVIEW])
            self._usual_nesting()
            self._search(
                islice(chain.from_iterable(map(repeated, deepest)), constants.NESTING_TESTS)
            )
            if count >= 4 * constants.FIRST_REVIEW:
                self._search(self._brackets.any_parts(filter(self._member, words)))
        gateway.admit_state(count, gateway.tree.reach(access))
        if gateway.growth is not None and count > constants.MAX_STATES:
            raise Growing(Pump((), (), 0), f"it has more than {count - 1:,}")


class NestedLearner(ClassLearner):
    """Also finds brackets, and then learns a visibly pushdown automaton."""

    _nests = True


def suits(gateway: Gateway) -> bool:
    """Whether these learners are the best first choice. Without an accepted word they are not."""
    if gateway.alphabet is TEXT:
        return True
    large = len(gateway.alphabet) >= constants.LARGE_ALPHABET
    return large and not gateway.stepwise and not gateway.labels_edges and bool(gateway.examples)
