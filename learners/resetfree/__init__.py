"""Learning a system that cannot be reset."""

from querist.learners.resetfree.homing import Homing

__all__ = ["Homing"]
