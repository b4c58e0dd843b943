"""`check` for DFAs over text and nested automata, whose tests and traces are whole words."""

import random
from dataclasses import replace
from itertools import chain

from querist.automata.analysis import Trace, Violation
from querist.automata.analysis.acceptors import answers_to, violations
from querist.automata.errors import UsageError
from querist.automata.languages import NestedAutomaton, TextDFA
from querist.automata.symbols import Codes
from querist.automata.text import TEXT, CharacterClasses, is_characters
from querist.checking.outcome import DIFFERS, Check, Verdict
from querist.checking.settings import CheckSettings
from querist.learners.ending import Ending, run_to_end
from querist.learners.text import MutationTester
from querist.learners.text.membership import Membership
from querist.queries.budget import StopReason
from querist.queries.equivalence import Equivalence, Trial
from querist.queries.gateway import Gateway, open_gateway
from querist.queries.systems.keywords import keywords_of

Acceptor = TextDFA | NestedAutomaton


def check_acceptor(model: Acceptor, system: object, settings: CheckSettings) -> Check:
    verdicts = tuple(Verdict(rule, tuple(violations(rule, model))) for rule in settings.properties)
    if system is None:
        return Check(model, verdicts)
    inputs = TEXT if isinstance(model.alphabet, CharacterClasses) else model.alphabet
    given = settings.alphabet
    if given is not None and given is not inputs and (inputs is TEXT or set(given) != set(inputs)):
        raise UsageError("a model of a parser is checked on all of its inputs; give no alphabet")
    own = getattr(system, "alphabet", None) if given is None else given
    text = inputs is not TEXT and (is_characters(inputs) if own is None else isinstance(own, str))
    alphabet = "".join(inputs) if text else inputs
    with (
        settings.metered(model) as meter,
        open_gateway(system, alphabet, meter, **settings.dispatch) as gateway,
    ):
        if gateway.stepwise:
            raise UsageError("a model of a parser is checked against a function of a whole word")
        run = _Run(model, gateway, settings, list(verdicts))
        tester = settings.equivalence or MutationTester(keywords_of(system), every_character=True)
        reason, message, _ = run_to_end(gateway.dispatcher, lambda: run.test(tester))
        cost = meter.cost()
    evidence = replace(run.trial.evidence, resets=cost.resets, symbols=cost.symbols)
    return Check(model, tuple(run.verdicts), reason, message, run.mismatch, False, evidence, cost)


class _Run:
    def __init__(
        self, model: Acceptor, gateway: Gateway, settings: CheckSettings, verdicts: list[Verdict]
    ) -> None:
        self._model, self._gateway, self._member = model, gateway, Membership(gateway)
        self.trial = Trial(gateway, random.Random(f"testing {settings.seed}"), settings.effort)
        self.verdicts = verdicts
        self.mismatch: Trace | None = None

    def test(self, tester: Equivalence) -> Ending:
        model, gateway, encode = self._model, self._gateway, self._gateway.alphabet.encode
        suspects = []
        for index, verdict in enumerate(self.verdicts):
            tried = tuple(map(self._tried, verdict.violations))
            self.verdicts[index] = replace(verdict, violations=tried)
            suspects += [violation.trace.word for violation in tried]
        cover = [*suspects, *model.generate(), *model.generate(rejected=True)]
        found = gateway.test(model, map(encode, cover))
        if found is None:
            self.trial.begin("every transition and its near misses")
            word = tester.find_counterexample(model, self.trial)
            found = None if word is None else encode(word)
        if found is None:
            return Ending(StopReason.CONVERGED, "testing found no difference")
        self._shorten(found)
        return Ending(StopReason.DIFFERENT, DIFFERS)

    def _tried(self, violation: Violation) -> Violation:
        word = self._gateway.alphabet.encode(violation.trace.word)
        return replace(violation, confirmed=self._member(word))

    def _shorten(self, word: Codes | None) -> None:
        """Cut out stretches for as long as a difference remains. A limit keeps the best so far."""
        while word is not None:
            spelled, accepted = self._gateway.alphabet.decode(word), self._member(word)
            self.mismatch = answers_to(spelled, {"model": not accepted, "system": accepted})
            size = len(word)
            lengths = [n for n in range(size, 0, -1) if n < 8 or not n & (n - 1)]
            cuts = (word[:at] + word[at + n :] for n in lengths for at in range(size - n + 1))
            ends = (
                word[a:b]
                for a in range(min(size, 30))
                for b in range(size - 1, max(a, size - 30), -1)
            )
            word = self._gateway.test(self._model, chain(cuts, ends))
