"""The operations of an OpenAPI document."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from querist.automata.errors import FormatError
from querist.drafting import names
from querist.drafting.schemas import Schemas, Table, listed, table
from querist.queries.systems.connectors.http.har import FORM, MULTIPART
from querist.queries.systems.connectors.http.json_paths import JsonPath

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    method: str
    path: str
    node: Table
    parameters: dict[tuple[str, str], Table]
    """By place, such as "query", and name."""
    security: Table
    """The schemes of the first way to be admitted."""
    media_type: str
    body: Table
    successes: list[Table]
    """The responses with a status below 400."""
    reply: Table
    """The schema of the first of them that is JSON."""
    sends: list[JsonPath]
    gives: list[JsonPath]

    @cached_property
    def tags(self) -> list[str]:
        return list(map(str, listed(self.node.get("tags"))))

    @cached_property
    def has_password(self) -> bool:
        return any(names.is_password(str(path[-1])) for path in self.sends)

    @cached_property
    def registers(self) -> bool:
        """Whether anyone can make an account with it."""
        if self.method != "POST" or self.security or not self.has_password:
            return False
        named = names.is_registration(f"{self.path} {self.name}")
        return named or re.search(r"/(user|account|member|customer)s?/?$", self.path) is not None

    @cached_property
    def logs_in(self) -> bool:
        return self.method == "POST" and not self.registers and names.is_login(self.path)


def operations(document: Table, schemas: Schemas) -> Iterator[Operation]:
    paths = document.get("paths")
    if not isinstance(paths, dict):
        raise FormatError("paths: this must be a table of paths and their operations")
    taken: set[str] = set()
    for path, entry in paths.items():
        if path.startswith("x-"):
            continue
        if not path.startswith("/") or not isinstance(entry, dict | None):
            raise FormatError(f"paths: {path!r:.80} must start with a slash, and hold a table")
        item = schemas.resolve(entry)
        for method, node in item.items():
            if method.lower() not in _METHODS:
                continue
            if not isinstance(node, dict):
                raise FormatError(f"paths.{path:.80}.{method}: an operation must be a table")
            given = re.sub(r"[^\w.-]+", "_", str(node.get("operationId") or "")).strip("_")
            name = names.unused(given or names.snake(f"{method} {path}"), taken)
            taken.add(name)
            inherited = {"security": document.get("security")} | node
            yield _operation(name, method.upper(), path, inherited, item, schemas)


def _operation(
    name: str, method: str, path: str, node: Table, item: Table, schemas: Schemas
) -> Operation:
    declared = map(
        schemas.resolve, [*listed(item.get("parameters")), *listed(node.get("parameters"))]
    )
    parameters = {
        (str(each.get("in")), str(each["name"])): each for each in declared if "name" in each
    }
    security = next((each for each in map(table, listed(node["security"])) if each), {})
    media_type, body = _preferred(schemas.resolve(node.get("requestBody")))
    responses = table(node.get("responses"))
    successes = [schemas.resolve(each) for code, each in responses.items() if code[:1] in "23"]
    replies = [content for kind, content in map(_preferred, successes) if "json" in kind]
    reply = schemas.flatten(replies[0].get("schema") if replies else None)
    sends, gives = list(schemas.scalars(body.get("schema"))), list(schemas.scalars(reply))
    return Operation(
        name,
        method,
        path,
        node,
        parameters,
        security,
        media_type,
        body,
        successes,
        reply,
        sends,
        gives,
    )


def _preferred(holder: Table) -> tuple[str, Table]:
    """The media type that is easiest to write, and its content."""
    content = table(holder.get("content"))
    order = ("application/json", "json", "*/*", FORM, MULTIPART, "")
    kind = next((kind for wanted in order for kind in content if wanted in kind.lower()), "")
    return "application/json" if kind == "*/*" else kind, table(content.get(kind))
