"""The errors that querist raises on purpose."""


class QueristError(Exception):
    """Base of every deliberate error. Its message is one line that names the cause."""


class UsageError(QueristError, ValueError):
    """An argument or option cannot be used as given."""


class ModelError(QueristError, ValueError):
    """A model is malformed, or cannot do what was asked of it."""


class FormatError(QueristError, ValueError):
    """A file or text cannot be read or written."""


class LimitError(QueristError):
    """An input is past one of the stated limits."""
