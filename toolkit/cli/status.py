"""What the commands' exit statuses mean."""

from enum import IntEnum

from querist.queries.budget import StopReason


class Status(IntEnum):
    OK = 0
    DIFFERENT = 1
    """A difference or a violation was found."""
    BAD_INPUT = 2
    UNFINISHED = 3
    """A limit ended the run before testing did."""
    FAULT = 4
    INTERRUPTED = 130

    @classmethod
    def after(cls, reason: StopReason) -> "Status":
        return {
            StopReason.CONVERGED: cls.OK,
            StopReason.FAULT: cls.FAULT,
            StopReason.INTERRUPTED: cls.INTERRUPTED,
        }.get(reason, cls.UNFINISHED)
