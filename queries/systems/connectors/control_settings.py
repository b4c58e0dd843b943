"""The settings that decide when an input is sent, and how many captured values are kept."""

import operator
import os
from collections.abc import Collection
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr

MAX_REMEMBERED = 100

Names = Annotated[
    list[str], BeforeValidator(lambda value: [value] if type(value) is str else value)
]


def optional(**options: Any) -> Any:
    """A field that is no part of a system's fingerprint while it is empty."""
    return Field(exclude_if=operator.not_, **options)


class Precondition(BaseModel):
    """When an input may be sent. A step is written ``input`` or ``input/output``."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    after: Names = Field(default_factory=list)
    """The steps that allow the input."""
    until: Names = Field(default_factory=list)
    """The steps that forbid it."""
    initially: bool | None = None
    """Whether it is allowed after a reset. By default, only if there is no `after`."""
    needs: Names = Field(default_factory=list)
    """The captures that must hold a value."""
    room: Names = Field(default_factory=list)
    """The captures that must hold fewer values than they can."""
    at_most: Annotated[int, Field(ge=1)] | None = None
    """How often it may be sent between two resets."""


class ControlSettings(BaseModel):
    model_config = ConfigDict(defer_build=True)

    rate_limit: Annotated[float, Field(ge=1e-4)] | None = Field(default=None, exclude=True)
    preconditions: dict[str, Precondition] = optional(default_factory=dict)
    remember: dict[str, Annotated[int, Field(ge=1, le=MAX_REMEMBERED)]] = optional(
        default_factory=dict
    )
    _identity: str = PrivateAttr(default_factory=lambda: os.urandom(12).hex())

    @property
    def identity(self) -> str:
        """A random name that all copies of these settings share, also in other processes."""
        return self._identity

    def captured_by_inputs(self) -> Collection[str]:
        """The variables that single inputs capture, beside those of the `capture` table."""
        return ()
