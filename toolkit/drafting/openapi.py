"""A description from an OpenAPI 3 document."""

import re
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

from querist.automata.errors import FormatError
from querist.drafting import names
from querist.drafting.dataflow import Dataflow, Origin, collection
from querist.drafting.draft import FRESH, FRESH_PASSWORD, ID_IN_PATH, Draft, Input, in_url
from querist.drafting.operations import PLACEHOLDER, Operation, operations
from querist.drafting.schemas import NIL_UUID, Schemas, Table, as_text, listed, table
from querist.drafting.selection import Selection
from querist.queries.systems.connectors.http.cookies import is_loopback
from querist.queries.systems.connectors.http.har import FORM, MULTIPART
from querist.queries.systems.connectors.http.retrying import SAFE_METHODS

_MAX_CHOICES = 4


def from_openapi(document: Table, selection: Selection) -> Draft:
    version = str(document.get("openapi") or document.get("swagger"))
    if not version.startswith("3"):
        raise FormatError(f"this is version {version:.20} of OpenAPI; convert it to version 3")
    title = table(document.get("info")).get("title") or "An application"
    draft = Draft(f"{title!s:.100}, described by `querist init` from its OpenAPI document.")
    draft.url = _address(document)
    _Writer(document, draft).write(selection)
    return draft


def _address(document: Table) -> str:
    """The first server on this machine, else the first."""
    urls: list[tuple[bool, int, str]] = []
    for server in map(table, listed(document.get("servers"))):
        url = str(server.get("url", ""))
        for name, variable in table(server.get("variables")).items():
            url = url.replace(f"{{{name}}}", str(table(variable).get("default", "")))
        try:
            urls.append((not is_loopback(urlsplit(url).hostname or ""), len(urls), url))
        except ValueError:
            raise FormatError("servers: an entry's `url` is not a URL") from None
    return min(urls)[2] if urls else ""


