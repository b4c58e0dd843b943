"""Starting from what is known: earlier models of a system, and recorded sessions.

A hint only chooses what to ask. Its words are run on the live system like any other test, so a
stale hint costs a few queries and never enters the model. `Guide` does the asking, for every
learner of a machine, and `with_hints` relates the result to the hints.
"""

from querist.learners.hints.guide import Guide, guide_for
from querist.learners.hints.models import known_difference, step_texts
from querist.learners.hints.outcome import with_hints

__all__ = ["Guide", "guide_for", "known_difference", "step_texts", "with_hints"]
