"""Following a model's strategy on the live system."""

from dataclasses import dataclass
from typing import NamedTuple

from querist.automata.choosing import ChoosingMachine, Strategy
from querist.automata.choosing.intervals import interval
from querist.automata.errors import UsageError
from querist.automata.symbols import Symbol
from querist.automata.wording import counted
from querist.learners.ending import Ending, run_to_end
from querist.learners.result import Outcome
from querist.queries.budget import Budget, Meter, Stop, StopReason
from querist.queries.dispatch import Dispatcher, DispatchSettings, Job, open_dispatcher
from querist.queries.equivalence.base import require_count
from querist.queries.systems.source import Source


class Tally(NamedTuple):
    reached: int = 0
    missed: int = 0
    off_model: int = 0
    """Runs that ended at an output which the model lacks, so that the strategy had no advice."""
    cut_short: int = 0


@dataclass(frozen=True, repr=False, kw_only=True)
class Replayed(Outcome):
    strategy: Strategy
    tally: Tally

    @property
    def runs(self) -> int:
        return sum(self.tally)

    @property
    def frequency(self) -> float:
        """The share of the runs that reached the goal."""
        return self.tally.reached / max(1, self.runs)

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Of the probability of the goal. Runs that were not decided may have gone either way."""
        tally, runs = self.tally, self.runs
        low, _ = interval(tally.reached, runs, confidence)
        return low, interval(runs - tally.missed, runs, confidence)[1]

    def summary(self) -> list[tuple[str, str]]:
        tally, (low, high) = self.tally, self.interval()
        seen = f"{tally.reached:,} of {counted(self.runs, 'run')}"
        lines = [("Model", repr(self.strategy))]
        lines.append(("System", f"{seen}; the 95% interval is {low:.3g} to {high:.3g}."))
        if tally.off_model:
            lines.append(
                ("", f"{counted(tally.off_model, 'run')} gave an output not in the model.")
            )
        if tally.cut_short:
            lines.append(("", f"{counted(tally.cut_short, 'run')} reached max_steps."))
        return lines + [("Stopped", self.message)] * (self.stop_reason is not StopReason.CONVERGED)


def replay(
    strategy: Strategy,
    system: object,
    runs: int = 1000,
    *,
    max_steps: int = 1000,
    max_seconds: float | None = None,
    step_timeout: float | None = None,
) -> Replayed:
    """Follow `strategy` on `system` so many times, and count how often it reaches its goal.

    A run ends once the model says that the goal is out of reach, and after `max_steps` if the
    strategy has no bound of its own.
    """
    if not isinstance(strategy, Strategy):
        raise UsageError("replay takes a strategy, such as mdp.greatest(output, within=10)")
    require_count("runs", runs, 1)
    require_count("max_steps", max_steps, 1)
    meter, endings = Meter(Budget(None, None, max_seconds)), list[str]()
    settings = DispatchSettings(step_timeout=step_timeout)
    with open_dispatcher(stepwise_source(system), meter, settings) as dispatcher:

        def work() -> Ending:
            for _ in range(runs):
                endings.append(play(strategy, dispatcher, max_steps))
            return Ending(StopReason.CONVERGED, "every run was made")

        ending = run_to_end(dispatcher, work)
    return Replayed(
        stop_reason=ending.reason,
        message=ending.message,
        cost=meter.cost(),
        error=None if isinstance(ending.error, Stop) else ending.error,
        strategy=strategy,
        tally=Tally(*map(endings.count, Tally._fields)),
    )


def stepwise_source(system: object) -> Source:
    source = Source.of(system.simulate() if isinstance(system, ChoosingMachine) else system)
    if source.shape != "steps":
        raise UsageError("a model that chooses needs a system that has reset() and step(symbol)")
    return source


def play(strategy: Strategy, dispatcher: Dispatcher, max_steps: int = 1000) -> str:
    """One run. Gives the field of `Tally` that counts it."""
    while True:
        run, output = strategy.play(), None
        try:
            for step in range(max_steps if strategy.within is None else strategy.within + 1):
                symbol: Symbol = run.send(output)
                reply = dispatcher.run(Job((symbol,), continues=step > 0))
                if reply.failure is not None:
                    raise reply.failure
                if reply.job.continues != (step > 0):
                    break  # An outage lost the run, and it is made again.
                [output] = reply.outputs
            else:
                run.send(output)
                return "cut_short"
        except StopIteration as end:
            return {True: "reached", False: "missed", None: "off_model"}[end.value]
