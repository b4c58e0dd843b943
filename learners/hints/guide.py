"""Tests that come from hints."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeAlias
from weakref import WeakKeyDictionary

from querist.automata.machines import Machine
from querist.automata.machines.separation import access_codes
from querist.automata.model import Model
from querist.automata.parts import MealyProduct
from querist.automata.symbols import Codes
from querist.automata.text import TEXT
from querist.learners.hints import constants
from querist.learners.hints.models import known_difference, nearest, over, step_texts
from querist.learners.hints.sessions import Sessions
from querist.queries.gateway import Gateway, Hints

_Guided: TypeAlias = Machine | MealyProduct


@dataclass
class _Record:
    """How a hint has done so far."""

    successes: int = 0
    failures: int = 0

    @property
    def is_trusted(self) -> bool:
        earned = constants.FAILURES_PER_SUCCESS * self.successes
        return self.failures < constants.FREE_FAILURES + earned

    def note(self, counterexample: Codes | None) -> None:
        self.successes += counterexample is not None
        self.failures += counterexample is None


class Guide:
    """Offers the words by which the hints say that a hypothesis is wrong, while that pays."""

    def __init__(self, gateway: Gateway) -> None:
        """With several earlier models, this asks the few words that choose among them."""
        alphabet = gateway.alphabet
        hints = Hints() if alphabet is TEXT else gateway.hints  # It has no column for each input.
        self._sessions = Sessions(hints.traces, alphabet)
        earlier = [over(machine, alphabet) for machine in hints.previous]
        self.model = (
            nearest(gateway, earlier) if earlier else self._sessions.model(gateway.labels_edges)
        )
        """What the system is expected to be, over the gateway's inputs. It may be partial."""
        self._texts = [] if self.model is None else step_texts(self.model)
        self._access = {} if self.model is None else access_codes(self.model)
        self._tried: set[tuple[int, int]] = set()
        self._missed: Counter[int] = Counter()
        self._asked: set[Codes] = set()
        self._of_model, self._of_sessions = _Record(), _Record()
        self._compared_at = 0  # The size of a hypothesis that the sessions had nothing against.
        self._taken = False

    def take_model(self) -> Machine | None:
        """The expected model, for a learner that follows it and calls `search` when stuck."""
        self._taken = True
        return self.model

    def counterexample(self, hypothesis: Model, gateway: Gateway) -> Codes | None:
        """Call before any other testing of a hypothesis."""
        return None if self._taken else self.search(hypothesis, gateway)

    def search(self, hypothesis: Model, gateway: Gateway) -> Codes | None:
        if not isinstance(hypothesis, _Guided) or not (self._access or self._sessions):
            return None
        found = self._missing_state(hypothesis, gateway)
        if found is None and self._of_sessions.is_trusted and len(hypothesis) != self._compared_at:
            found = self._deviation(hypothesis, gateway)
            self._compared_at = len(hypothesis) if found is None else 0
        return found

    def last_counterexample(self, hypothesis: Model, gateway: Gateway) -> Codes | None:
        """Call once a hypothesis has passed. Hints that were set aside get one more try."""
        if not isinstance(hypothesis, _Guided) or not (self._access or self._sessions):
            return None
        self._missed.clear()
        self._of_model = _Record(successes=len(hypothesis))
        if (found := self._missing_state(hypothesis, gateway)) is not None:
            return found
        unanswered = islice(self._sessions.unanswered(), len(hypothesis) * len(gateway.alphabet))
        return gateway.test(hypothesis, chain(*self._sessions.deviations(hypothesis), unanswered))

    def _missing_state(self, hypothesis: _Guided, gateway: Gateway) -> Codes | None:
        """Try to separate two earlier states that the hypothesis takes for one."""
        if isinstance(hypothesis, MealyProduct):  # Each part has a guide of its own for that.
            return None
        for state, words in self._merged_states(hypothesis):
            found = gateway.test(hypothesis, words)
            self._of_model.note(found)
            if found is not None:
                return found
            self._missed[state] += 1
        return None

    def _merged_states(self, hypothesis: Machine) -> Iterator[tuple[int, list[Codes]]]:
        first: dict[int, int] = {}
        for state, word in self._access.items():
            if not self._of_model.is_trusted:
                return
            if self._missed[state] < constants.TRIES_PER_STATE:
                other = first.setdefault(hypothesis.follow(word, hypothesis.initial), state)
                if other != state and (state, other) not in self._tried:
                    if (suffix := self._separator(state, other)) is not None:
                        yield state, [word + suffix, self._access[other] + suffix]
                    self._tried.add((state, other))

    def _separator(self, state: int, other: int) -> Codes | None:
        assert self.model is not None
        labels, table = self.model.labels, (self.model.transitions, self._texts)
        if not self.model.labels_edges and labels[state] != labels[other]:
            return ()
        return known_difference(table, table, (state, other))

    def _deviation(self, hypothesis: _Guided, gateway: Gateway) -> Codes | None:
        for word, *_ in self._sessions.deviations(hypothesis):
            if word not in self._asked and self._of_sessions.is_trusted:
                found = gateway.refute(hypothesis, word)
                self._of_sessions.note(found)
                if found is not None:
                    return found
                self._asked.add(word)
        return None


_GUIDES: WeakKeyDictionary[Gateway, Guide] = WeakKeyDictionary()


def guide_for(gateway: Gateway) -> Guide:
    """The one guide of a run, which its learner and its driver share."""
    if gateway not in _GUIDES:
        _GUIDES[gateway] = Guide(gateway)
    return _GUIDES[gateway]
