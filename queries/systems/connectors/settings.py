"""The settings that all connectors share, and errors that name the key at fault."""

import codecs
import difflib
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from querist.automata.errors import UsageError
from querist.queries.systems.connectors.control_settings import ControlSettings

T = TypeVar("T")


def _compiled(pattern: object) -> object:
    try:
        return re.compile(pattern) if isinstance(pattern, str) else pattern
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | Mapping) else value


def _arguments(value: object) -> object:
    if not isinstance(value, list | tuple):
        raise ValueError('write a list such as ["program", "--flag"]; no shell reads it')
    return [str(part) if type(part) is int or isinstance(part, Path) else part for part in value]


def _named(inputs: object) -> object:
    """Inputs that are only listed are their own messages."""
    if isinstance(inputs, list | tuple):
        if not all(isinstance(name, str) for name in inputs):
            raise ValueError("write a list of strings, or a table of names and messages")
        return {name: name for name in inputs}
    return inputs


def _folder(path: Path) -> Path:
    if not os.path.isdir(path):
        raise ValueError(f"there is no folder {path}")
    return path.resolve()


def known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"there is no text encoding {name!r}") from None
    return codecs.lookup(name).name


Pattern = Annotated[re.Pattern[str], BeforeValidator(_compiled)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
Arguments = Annotated[list[str], Field(min_length=1), BeforeValidator(_arguments)]
OneOrMore = Annotated[list[T], BeforeValidator(_listed)]
Inputs = Annotated[dict[str, T], Field(min_length=1), BeforeValidator(_named)]


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, coerce_numbers_to_str=True
    )


class Settings(Table, ControlSettings):
    folder: Annotated[Path, AfterValidator(_folder)] = Field(default_factory=Path.cwd)
    timeout: Seconds = 10
    on_timeout: str | None = None
    reset_command: Arguments | None = None
    independent: bool | None = None
    variables: dict[str, str] = Field(default_factory=dict)
    capture: dict[str, Pattern] = Field(default_factory=dict)
    outputs: dict[str, Pattern] = Field(default_factory=dict)
    mask: dict[str, Pattern] = Field(default_factory=dict)
    keep: Pattern | None = None

    @classmethod
    def checked(cls, keys: Mapping[str, object]) -> Self:
        """Errors never quote a value, which may be a secret."""
        try:
            return cls.model_validate(keys)
        except ValidationError as error:
            # A misspelt key is also a missing one, and the spelling is what needs mending.
            first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        where = [str(part) for part in first["loc"] if "[" not in str(part) or part in keys]
        cause = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
        cause = cause.replace("a valid dictionary", "a table")
        if first["type"] == "missing":
            cause = "this key is missing"
        elif first["type"] == "extra_forbidden":
            known = sorted(cls.model_fields) if len(where) == 1 else []
            close = difflib.get_close_matches(where[-1].lower(), known, n=1)
            cause = "there is no such key"
            if known:
                cause += f"; did you mean {close[0]}?" if close else f" among {', '.join(known)}"
        raise UsageError(f"{'.'.join(where)}: {cause}" if where else cause)

    def texts(self) -> Iterator[tuple[str, str]]:
        """Every string that may hold variables, with its dotted key."""
        pending: list[tuple[str, Any]] = [pair for pair in self if pair[0] != "variables"]
        for key, value in pending:
            if isinstance(value, str):
                yield key, value
            elif isinstance(value, list):
                pending += [(key, item) for item in value]
            elif isinstance(value, dict | Table):
                pending += [(f"{key}.{name}", item) for name, item in dict(value).items()]
