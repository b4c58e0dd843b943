"""Which operation's reply gives the value that another operation needs."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from querist.drafting import names
from querist.drafting.operations import PLACEHOLDER, Operation
from querist.drafting.schemas import Schemas, pointer, table
from querist.queries.systems.connectors.http.json_paths import format_path


class Origin(NamedTuple):
    operation: Operation
    capture: str
    """A JSON path or a pattern."""


class Dataflow:
    """The document's `links` are believed first, then the shape of paths, then equal names."""

    def __init__(self, operations: list[Operation], schemas: Schemas) -> None:
        self._operations = operations
        self._creators = [each for each in operations if each.method == "POST"]
        self._links: dict[tuple[str, str], list[Origin]] = {}
        for source in operations:
            for response in source.successes:
                for link in map(schemas.resolve, table(response.get("links")).values()):
                    target = str(link.get("operationId") or unquote(str(link.get("operationRef"))))
                    for name, expression in table(link.get("parameters")).items():
                        if capture := _capture_of(str(expression), source):
                            key = target, re.sub(r"^(path|query|header)\.", "", name)
                            self._links.setdefault(key, []).append(Origin(source, capture))

    def of_parameter(self, operation: Operation, name: str) -> list[Origin]:
        reference = f"#/paths/{operation.path.replace('/', '~1')}/{operation.method.lower()}"
        for target in (str(operation.node.get("operationId")), reference):
            if (target, name) in self._links:
                return self._links[target, name]
        before, found, _ = operation.path.partition(f"{{{name}}}")
        for creator in self._creators if found else ():
            if _shape(creator.path) == _shape(before) and (origin := _created(creator, name)):
                return [origin]
        return self.of_field(operation, name, in_path=bool(found))

    def of_field(self, operation: Operation, name: str, in_path: bool = False) -> list[Origin]:
        """For a name such as ``petId``, ``refresh_token`` or ``X-CSRF-Token``."""
        wanted = names.snake(name)
        others = [each for each in self._operations if each is not operation]
        if names.is_csrf(name):
            return [
                Origin(each, capture)
                for each in others
                for capture in [
                    *(format_path(path) for path in each.gives if names.is_csrf(str(path[-1]))),
                    *(_header(header) for header in _headers(each) if names.is_csrf(header)),
                ][:1]
            ]
        creators = [each for each in others if each.method == "POST"]
        for creator in creators:
            thing = collection(creator.path)
            if wanted.removesuffix("s") == f"{thing}_id" and (origin := _created(creator, "id")):
                return [origin]
        specific = "_" in wanted and (names.is_id(name) or wanted.endswith("token"))
        if wanted == "id" or not (in_path or specific):
            return []
        found = [
            Origin(creator, format_path(path))
            for creator in creators
            if not any(names.snake(str(path[-1])) == wanted for path in creator.sends)
            or creator.registers
            for path in creator.gives
            if names.snake(str(path[-1])) == wanted and len(path) <= 2
            if f"{{{name}}}" not in creator.path
        ]
        if names.is_user(name):
            return [each for each in found if each.operation.registers][:1]
        return found if wanted.endswith("token") else found[:1]

    def of_token(self) -> list[Origin]:
        """The logins and registrations that return a token."""
        found = []
        for each in self._creators:
            if each.logs_in or each.registers:
                paths = [path for path in each.gives if names.is_token(str(path[-1]))]
                if paths:
                    found.append(Origin(each, format_path(paths[0])))
                elif each.logs_in and not each.gives:
                    found.append(Origin(each, r'"(?:access_?[tT]oken|token|jwt)":\s*"([^"]+)"'))
        return found


@lru_cache(4096)
def collection(path: str) -> str:
    """What a path holds: "pet" for ``/v2/pets/``."""
    return names.singular(names.snake(_shape(path).rpartition("/")[2]))


def _created(creator: Operation, name: str) -> Origin | None:
    """Where the reply names the thing that was made."""
    wanted, thing = names.snake(name), collection(creator.path)
    keys = [wanted, wanted.removeprefix(f"{thing}_")]
    keys += ["id", f"{thing}_id", "uuid"] if wanted.endswith("id") else []
    paths = [path for path in creator.gives if names.snake(str(path[-1])) in keys]
    if paths:
        best = min(paths, key=lambda path: (len(path), keys.index(names.snake(str(path[-1])))))
        return Origin(creator, format_path(best))
    if "location" in map(str.lower, _headers(creator)):
        return Origin(creator, r"(?ms)\A2.*?^location: [^?\s]*/([^/?\s]+)")
    if creator.gives:
        return None
    # The reply has no schema, as when a FastAPI function does not declare what it returns.
    choice = "|".join(map(re.escape, sorted({name, *keys})))
    return Origin(creator, rf'(?s)\A[23].*?"(?:{choice})":\s*"?([^",}}\s]+)')


def _capture_of(expression: str, source: Operation) -> str | None:
    if expression.startswith("$response.header."):
        return _header(expression.removeprefix("$response.header."))
    if expression.startswith("$response.body#"):
        path = pointer(unquote(expression.partition("#")[2]))
        of_list = source.reply.get("type") == "array" and path and isinstance(path[0], str)
        return format_path((0, *path) if of_list else path)
    return None


def _headers(operation: Operation) -> list[str]:
    return [name for response in operation.successes for name in table(response.get("headers"))]


def _header(name: str) -> str:
    return f"(?m)^{re.escape(name.lower())}: (.+)"


@lru_cache(4096)
def _shape(path: str) -> str:
    return PLACEHOLDER.sub("{}", path).rstrip("/")
