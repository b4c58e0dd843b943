"""`check` for a model that chooses."""

import math
from dataclasses import dataclass, replace

from querist.automata.analysis import Frequency
from querist.automata.analysis.outcomes import FALSE_ALARMS
from querist.automata.analysis.risks import Risk
from querist.automata.choosing import ChoosingMachine
from querist.automata.errors import UsageError
from querist.automata.symbols import Alphabet
from querist.automata.wording import counted
from querist.checking.outcome import DIFFERS, Check
from querist.checking.replay import inputs_for, untested_inputs
from querist.checking.settings import CheckSettings
from querist.checking.strategies import play, stepwise_source
from querist.learners.ending import Ending, run_to_end
from querist.queries.budget import StopReason
from querist.queries.dispatch import Dispatcher, DispatchSettings, open_dispatcher
from querist.queries.evidence import Evidence
from querist.queries.gateway import GatewaySetup

_RUNS = 300  # Of the strategy that violates a property, at effort 1.
_STALE = 0.001  # A violation that stays away against these odds is not the system's.


@dataclass(frozen=True, repr=False)
class SampledCheck(Check):
    difference: str = ""

    def mismatch_title(self) -> str:
        return self.difference


def check_choosing(model: ChoosingMachine, system: object, settings: CheckSettings) -> Check:
    risks = [Risk.of(rule, model, settings.within) for rule in settings.properties]
    if system is None:
        return Check(model, tuple(risks))
    if settings.equivalence is not None or settings.effort == math.inf:
        raise UsageError("a model that chooses is checked by its own tests, with a finite effort")
    from querist.checking.sampling import Sampling  # These load NumPy and SciPy.
    from querist.queries.counting import CountingGateway

    inputs = Alphabet(inputs_for(system, model, settings.alphabet))
    source, options = stepwise_source(system), DispatchSettings(**settings.dispatch)
    with settings.metered(model) as meter, open_dispatcher(source, meter, options) as dispatcher:
        gateway = CountingGateway(dispatcher, GatewaySetup(inputs, labels_edges=True))
        run = Sampling(model.with_alphabet(inputs), gateway, settings.effort, settings.seed)

        def work() -> Ending:
            run.sample()
            if gateway.can_continue and len(inputs) == len(model.alphabet):
                for index, risk in enumerate(risks):
                    risks[index] = _tried(risk, dispatcher, math.ceil(_RUNS * settings.effort))
            return Ending(StopReason.CONVERGED, "sampling found no difference")

        ending = run_to_end(dispatcher, work)
        gateway.drain(patient=not ending.abrupt)
        cost = meter.cost()
    text, trace = run.difference or ("", None)
    notes = [f"Sampling alone shows a difference in at most {FALSE_ALARMS:.0%} of checks."]
    if run.suspects:
        notes.append(f"Too rare to tell: {counted(len(run.suspects), 'outcome')} not in the model.")
    if run.unreached:
        notes.append(f"Never reached, and so not tested: {counted(run.unreached, 'transition')}.")
    notes += untested_inputs(model, system, inputs)
    methods = ("samples of every transition",) * run.finished
    evidence = Evidence(methods, resets=cost.resets, symbols=cost.symbols, notes=tuple(notes))
    reason = ending.reason if trace is None else StopReason.DIFFERENT
    message = ending.message if trace is None else DIFFERS
    return SampledCheck(
        model, tuple(risks), reason, message, trace, False, evidence, cost, difference=text
    )


def _tried(risk: Risk, dispatcher: Dispatcher, runs: int) -> Risk:
    if not risk.violations:
        return risk
    seen = [play(risk.strategy, dispatcher) for _ in range(runs)].count("reached")
    expected = risk.strategy.model.has_chances and (1 - risk.strategy.probability) ** runs < _STALE
    confirmed = True if seen else False if expected else None
    tried = replace(risk.violations[0], confirmed=confirmed, frequency=Frequency(seen, runs))
    return replace(risk, violations=(tried,))
