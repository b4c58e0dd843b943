"""From a message to bytes, and from bytes to frames and to the text that outputs are made of."""

import inspect
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from querist.automata.errors import UsageError
from querist.queries.errors import SystemFault
from querist.queries.systems.connectors.dialogues.framing import FORMATS, Framing, laid_out, until
from querist.queries.systems.connectors.dialogues.layouts import Layout
from querist.queries.systems.connectors.dialogues.messages import DialogueSettings
from querist.queries.systems.connectors.variables import REFERENCE, Variables
from querist.queries.systems.importing import resolve


class Codec:
    def __init__(self, settings: DialogueSettings, variables: Variables) -> None:
        """Checks every message and pattern, and imports nothing of the user's."""
        self._settings, self._variables = settings, variables
        self._functions: dict[str, Callable[[Any], Any]] = {}
        self._state: dict[Any, Any] = {}
        self._envelope: Layout | None = None
        """The frame around each text, in both directions."""
        self._layouts: dict[str, Layout] = {}
        self._names: dict[str, Layout] = {}
        with _blaming(str(settings.ending)):
            self.framing = self._framing()
        for name, source in settings.replies.items():
            with _blaming(f"replies.{name}"):
                self._names[name] = Layout(source)
                self._names[name].check_pattern(open_ended=True)
        for key, message in settings.messages():
            if message.send is not None and settings.encode is None:
                with _blaming(f"{key}.send"):
                    self._check_message(message.send)

    def _framing(self) -> Framing | None:
        settings = self._settings
        encoding = "latin-1" if settings.binary else settings.encoding
        if settings.prompt is not None:
            return until(rb"(?:\A|\n)" + re.escape(settings.prompt.encode(encoding)) + rb"\Z")
        if settings.until is not None:
            return until(settings.until.pattern.encode(encoding))
        if settings.frame is None:
            return FORMATS[settings.format] if settings.ending else None
        if not settings.frame.strip() or REFERENCE.search(settings.frame):
            raise ValueError('write the shape of every frame, such as "?? len16(...)"')
        layout = Layout(settings.frame)
        layout.check_pattern(open_ended=False)
        if not settings.binary:
            if settings.frame.count("...") != 1:
                raise ValueError("mark the place of the text with ...")
            layout.check_message(b"")
            self._envelope = layout
        return laid_out(layout)

    def _check_message(self, template: str) -> None:
        if self._settings.binary:
            self._layouts[template] = Layout(template)
            self._layouts[template].check_message()
        else:
            template.encode(self._settings.encoding)

    def reset(self) -> None:
        """Empty the state of the user's functions, which are imported the first time."""
        self._state.clear()
        for key in {"encode", "decode"} - self._functions.keys():
            if (function := getattr(self._settings, key)) is not None:
                self._functions[key] = self._load(key, function)

    def _load(self, key: str, function: Any) -> Callable[[Any], Any]:
        if isinstance(function, str):
            place = (
                os.path.join(self._settings.folder, function) if ".py:" in function else function
            )
            try:
                function = resolve(place)
            except UsageError as error:
                raise UsageError(f"{key}: {error}") from error
        if not callable(function):
            raise UsageError(f"{key}: this is not a function")
        try:
            takes_state = "state" in inspect.signature(function).parameters
        except ValueError:  # Some built-in functions have no signature.
            takes_state = False
        return partial(function, state=self._state) if takes_state else function

    def encode(self, template: str) -> bytes:
        settings, fill = self._settings, self._variables.fill
        if settings.encode is not None:
            return bytes(self._call("encode", fill(template), bytes | bytearray))
        try:
            if settings.binary:
                return self._layouts[template].build(fill)
            data = (fill(template, _one_line) + settings.newline).encode(settings.encoding)
            return self._envelope.build(fill, data) if self._envelope else data
        except UnicodeError:
            raise SystemFault(f"a variable's value is not valid {settings.encoding}") from None
        except ValueError as error:
            raise SystemFault(f"cannot build a message: {error}") from None

    def decode(self, frame: bytes) -> str | None:
        """The text of a whole frame, or None if it is to be ignored."""
        settings = self._settings
        text: str | None
        if settings.decode is not None:
            text = self._call("decode", frame, str | None)
        else:
            body = self._envelope.body(frame) if self._envelope else frame
            text = self._by_fields(frame) or self.plain(body)
        return None if text is None or (settings.ignore and settings.ignore.search(text)) else text

    def plain(self, data: bytes) -> str:
        """The text of any bytes, such as part of a frame."""
        settings = self._settings
        if settings.binary:
            return data.hex(" ")
        text = data.decode(settings.encoding, "backslashreplace").replace("\r\n", "\n")
        return text.removesuffix(settings.prompt or "").rstrip("\n")

    def _by_fields(self, frame: bytes) -> str | None:
        for name, layout in self._names.items():
            try:
                fields = layout.fields(frame, self._variables.fill)
            except ValueError as error:
                raise SystemFault(f"replies.{name}: {error}") from None
            if fields is not None:
                return " ".join([name, *map("=".join, fields)])
        return None

    def _call(self, key: str, argument: object, returns: Any) -> Any:
        try:
            result = self._functions[key](argument)
        except Exception as error:
            message = f"`{key}` raised {type(error).__name__}: {error}"
            raise SystemFault(self._variables.conceal(message)) from None
        if not isinstance(result, returns):
            wanted = "bytes" if key == "encode" else "a string or None"
            raise SystemFault(f"`{key}` must return {wanted}, not {type(result).__name__}")
        return result


def _one_line(value: str) -> str:
    if "\n" in value or "\r" in value:
        raise SystemFault("a variable holds a line break, which would split its message in two")
    return value


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise UsageError(f"{key}: this is not valid in the `encoding`") from None
    except (ValueError, re.error) as error:
        raise UsageError(f"{key}: {error}") from None
