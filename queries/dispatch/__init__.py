"""Every call into a user's system or oracle: counted, limited in time, journalled, on workers.

This package speaks the user's symbols, and knows nothing of trees, hypotheses or votes.
"""

from querist.queries.dispatch.dispatcher import Dispatcher
from querist.queries.dispatch.jobs import Job, Reply
from querist.queries.dispatch.opening import DispatchSettings, open_dispatcher

__all__ = ["DispatchSettings", "Dispatcher", "Job", "Reply", "open_dispatcher"]
