"""A program that is run once for each word."""

import os
import re
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, closing
from itertools import takewhile
from typing import IO, Annotated, Any, Literal

from pydantic import AfterValidator, field_validator, model_validator

from querist.automata.errors import UsageError
from querist.automata.text import TEXT
from querist.queries.systems.connectors.base import Connector
from querist.queries.systems.connectors.settings import Arguments, Inputs, Settings, known_encoding
from querist.queries.systems.connectors.transports.channel import MAX_REPLY_BYTES
from querist.queries.systems.connectors.variables import REFERENCE

_INTERPRETER = re.compile(r"\{\{ *python *\}\}|python[\d.]*|(?:ba|da|z)?sh|node|perl|php|ruby")
_NOT_STARTED = {
    126: "the command exits with status 126, which a shell gives for a program that it cannot run",
    127: "the command exits with status 127, which a shell gives for a program that it cannot find",
}


class CommandSettings(Settings):
    command: Arguments
    inputs: Inputs[str] = {}  # noqa: RUF012 (pydantic copies it)
    separator: str = ""
    answer: Literal["success", "status", "output"] = "success"
    on_crash: str | None = None
    encoding: Annotated[str, AfterValidator(known_encoding)] = "utf-8"

    @field_validator("inputs", mode="before")
    @classmethod
    def _characters(cls, inputs: object) -> object:
        return list(inputs) if isinstance(inputs, str) else inputs

    @field_validator("command", "reset_command")
    @classmethod
    def _word_stays_an_argument(cls, arguments: list[str] | None) -> list[str] | None:
        """Inside a longer argument, such as a script, a word could become code."""
        for index, argument in enumerate(arguments or ()):
            alone = index and re.fullmatch(r"(--?[\w-]+=)?\{\{\s*word\s*\}\}", argument)
            if "word" in REFERENCE.findall(argument) and not alone:
                raise ValueError("{{word}} must be a whole argument, or follow --option=")
        return arguments

    @model_validator(mode="after")
    def _patterns_need_output(self) -> "CommandSettings":
        for key in ("outputs", "mask", "keep", "capture"):
            if getattr(self, key) and self.answer != "output":
                raise ValueError(f'{key}: this has no effect without answer = "output"')
        return self


class Command(Connector[CommandSettings]):
    """A program that is run once for each word.

    The word is the argument ``{{word}}``, the content of ``{{file}}``, or standard input.
    """

    schema = CommandSettings
    provides = ("tmp", "word", "file")
    trouble: str | None = None
    """Why the last answer may say nothing about its word."""

    def _configure(self, settings: CommandSettings, worker: int) -> None:
        super()._configure(settings, worker)
        self.alphabet = tuple(settings.inputs) or TEXT

    def _check_program(self, key: str) -> None:
        """An interpreter that cannot find its script would pass for one that rejects every word."""
        super()._check_program(key)
        settings = self.settings
        program, script, *_ = *settings.command, ""
        interprets = _INTERPRETER.fullmatch(os.path.basename(program))
        fixed = settings.reset_command is None and re.fullmatch(r"[^-{][^{]*\.\w+", script)
        if key == "command" and interprets and fixed and not (settings.folder / script).exists():
            raise UsageError(f"command: there is no file {script} in {settings.folder}")

    def __call__(self, word: Iterable[str]) -> bool | int | str:
        settings, variables = self.settings, self._variables
        self._control.reset()
        word = self._control.permitted(word)
        self._control.pace()
        variables.fixed |= {"word": "", "file": ""}
        self._empty_scratch()
        inputs = settings.inputs  # Any other input is a character of a text, and stays as it is.
        text = settings.separator.join(
            variables.fill(inputs[n]) if n in inputs else n for n in word
        )
        if not all(name in inputs for name in word) and not self._can_take(text):
            return False
        variables.fixed["word"] = text
        self._record("sent", text.encode(settings.encoding))
        with ExitStack() as stack:
            streams: dict[str, Any] = {}
            if "file" in variables.used:
                path = variables.fixed["file"] = os.path.join(variables.fixed["tmp"], "word")
                with open(path, "wb") as file:
                    file.write(text.encode(settings.encoding))
            elif "word" not in variables.used:
                streams["stdin"] = stack.enter_context(tempfile.TemporaryFile())
                streams["stdin"].write(text.encode(settings.encoding))
                streams["stdin"].seek(0)
            if settings.answer == "output":
                streams["stdout"] = stack.enter_context(tempfile.TemporaryFile())
            self._run_reset_command(settings.timeout)
            child = stack.enter_context(closing(self._start(settings.command, **streams)))
            status = child.wait(settings.timeout)
            if status is None:
                return self._timed_out(f"{child.name} did not end")
            if status < 0:
                return self._crashed(child, status, settings.on_crash)
            self.trouble = _NOT_STARTED.get(status)
            if settings.answer == "output":
                return self._output(streams["stdout"])
            return status if settings.answer == "status" else status == 0

    def _can_take(self, text: str) -> bool:
        """Whether a text can reach the program at all. One that cannot is not accepted."""
        before = takewhile("--".__ne__, self.settings.command)
        if any(re.fullmatch(r"\{\{\s*word\s*\}\}", argument) for argument in before):
            raise UsageError(
                'any text may look like an option, so put "--" before {{word}} in the command, '
                "or use {{file}} or standard input"
            )
        encodable = text.encode(self.settings.encoding, "ignore").decode(self.settings.encoding)
        return text == encodable and not ("\0" in text and "word" in self._variables.used)

    def _output(self, file: IO[bytes]) -> str:
        file.seek(0)
        data = file.read(MAX_REPLY_BYTES + 1)
        self._record("received", data)
        if len(data) > MAX_REPLY_BYTES:
            raise self._fault(f"the output is longer than the limit of {MAX_REPLY_BYTES:,} bytes")
        text = data.decode(self.settings.encoding, "backslashreplace")
        return self._replies.output(text.replace("\r\n", "\n").rstrip("\n"))
