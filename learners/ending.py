"""The one reason why a run stopped, whatever it was after."""

from collections.abc import Callable
from typing import NamedTuple

from querist.automata.errors import QueristError
from querist.queries.budget import Stop, StopReason
from querist.queries.dispatch import Dispatcher
from querist.queries.dispatch.instance import Hung
from querist.queries.errors import (
    JournalError,
    NondeterminismError,
    StaleJournalError,
    SystemFault,
)


class Ending(NamedTuple):
    reason: StopReason
    message: str
    error: QueristError | None = None
    """The fault, or the `Stop`, that ended the run."""

    @property
    def abrupt(self) -> bool:
        """Whether the queries under way are to be cut short."""
        return self.reason in (StopReason.INTERRUPTED, StopReason.FAULT, StopReason.MAX_SECONDS)


def run_to_end(dispatcher: Dispatcher, work: Callable[[], Ending]) -> Ending:
    """Turn a spent budget, Ctrl-C or a fault into an ending. Only convergence ends the journal."""
    try:
        ending = work()
        if ending.reason is StopReason.CONVERGED and dispatcher.log is not None:
            dispatcher.log.journal.finish()
    except Stop as stop:
        return Ending(stop.reason, str(stop), stop)
    except KeyboardInterrupt:
        return Ending(StopReason.INTERRUPTED, "interrupted")
    except Hung:  # The step returned just as its time ran out.
        late = SystemFault("a step of the system took longer than step_timeout")
        return Ending(StopReason.FAULT, str(late), late)
    except StaleJournalError:
        raise
    except (SystemFault, JournalError, NondeterminismError) as fault:
        return Ending(StopReason.FAULT, str(fault), fault)
    return ending
