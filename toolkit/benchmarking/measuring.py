"""One run of a benchmark, in a child process that serves one run after another."""

import faulthandler
import gc
import io
import json
import logging
import math
import os
import pickle
import random
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from querist.automata.machines import random_mealy
from querist.automata.model import Model
from querist.automata.symbols import Word
from querist.benchmarking.contenders import AUTO, EXACT, Peer
from querist.benchmarking.referee import CountingSystem, LimitReached, Referee
from querist.benchmarking.summaries import Run
from querist.benchmarking.targets import Target
from querist.learners.experiments.processes import Processes, parent_pipes, unpack
from querist.learning import learn
from querist.queries.budget import StopReason
from querist.queries.equivalence import ExactEquivalence, Trial

_TICK = 0.05  # Processor seconds between looks at the clock.
_PATIENCE = 10  # A run that uses no processor ends after about this many time limits.


@dataclass(frozen=True)
class Conditions:
    """What all runs of a benchmark have in common."""

    effort: float
    reset_cost: float
    max_cost: float
    time_limit: float


@dataclass(frozen=True)
class Order:
    """A run to be made. The learner and the tester are packed."""

    run: Run
    learner: bytes
    tester: bytes
    target: Target
    conditions: Conditions

    def __call__(self, processes: Processes) -> Run:
        try:
            with processes.child(serve, reuse=True) as process:
                if process.stdin is None or process.stdout is None:
                    raise BrokenPipeError
                pickle.dump(self, process.stdin)
                process.stdin.flush()
                return Run(*json.loads(process.stdout.readline()))
        except (BrokenPipeError, ValueError):
            return self.run._replace(ending="failure", failure="its process crashed or hung")


def serve() -> None:
    orders, replies = parent_pipes()
    logging.getLogger("querist").setLevel(logging.ERROR)
    learn(random_mealy(3, "ab", "xy"), effort=0.01)  # So that no run's time includes imports.
    with suppress(EOFError, BrokenPipeError):
        while True:
            order = pickle.load(orders)
            patience = _PATIENCE * (order.conditions.time_limit + 1)
            faulthandler.dump_traceback_later(patience, exit=True)
            replies.write(json.dumps(_measure(order)).encode() + b"\n")
            faulthandler.cancel_dump_traceback_later()
            replies.flush()


def _measure(order: Order) -> Run:
    run, conditions = order.run, order.conditions
    try:
        learner, tester = (unpack(io.BytesIO(each)) for each in (order.learner, order.tester))
        target = order.target.draw(run.seed)
    except Exception as error:
        return _failed(run, error)
    if isinstance(learner, Peer):
        import_module("querist.benchmarking.peers")  # Before the clock starts.
    system = CountingSystem(target, conditions.reset_cost, conditions.max_cost)
    effort = math.inf if run.measure == "first" else conditions.effort
    random.seed(f"global {run.seed}")  # AALpy draws from it, and so may a user's learner.
    gc.collect()
    referee = Referee(target)
    try:
        with _limited(referee, conditions.time_limit):
            if isinstance(learner, Peer):
                from querist.benchmarking import peers

                exact = peers.learn(learner, tester, system, referee, run.seed, effort)
                run = run._replace(exact=exact)
            else:
                run = _learn(run, learner, tester, system, referee, effort, conditions.reset_cost)
    except LimitReached:
        run = run._replace(ending="max_cost" if system.exhausted else "time_limit")
    except (Exception, SystemExit) as error:
        run = _failed(run, error)
    return run._replace(
        states=len(target),
        cost=int(system.cost) if system.cost % 1 == 0 else system.cost,
        resets=system.resets,
        inputs=system.inputs,
        seconds=referee.seconds,
    )


def _learn(
    run: Run,
    learner: Any,
    tester: Any,
    system: CountingSystem,
    referee: Referee,
    effort: float,
    reset_cost: float,
) -> Run:
    target = referee.target
    if tester in (AUTO, EXACT):
        tester = (
            _Teacher(target, always_shortest=True, referee=referee) if tester == EXACT else None
        )
    result = learn(
        system,
        target.alphabet,
        learner,
        equivalence=tester,
        effort=effort,
        reset_cost=reset_cost,
        step_timeout=math.inf,
        seed=run.seed,
        on_hypothesis=referee.is_correct if run.measure == "first" else None,
        outputs_on="transitions" if target.labels_edges else "states",
    )
    if result.stop_reason is StopReason.FAULT and result.error is not None:
        raise result.error.__cause__ or result.error
    finished = result.converged or result.stop_reason is StopReason.REQUESTED
    ending = run.ending if finished else str(result.stop_reason)
    return run._replace(exact=referee.is_correct(result.model), ending=ending)


@dataclass(frozen=True)
class _Teacher(ExactEquivalence):
    referee: Referee = field(kw_only=True)

    def find_counterexample(self, hypothesis: Model, trial: Trial) -> Word | None:
        with self.referee.off_the_clock():
            return super().find_counterexample(hypothesis, trial)


def _failed(run: Run, error: BaseException) -> Run:
    message = " ".join(f"{type(error).__name__}: {error}".split())
    return run._replace(ending="failure", failure=message[:300])


@contextmanager
def _limited(referee: Referee, seconds: float) -> Iterator[None]:
    """Raises `LimitReached` in whatever runs once the referee's clock has passed `seconds`."""
    if sys.platform == "win32":  # It has no such timer, so only the limit on patience holds.
        yield
        return

    def look(*_: object) -> None:
        if os.getppid() != parent:  # It was killed, and nobody waits for this run.
            os._exit(1)
        if referee.seconds > seconds:
            raise LimitReached

    parent = os.getppid()
    signal.signal(signal.SIGVTALRM, look)
    signal.setitimer(signal.ITIMER_VIRTUAL, _TICK, _TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
