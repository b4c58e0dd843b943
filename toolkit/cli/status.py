"""What the commands' exit statuses mean."""

from enum import IntEnum

from querist.queries.budget import StopReason


class Status(IntEnum):
    OK = 0
    DIFFERENT = 1
    """A difference or a violation was found."""
    BAD_INPUT = 2
    UNFINISHED = 3
    """The run ended before testing did, or established nothing."""
    FAULT = 4
    INTERRUPTED = 130

    @classmethod
    def after(cls, reason: StopReason) -> "Status":
        return {
            StopReason.CONVERGED: cls.OK,
            StopReason.DIFFERENT: cls.DIFFERENT,
            StopReason.FAULT: cls.FAULT,
            StopReason.INTERRUPTED: cls.INTERRUPTED,
        }.get(reason, cls.UNFINISHED)
