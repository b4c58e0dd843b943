"""A program as a function of named parameters."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from querist.automata.errors import UsageError
from querist.queries.systems.connectors import Command
from querist.queries.systems.connectors.processes import Child, ending
from querist.queries.systems.connectors.variables import REFERENCE


class Simulation(Command):
    """Runs `command` with ``{{name}}`` replaced by each argument, and no shell in between."""

    def __init__(
        self, command: Sequence[str], names: Iterable[str], *, status_only: bool, timeout: float
    ) -> None:
        variables = dict.fromkeys(names, "")
        self._again = partial(
            Simulation, command, list(variables), status_only=status_only, timeout=timeout
        )
        used = {name for argument in command[1:] for name in REFERENCE.findall(argument)}
        if unused := [name for name in variables if name not in used]:
            raise UsageError(f"the command's arguments do not use {{{{{unused[0]}}}}}")
        super().__init__(
            command=list(command),
            inputs=["unused"],
            variables=variables,
            answer="status" if status_only else "output",
            on_crash="crash",
            timeout=timeout,
        )

    def __call__(self, /, **arguments: Any) -> str:  # type: ignore[override]
        """What the program printed, and how it ended unless that was with status 0."""
        for name, value in arguments.items():
            self._variables.fixed[name] = str(int(value) if isinstance(value, bool) else value)
        output, status = super().__call__(()), self._child.process.returncode
        if status < 0:
            return ending(status).removeprefix("was ")
        if self.settings.answer == "status" or not output:
            return f"exit {status}"
        return f"{output} (exit {status})" if status else str(output)

    def spawn(self, index: int) -> Any:
        return self._again()

    def _start(self, arguments: Sequence[str], **options: Any) -> Child:
        self._child = super()._start(arguments, **options)
        return self._child
