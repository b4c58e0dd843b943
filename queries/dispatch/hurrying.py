"""How much of a hurried walk to take again after a surprise, and when to stop hurrying.

A step that waits in full collects whatever the hurried steps before it missed. If it still has its
expected output, they are all confirmed. A surprise is therefore settled once the step before it
has waited too. But hurry itself may have caused it, as it does with a rate limit, so the first
surprise of each kind is taken again with all its new steps waiting. Once hurry is known to
change the system's answers, none that was heard so far can be trusted, and the run begins again.
"""

from collections.abc import Callable, Hashable

from querist.automata.symbols import UNKNOWN, identity
from querist.queries.dispatch.jobs import Job, Reply
from querist.queries.errors import LateReply

_MISLED, _MISLED_SHARE = 3, 0.1  # Hurried walks that gave other outputs, before hurrying ends.


class HurryEnded(LateReply):
    """Steps are no longer hurried, and the answers of this leg of the run are void."""


class Hurrying:
    def __init__(self, waits_for_silence: Callable[[], bool]) -> None:
        self._waits_for_silence = waits_for_silence
        self._harms = False
        self._walks = self._misled = 0
        self._genuine: set[Hashable] = set()  # The kinds of surprise that have come unhurried too.

    @property
    def pays(self) -> bool:
        """Whether to hurry the steps that have an expected output."""
        return not self._harms and self._waits_for_silence()

    def count(self, job: Job) -> None:
        self._walks += job.hurried > 0

    def again(self, job: Job, surprised: Reply) -> Job:
        """`job`, which begins with a reset, with fewer hurried steps than when it was surprised."""
        # Steps that were seen before may be hurried once more, but for the last.
        hurried = job.known - 1 if job.hurried >= job.known > 1 else 0
        if surprised.failure is None and _kind(surprised) in self._genuine:
            hurried = max(hurried, min(_steps_taken(surprised, job) - 2, job.hurried - 1))
        return job._replace(hurried=hurried)

    def compare(self, hurried: Reply, again: Reply) -> None:
        """Stop hurrying a system that then behaves differently, and say so as `again`'s failure."""
        # A wrong prediction shifts replies too, but then the second try is surprised as well.
        if again.unsettled or again.failure is not None:
            return
        pairs = zip(again.outputs[: _steps_taken(hurried, again.job)], again.job.expected)
        if all(b is UNKNOWN or identity(a) == identity(b) for a, b in pairs):
            self._misled += 1
            self._genuine.clear()
            if not self._harms and self._misled >= max(_MISLED, _MISLED_SHARE * self._walks):
                again.failure = self._stop("the system behaves differently when hurried")
        elif hurried.failure is None:
            self._genuine.add(_kind(hurried))

    def rule_out(self) -> None:
        """Answers disagree. If any were hurried, raise `HurryEnded` to hear them all unhurried."""
        if self._walks and self.pays:
            raise self._stop("answers disagreed, which hurry may have caused")

    def _stop(self, reason: str) -> HurryEnded:
        self._harms = True
        return HurryEnded(f"{reason}; every step then waited in full", corrected=True)


def _steps_taken(reply: Reply, whole: Job) -> int:
    """How far into `whole`, which is its job from the reset on, a reply got."""
    return len(whole.inputs) - len(reply.job.inputs) + len(reply.outputs)


def _kind(surprised: Reply) -> Hashable:
    """The expected and the real output of the last step."""
    last = len(surprised.outputs) - 1
    return identity(surprised.job.expected_of_each()[last]), identity(surprised.outputs[last])
