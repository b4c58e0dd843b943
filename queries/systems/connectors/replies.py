"""From the text of a reply to an output."""

import re
from collections.abc import Mapping

from querist.queries.systems.connectors.settings import Settings
from querist.queries.systems.connectors.variables import Variables


class Replies:
    """Applies the settings `capture`, `outputs`, `mask` and `keep`."""

    def __init__(self, settings: Settings, variables: Variables) -> None:
        self._settings, self._variables = settings, variables

    def output(self, reply: str) -> str:
        """Store what the captures find in a reply, and return its output."""
        self.capture(reply)
        return self.named(reply)

    def named(self, reply: str) -> str:
        """The name of the first of `outputs` that matches, else what is kept of the reply."""
        name = self.name(reply)
        if name is not None:
            return name
        text = self.masked(reply)
        kept = self.kept(text)
        return one_line(text if kept is None else kept)

    def capture(self, reply: str, own: Mapping[str, re.Pattern[str]] | None = None) -> None:
        """Store what the patterns find. `own` are those of the input that was sent."""
        for name, pattern in {**self._settings.capture, **(own or {})}.items():
            if found := pattern.search(reply):
                self._variables.capture(name, found[_group(found)])

    def name(self, reply: str) -> str | None:
        patterns = self._settings.outputs.items()
        return next((name for name, pattern in patterns if pattern.search(reply)), None)

    def masked(self, text: str, own: Mapping[str, re.Pattern[str]] | None = None) -> str:
        """`text` with ``<name>`` for each secret, captured value and match of a mask."""
        settings, variables = self._settings, self._variables
        patterns = [*{**settings.capture, **(own or {})}.items(), *settings.mask.items()]
        text, spared = variables.generalise(text), []
        if variables.has_secrets:
            # Secrets go first, or a mask could cut one into pieces too short to be recognised.
            # But a token that only begins like a secret must still fit the pattern that hides it.
            spared = variables.captured_spans(text)
            for _, pattern in patterns:
                spared += [found.span(_group(found)) for found in pattern.finditer(text)]
            text = variables.conceal(text, spared)
        for name, pattern in patterns:
            text = _replace(pattern, f"<{name}>", text)
        text = variables.name_captured(text)
        return variables.conceal(text) if spared else text

    def kept(self, text: str) -> str | None:
        found = self._settings.keep and self._settings.keep.search(text)
        return found[_group(found)] if found else None


def one_line(text: str) -> str:
    return text.replace("\n", " | ")


def _group(found: re.Match[str]) -> int:
    """A pattern means its first group that matched or, without one, all that it matched."""
    return next((i for i, text in enumerate(found.groups(), 1) if text is not None), 0)


def _replace(pattern: re.Pattern[str], new: str, text: str) -> str:
    def replaced(found: re.Match[str]) -> str:
        start, end = found.span(_group(found))
        return text[found.start() : start] + new + text[end : found.end()] if found[0] else ""

    return pattern.sub(replaced, text)
