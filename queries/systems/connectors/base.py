"""What every connector does: settings, variables, a scratch folder, and copies for workers."""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar

from querist.automata.errors import UsageError
from querist.queries.errors import SystemFault
from querist.queries.systems.connectors.control import Control
from querist.queries.systems.connectors.processes import Child, ending
from querist.queries.systems.connectors.replies import Replies
from querist.queries.systems.connectors.settings import Settings
from querist.queries.systems.connectors.variables import PLACES, REFERENCE, Variables

S = TypeVar("S", bound=Settings)


class Traffic(NamedTuple):
    """Bytes as they were sent or received, secrets included."""

    time: float
    direction: Literal["sent", "received"]
    data: bytes
    connection: str


class Connector(Generic[S]):
    schema: type[S]
    provides: ClassVar[tuple[str, ...]] = ("tmp",)
    """The variables whose values the connector chooses."""
    step_timeout = None
    """A connector keeps its own deadlines, and knows which ones are ordinary outputs."""
    alphabet: Sequence[str]
    traffic: list[Traffic] | None = None
    """Set this to a list to have the connector add to it."""

    def __init__(self, /, **settings: Any) -> None:
        self._configure(self.schema.checked(settings), 0)
        for key in ("command", "server", "reset_command"):
            self._check_program(key)

    def _configure(self, settings: S, worker: int) -> None:
        self.settings, self.worker = settings, worker
        self._variables = Variables(settings, worker, self.provides)
        self._replies = Replies(settings, self._variables)
        self._control = Control(settings, self._variables, getattr(settings, "inputs", ()))
        self._has_answered = False
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def _check_program(self, key: str) -> None:
        arguments = getattr(self.settings, key, None)
        if arguments is None or set(REFERENCE.findall(arguments[0])) & set(self.provides):
            return
        program = self._variables.fill(arguments[0])
        if not shutil.which(self.settings.folder / program if os.sep in program else program):
            raise UsageError(f"{key}: there is no program {arguments[0]!r} that can be run")

    def __getstate__(self) -> tuple[S, int]:
        return self.settings, self.worker

    def __setstate__(self, state: tuple[S, int]) -> None:
        self._configure(*state)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.alphabet)} inputs>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def fingerprint(self) -> str:
        """Covers what decides the answers. A longer wait or a renewed token resumes a journal."""
        waits = {"startup"} if self.settings.on_timeout else {"startup", "timeout"}
        used, values = self._variables.used, self._variables.fixed
        described: list[object] = [
            self.settings.model_dump(mode="json", exclude={"independent", *waits}),
            [values[name] for name in used if name.startswith("env.") and used[name] & PLACES],
        ]
        described += self._code_digests()
        # Settings may hold a password, which a quick hash would let someone guess.
        digest = hashlib.scrypt(
            json.dumps(described).encode(), salt=b"querist", n=1 << 13, r=8, p=1
        )
        return f"{type(self).__name__} {digest[:12].hex()}"

    def _code_digests(self) -> list[str]:
        """One for each file of the user's that the settings name to make or read messages."""
        names = [getattr(self.settings, key, None) for key in ("encode", "decode")]
        files = [self.settings.folder / n.rpartition(":")[0] for n in names if isinstance(n, str)]
        return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()]

    def spawn(self, index: int) -> Self:
        """The instance for worker `index`. It shares no state with those of other workers."""
        independent = self.settings.independent
        if independent is None:
            independent = "worker" in self._variables.used or self._isolated(index)
        if index and not independent:
            raise UsageError(
                "several workers would share one system's state: give each its own (with `server`, "
                "a list of addresses or {{worker}}), or set independent = true if they cannot "
                "affect each other"
            )
        twin = object.__new__(type(self))
        twin._configure(self.settings, index)
        return twin

    def _isolated(self, index: int) -> bool:
        """Whether the settings show that worker `index` gets a system of its own."""
        return self.settings.reset_command is None or "tmp" in self._variables.used

    def close(self) -> None:
        self._control.close()
        self._remove_scratch()

    def _remove_scratch(self) -> None:
        if self._scratch is not None:
            self._scratch.cleanup()
            self._scratch = None

    def _empty_scratch(self) -> None:
        if self._variables.used.keys() & {"tmp", "file"}:
            self._remove_scratch()
            self._scratch = tempfile.TemporaryDirectory("", "querist-", ignore_cleanup_errors=True)
            self._variables.fixed["tmp"] = self._scratch.name

    def _start(self, arguments: Sequence[str], **options: Any) -> Child:
        filled = list(map(self._variables.fill, arguments))
        try:
            return Child(filled, self.settings.folder, **options)
        except SystemFault as fault:
            raise self._fault(str(fault)) from None

    def _run_reset_command(self, seconds: float) -> None:
        if self.settings.reset_command is not None:
            with closing(self._start(self.settings.reset_command)) as child:
                status = child.wait(seconds)
                if status != 0:
                    what = f"took more than {seconds:g} s" if status is None else ending(status)
                    raise self._fault(f"reset_command {what}{child.last_words()}")

    def _record(
        self, direction: Literal["sent", "received"], data: bytes, connection: str = ""
    ) -> None:
        self._has_answered |= direction == "received"
        if self.traffic is not None:
            self.traffic.append(Traffic(time.monotonic(), direction, data, connection))

    def conceal(self, text: str) -> str:
        """`text` without the values of the environment variables that the settings use."""
        return self._variables.conceal(text)

    def _fault(self, message: str) -> SystemFault:
        return SystemFault(self._variables.conceal(message))

    def _excerpt(self, text: str) -> str:
        """Secrets go before the text is cut, since half of one would not be recognised."""
        return f"{self._variables.conceal(text)!r:.120}"

    def _timed_out(self, what: str) -> str:
        """The output that stands for a missed deadline, if the settings name one."""
        if self.settings.on_timeout is None:
            raise self._fault(
                f"{what} within {self.settings.timeout:g} s; raise `timeout`, or set `on_timeout` "
                "if silence is an ordinary output"
            )
        return self.settings.on_timeout

    def _crashed(self, child: Child, status: int, on_crash: str | None) -> str:
        if on_crash is None:
            raise self._fault(
                f"{child.name} {ending(status)}{child.last_words()}; "
                "set `on_crash` to learn crashes as an output"
            )
        return on_crash
