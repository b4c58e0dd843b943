"""From an HTTP reply to an output."""

import re

from querist.queries.systems.connectors.http.json_paths import parse_json, text_at
from querist.queries.systems.connectors.http.settings import HttpSettings, Request
from querist.queries.systems.connectors.http.wire import Response
from querist.queries.systems.connectors.replies import Replies, one_line
from querist.queries.systems.connectors.variables import Variables

CLOSED = "closed"
REDIRECTS = frozenset({301, 302, 303, 307, 308})
_VALUES = re.compile(r"\?.*|#[^?]*=.*|;[^/?#]*=[^/?#]*|(?<=://)[^/?#]*@")
"""Where an address holds tokens and one-time values: ``user:pw@``, ``;sid=1``, ``?a``, ``#t=1``."""


class Outputs:
    """Captures from replies and names them, whether they are live or recorded."""

    def __init__(self, settings: HttpSettings, variables: Variables) -> None:
        self._keeps, self._variables = settings.keep is not None, variables
        self._replies = Replies(settings, variables)

    def read(self, request: Request, response: Response, origin: str) -> str:
        """Store what `response` gives the captures, and return its output."""
        whole = response.text
        self._replies.capture(whole, request.patterns)
        if request.json_paths and response.status < 400:
            document = parse_json(response.body)
            for name, path in request.json_paths.items():
                if (value := text_at(document, path)) is not None:
                    self._variables.capture(name, value)
        output = self._replies.name(whole)
        if output is None:
            output = self._spell_out(request, response, origin)
        return output if response.complete else f"{output} + {CLOSED}"

    def _spell_out(self, request: Request, response: Response, origin: str) -> str:
        replies, parts = self._replies, [str(response.status)]
        if response.status in REDIRECTS and (target := response.header("location")) is not None:
            target = _VALUES.sub("", target)
            if f"{target}/".startswith(f"{origin}/"):  # Workers' servers differ in their ports.
                target = target.removeprefix(origin)
            parts.append(replies.masked(target, request.patterns))
        if self._keeps and (kept := replies.kept(replies.masked(response.body, request.patterns))):
            parts.append(one_line(kept))
        return " ".join(parts)
