"""The cookies of one site, kept as browsers keep them (RFC 6265, section 5)."""

import ipaddress
import math
import re
import time
from collections.abc import Iterable
from http.cookiejar import http2time  # type: ignore[attr-defined]
from typing import NamedTuple


class _Cookie(NamedTuple):
    value: str
    expires: float
    secure: bool


class CookieJar:
    """Text is Latin-1, one character for each byte, so a value goes back as it came."""

    def __init__(self) -> None:
        self._cookies: dict[tuple[str, str, str], _Cookie] = {}
        """By name, domain and path, in order of creation."""

    def clear(self) -> None:
        self._cookies.clear()

    def store(self, header: str, host: str, path: str) -> None:
        """Take in a ``Set-Cookie`` header of the reply to a request for `path` on `host`."""
        (name, value), *others = split_cookies(header) or [("", "")]
        attributes = {key.lower(): text for key, text in others}
        domain = attributes.get("domain", "").lower().removeprefix(".")
        if not name or (domain and not _within(host, domain)):
            return
        scope = attributes.get("path", "")
        if not scope.startswith("/"):
            scope = path.rpartition("/")[0] or "/"
        expires = http2time(attributes.get("expires", ""))
        if re.fullmatch(r"-?[0-9]+", age := attributes.get("max-age", "")):
            expires = time.time() + float(age)
        self._cookies[name, domain or host, scope] = _Cookie(
            value, math.inf if expires is None else expires, "secure" in attributes
        )

    def matching(self, host: str, path: str, secure: bool) -> list[tuple[str, str]]:
        """The names and values to send, those with longer paths first."""
        found = [
            (scope, name, cookie.value)
            for (name, domain, scope), cookie in self._cookies.items()
            if _within(host, domain)
            and (path == scope or path.startswith(scope.removesuffix("/") + "/"))
            and cookie.expires > time.time()
            and (secure or not cookie.secure)
        ]
        return [(name, value) for _, name, value in sorted(found, key=lambda each: -len(each[0]))]


def split_cookies(header: str) -> list[tuple[str, str]]:
    pairs = [part.partition("=") for part in header.split(";") if part.strip(" \t")]
    return [(name.strip(" \t"), value.strip(" \t")) for name, _, value in pairs]


def merge_cookies(*layers: Iterable[tuple[str, str]]) -> str:
    """A ``Cookie`` header. A name in a later layer replaces the same name in an earlier one."""
    merged: list[tuple[str, str]] = []
    for layer in map(list, layers):
        merged = [pair for pair in merged if pair[0] not in dict(layer)] + layer
    return "; ".join(f"{name}={value}" for name, value in merged)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _within(host: str, domain: str) -> bool:
    """All names of this machine count as one: querist itself calls it 127.0.0.1."""
    same_machine = domain == "localhost" and is_loopback(host)
    return host == domain or host.endswith(f".{domain}") or same_machine