class _Writer:
    """Makes an input of each chosen operation, and of those whose replies they need."""

    def __init__(self, document: Table, draft: Draft) -> None:
        self._draft = draft
        self._schemas = Schemas(document, draft)
        self._schemes = table(table(document.get("components")).get("securitySchemes"))
        self._operations = list(operations(document, self._schemas))
        self._flow = Dataflow(self._operations, self._schemas)
        self._tokens = self._flow.of_token()
        self._registrations = [each for each in self._operations if each.registers]
        self._logins = [each for each in self._operations if each.logs_in]
        self._variables: dict[object, str] = {}
        self._captures: dict[Operation, dict[str, str]] = {}
        self._wanted: list[Operation] = []

    def write(self, selection: Selection) -> None:
        draft = self._draft
        resets = [each for each in self._operations if names.is_reset(each.method, each.path)][:1]
        chosen = selection.apply([each for each in self._operations if each not in resets])
        self._wanted = [*resets, *chosen]
        written = {each: self._input(each) for each in self._wanted}  # The list grows meanwhile.
        for operation in self._operations:
            if (request := written.get(operation)) is None:
                continue
            request.capture = self._captures.get(operation, {})
            if operation in resets:
                draft.reset.append(request)
                continue
            if operation not in chosen:
                request.comments.append("Not chosen, but other inputs need it.")
            draft.inputs[operation.name] = request
            self._add_choices(operation, request)

    def _add_choices(self, operation: Operation, request: Input) -> None:
        """A body that is one of a few words gives an input for each."""
        words = listed(self._schemas.flatten(operation.body.get("schema")).get("enum"))
        for word in words if "json" in request.body and len(words) <= _MAX_CHOICES else ():
            if isinstance(word, str) and word.isidentifier() and word != request.body["json"]:
                name = names.unused(f"{operation.name}_{word}", self._draft.inputs)
                self._draft.inputs[name] = replace(request, comments=[], body={"json": word})

    def _want(self, needed: list[Operation]) -> None:
        self._wanted += [each for each in dict.fromkeys(needed) if each not in self._wanted]

    def _input(self, operation: Operation) -> Input:
        summary = str(operation.node.get("summary") or "")
        request = Input("", [summary[:200]] if summary else [])
        parts = PLACEHOLDER.split(operation.path.partition("#")[0])
        parts[::2] = [quote(part, safe="/:@!$&'()*+,;=%?") for part in parts[::2]]
        parts[1::2] = [self._path_value(operation, name) for name in parts[1::2]]
        places: dict[str, dict[str, str]] = {"query": {}, "header": {}, "cookie": {}}
        for (place, name), parameter in operation.parameters.items():
            needed = parameter.get("required") or names.is_csrf(name)
            needed = needed or (place, name.lower()) == ("header", "authorization")
            if place in places and needed:
                places[place] |= self._parameter(operation, place, name, parameter)
        for name in operation.security:
            for place, key, value in self._credentials(name):
                places.get(place, {})[key] = value
        request.headers = places["header"]
        if places["cookie"]:
            request.headers["Cookie"] = "; ".join(
                f"{quote(k)}={v}" for k, v in places["cookie"].items()
            )
        query = "&".join(f"{quote(k, '[]')}={in_url(v)}" for k, v in places["query"].items())
        request.send = f"{operation.method} {''.join(parts)}" + (f"?{query}" if query else "")
        if operation.media_type:
            self._add_body(request, operation)
        if operation.logs_in and operation.has_password:
            self._want(self._registrations[:1])
        return request

    def _path_value(self, operation: Operation, name: str) -> str:
        parameter = operation.parameters.get(("path", name), {})
        schema = self._schemas.flatten(parameter.get("schema"))
        thing = collection(operation.path.partition(f"{{{name}}}")[0])
        label = f"{thing}_{name}" if names.snake(name) in ("id", "uuid", "pk", "name") else name
        origins = self._flow.of_parameter(operation, name)
        if origins and any(each.operation.method != "GET" for each in origins):
            self._draft.mask["id"] = ID_IN_PATH
            return self._captured(label, origins, schema)
        override = partial(self._override, operation, "path")
        example = as_text(self._schemas.example(parameter, name, override))
        named = "".join(operation.path.partition(f"{{{name}}}")[:2])
        methods = {each.method for each in self._operations if each.path.rstrip("/") == named}
        if example == FRESH and not methods & {"PUT", "POST"}:  # Nothing would make that name.
            example = "example"
            self._draft.note(f"Under [variables], give {names.snake(label)} a value that exists.")
        if "{{" in example:
            return in_url(example)
        if operation.method not in SAFE_METHODS and operation.name not in self._draft.lasting:
            self._draft.lasting.append(operation.name)
        if label not in self._variables:
            self._variables[label] = self._draft.variable(label, example)
        return self._record(self._variables[label], origins)

    def _parameter(
        self, operation: Operation, place: str, name: str, parameter: Table
    ) -> dict[str, str]:
        if place == "header" and name.lower() in ("accept", "content-type"):
            return {}  # As the specification says.
        if place == "header" and name.lower() == "authorization":
            return {"Authorization": f"Bearer {self._token('token')}"}
        if place == "cookie" and self._logins:
            self._want(self._logins)
            return {}
        if origins := self._flow.of_parameter(operation, name):
            return {
                name: self._captured(name, origins, self._schemas.flatten(parameter.get("schema")))
            }
        value = self._schemas.example(parameter, name, partial(self._override, operation, place))
        if not isinstance(value, dict):
            return {name: as_text(value)}
        deep = parameter.get("style") == "deepObject"
        return {f"{name}[{key}]" if deep else key: as_text(part) for key, part in value.items()}

    def _credentials(self, name: str) -> list[tuple[str, str, str]]:
        """The place, name and value of what a security scheme asks for."""
        scheme = self._schemas.resolve(self._schemes.get(name))
        kind, key = scheme.get("type"), str(scheme.get("name"))
        if kind == "mutualTLS":
            self._draft.note("Set `client_certificate` and `client_key`.")
            return []
        if kind == "apiKey":
            place = str(scheme.get("in"))
            if place == "cookie" and self._logins:
                self._want(self._logins)
                return []
            if key.lower() == "authorization":
                word = re.search(r"\b(Bearer|Token) ", str(scheme.get("description")))
                return [(place, key, (word[0] if word else "") + self._token("token"))]
            from_login = re.search("token|auth|session", key, re.IGNORECASE)
            return [(place, key, self._token(key) if from_login else self._secret(key))]
        word_of_http = str(scheme.get("scheme", "bearer")).capitalize()
        if word_of_http == "Bearer":
            return [("header", "Authorization", f"Bearer {self._token('token')}")]
        meaning = "user:password in base64" if word_of_http == "Basic" else "the credentials"
        value = self._draft.env(f"{word_of_http}_auth", meaning)
        return [("header", "Authorization", f"{self._draft.literal(word_of_http)} {value}")]

    def _token(self, name: str) -> str:
        origins = self._tokens
        return self._captured("token", origins, {}) if origins else self._secret(name)

    def _secret(self, name: str) -> str:
        return self._draft.env(name, f"the value of {name}")

    def _captured(self, label: str, origins: list[Origin], schema: Table) -> str:
        """Until it is captured, a variable names nothing that exists, and so deletes nothing."""
        key, numeric = tuple(origins), schema.get("type") in ("integer", "number")
        if key not in self._variables:
            unknown = NIL_UUID if str(schema.get("format")).startswith("uuid") else "none"
            self._variables[key] = self._draft.variable(label, "0" if numeric else unknown)
        return self._record(self._variables[key], origins)

    def _record(self, variable: str, origins: list[Origin]) -> str:
        for origin in origins:
            self._captures.setdefault(origin.operation, {}).setdefault(variable, origin.capture)
        self._want([origin.operation for origin in origins])
        return f"{{{{{variable}}}}}"

    def _override(
        self, operation: Operation, place: str, name: str, schema: Table, given: Any
    ) -> str | None:
        """What takes the place of an example: a credential, a captured value or a fresh name."""
        if "enum" in schema or "const" in schema or "boolean" in (schema.get("type"),):
            return None
        if names.is_password(name) or schema.get("format") == "password":
            return FRESH_PASSWORD if self._registrations else self._secret("password")
        if names.is_user(name) and operation.has_password:
            if not self._registrations:
                return self._draft.env("user", "the user who logs in")
            return f"{FRESH}@example.com" if self._is_address(name, schema) else FRESH
        if place == "body" and (origins := self._flow.of_field(operation, name)):
            reference = self._captured(name, origins, schema)
            if schema.get("type") in ("integer", "number"):
                self._draft.numbers.append(reference.strip("{}"))
            return reference
        stored = place in ("path", "body") and (names.snake(name) == "key" or names.is_id(name))
        if names.is_credential(name) and not stored:
            return (
                self._token(name)
                if names.is_token(name) and "key" not in name.lower()
                else self._secret(name)
            )
        if isinstance(given, str) and names.holds_credential(given):
            return self._secret(name or f"{operation.name}_body")
        must_be_new = operation.method == "POST" and "409" in table(operation.node.get("responses"))
        free = not schema.keys() & {"pattern", "format", "maxLength"} and isinstance(given, str)
        if must_be_new and free and (names.is_user(name) or names.is_title(name)):
            return FRESH + self._draft.literal(given)
        return None

    def _is_address(self, name: str, schema: Table) -> bool:
        """OAuth's form says `username` even where accounts have only an e-mail address."""
        asked = [
            str(path[-1]) for path in self._registrations[0].sends if names.is_user(str(path[-1]))
        ]
        only_addresses = bool(asked) and all("mail" in each.lower() for each in asked)
        return "mail" in name.lower() or schema.get("format") == "email" or only_addresses

    def _add_body(self, request: Input, operation: Operation) -> None:
        kind = operation.media_type.partition(";")[0].strip().lower()
        value = self._schemas.example(
            operation.body, "", partial(self._override, operation, "body")
        )
        if "json" in kind:
            request.body = {"json": value}
        elif kind in (FORM, MULTIPART):
            fields: Table = {name: as_text(part) for name, part in table(value).items()}
            properties = self._schemas.flatten(operation.body.get("schema")).get("properties", {})
            for name in fields if kind == MULTIPART else ():
                part = self._schemas.flatten(properties.get(name))
                part = self._schemas.flatten(part["items"]) if "items" in part else part
                if part.get("format") == "binary" or "contentMediaType" in part:
                    fields[name] = {"filename": f"{FRESH}.txt", "content": "example"}
            request.body = {"form" if kind == FORM else "multipart": fields}
        else:
            request.body = {"body": "" if isinstance(value, dict | list) else as_text(value)}
            if not request.body["body"]:
                self._draft.note(f"Write the body of {operation.name}, which is {kind}.")
        if kind not in ("application/json", FORM, MULTIPART):
            request.headers["Content-Type"] = self._draft.literal(operation.media_type)
