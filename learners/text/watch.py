"""Noticing that a growing DFA approximates a language with brackets."""

from contextlib import suppress
from itertools import chain

from querist.automata.machines import DFA
from querist.automata.model import Model
from querist.automata.pushdown.paths import Paths
from querist.automata.symbols import Codes
from querist.learners.text.brackets import Brackets, repeated
from querist.learners.text.constants import FIRST_REVIEW
from querist.learners.text.learner import NestedLearner
from querist.learners.text.membership import Membership, NotBoolean
from querist.queries.gateway import Gateway


class NestingWatch:
    """Looks, as another learner's DFA grows, for nesting that would explain the growth."""

    def __init__(self, gateway: Gateway) -> None:
        self._member = Membership(gateway)
        self._brackets: Brackets | None = None
        self._next_review = 0 if gateway.examples else 2 * FIRST_REVIEW
        self.found = False

    def review(self, hypothesis: Model, *, last: bool = False) -> Codes | None:
        """A deeply nested word that the DFA wrongly rejects. It asks once the DFA has doubled."""
        gateway = self._member.gateway
        if not isinstance(hypothesis, DFA) or not (last or len(hypothesis) >= self._next_review):
            return None
        self._next_review = 2 * max(len(hypothesis), FIRST_REVIEW)
        with suppress(NotBoolean):
            self._brackets = brackets = self._brackets or Brackets(self._member)
            paths = Paths(hypothesis.table)
            words = sorted(dict.fromkeys(sum(paths.around(p), ()) for p in paths.contexts), key=len)
            chosen = [*brackets.examples, *words[:FIRST_REVIEW], *words[-FIRST_REVIEW:]]
            accepted = list(filter(self._member, chosen))
            guesses = [*map(brackets.usual, accepted), *map(repeated, accepted)]
            if gateway.examples or last or len(hypothesis) >= 8 * FIRST_REVIEW:
                guesses.append(brackets.any_parts(accepted))
            if brackets.search(chain.from_iterable(guesses), hypothesis.table.accepts):
                deep = brackets.deep_word()
                self.found = self._member(deep) and not hypothesis.table.accepts(deep)
                return deep if self.found else None
        return None

    def learner(self) -> NestedLearner:
        """The learner to go on with, once nesting is `found`."""
        return NestedLearner(brackets=self._brackets)
