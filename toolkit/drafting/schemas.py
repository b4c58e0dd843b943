"""The references and schemas of an OpenAPI document, and values that fit a schema."""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from querist.automata.errors import FormatError, LimitError
from querist.drafting import names
from querist.drafting.draft import FRESH, Draft
from querist.queries.systems.connectors.http.json_paths import JsonPath
from querist.queries.systems.connectors.variables import FRESH_LENGTH

MAX_VALUES = 20_000
"""In one request. A few lines of YAML can stand for billions."""
_MAX_DEPTH = 12
NIL_UUID = "00000000-0000-4000-8000-000000000000"
_FORMATS = {
    "date": "2030-01-01",
    "date-time": "2030-01-01T12:00:00Z",
    "time": "12:00:00Z",
    "duration": "PT1H",
    "email": f"{FRESH}@example.com",
    "hostname": "example.invalid",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uri": "https://example.invalid/",
    "url": "https://example.invalid/",
    "uuid": NIL_UUID,
    "uuid4": NIL_UUID,
    "byte": "ZXhhbXBsZQ==",
    "decimal": "1",
}

Table = dict[str, Any]
Override = Callable[[str, Table, Any], Any]
"""From a field's name, schema and example to what replaces the example, or None."""


def table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


class Schemas:
    def __init__(self, document: Table, draft: Draft) -> None:
        self._document, self._draft = document, draft
        self._work = 0
        self._flat: dict[int, tuple[object, Table]] = {}

    def resolve(self, node: object) -> Table:
        """What a node refers to. Only references within the document are followed."""
        found, seen = table(node), set()
        while isinstance(reference := found.get("$ref"), str):
            beside = {key: value for key, value in found.items() if key != "$ref"}
            if not reference.startswith("#/"):
                shown = re.sub(r"//[^/]*@|\?[^#]*", "", reference)
                self._draft.note(f"The reference {shown:.120} leads outside and was not followed.")
                return beside
            if reference in seen:
                raise FormatError(f"$ref: {reference!r:.120} leads back to itself")
            seen.add(reference)
            found = self._lookup(reference) | beside
        return found

    def _lookup(self, reference: str) -> Table:
        target: Any = self._document
        for part in pointer(unquote(reference[1:])):
            try:
                target = target[part if isinstance(target, list) else str(part)]
            except (LookupError, TypeError):
                raise FormatError(f"$ref: there is nothing at {reference!r:.120}") from None
        return table(target)

    def flatten(self, node: object) -> Table:
        """One schema for a node: all of `allOf`, and the first of `oneOf` or `anyOf` but null."""
        if id(node) in self._flat:
            return self._flat[id(node)][1]
        self._flat[id(node)] = node, {}  # A schema that includes itself adds nothing.
        schema = self.resolve(node)
        choices = [*listed(schema.get("oneOf")), *listed(schema.get("anyOf"))]
        chosen = [each for each in choices if table(each).get("type") != "null"][:1]
        flat: Table = {"properties": {}, "required": []}
        for part in [*map(self.flatten, [*listed(schema.get("allOf")), *chosen]), schema]:
            flat = (
                flat
                | part
                | {
                    "properties": flat["properties"] | table(part.get("properties")),
                    "required": [
                        *dict.fromkeys(map(str, flat["required"] + listed(part.get("required"))))
                    ],
                }
            )
        kinds = listed(flat.get("type")) or [flat.get("type")]
        guess = "object" if flat["properties"] else "array" if "items" in flat else ""
        flat["type"] = next((kind for kind in kinds if kind and kind != "null"), guess)
        self._flat[id(node)] = node, flat
        return flat

    def scalars(self, node: object, depth: int = 3) -> Iterator[JsonPath]:
        """The paths to the strings and numbers of an object, the shallowest first."""
        level: list[tuple[JsonPath, Table]] = [((), self.flatten(node))]
        for _ in range(depth):
            level = [
                ((*path, name), self.flatten(part))
                for path, schema in level
                for name, part in schema.get("properties", {}).items()
            ][:MAX_VALUES]
            yield from (
                path for path, schema in level if schema.get("type") not in ("object", "array")
            )

    def example(self, holder: Table, name: str, override: Override) -> Any:
        """A value for a parameter or a body: from its example if it has one, else its schema."""
        self._work = 0
        examples = [
            self.resolve(each).get("value") for each in table(holder.get("examples")).values()
        ]
        given = next(
            (each for each in [holder.get("example"), *examples] if each is not None), None
        )
        return self._value(holder.get("schema"), given, name, override, 0)

    def _value(self, node: object, given: Any, name: str, override: Override, depth: int) -> Any:
        self._work += 1
        if self._work > MAX_VALUES:
            raise LimitError(f"an example has more than the limit of {MAX_VALUES:,} values")
        if depth > _MAX_DEPTH:
            return None
        schema = self.flatten(node)
        kind, properties = schema.get("type"), schema.get("properties", {})
        given = _own_example(schema) if given is None else given
        if isinstance(given, dict) or (given is None and kind == "object"):
            parts = dict.fromkeys(self._needed(schema, depth)) if given is None else given
            return {
                key: self._value(properties.get(key), part, key, override, depth + 1)
                for key, part in parts.items()
                if (given is None or part is not None) and "{{" not in key
                if not self.flatten(properties.get(key)).get("readOnly")
            }
        if isinstance(given, list) or (given is None and kind == "array"):
            count = int(min(_number(schema, "minItems") or depth < 3, MAX_VALUES + 1))
            items = [None] * count if given is None else given
            return [
                self._value(schema.get("items"), each, name, override, depth + 1) for each in items
            ]
        if (replaced := override(name, schema, given)) is not None:
            return replaced
        if given is not None:
            plain = type(given) in (int, float, bool) and kind != "string"
            return given if plain else self._draft.literal(as_text(given))
        if kind in ("integer", "number"):
            return _example_number(schema)
        return True if kind == "boolean" else self._example_string(schema, name)

    def _needed(self, schema: Table, depth: int) -> list[str]:
        """The required properties. If there is none, one that an update could well change."""
        if schema["required"] or depth > 2:
            return list(schema["required"])
        free = [
            name
            for name, part in schema["properties"].items()
            if not self.flatten(part).get("readOnly") and not names.is_id(name)
        ]
        if depth < 2 and any(map(names.is_password, free)) and len(free) <= 3:
            return free  # A login whose author did not say what is required.
        plain = [name for name in free if not names.is_credential(name) and not names.is_user(name)]
        return (plain or free)[:1]

    def _example_string(self, schema: Table, name: str) -> str:
        kind = str(schema.get("format") or ("email" if "mail" in name.lower() else ""))
        if kind in _FORMATS:
            return _FORMATS[kind]
        shortest = int(min(_number(schema, "minLength") or 1, MAX_VALUES))
        longest = _number(schema, "maxLength") or math.inf
        candidates = [FRESH + "a" * (shortest - FRESH_LENGTH), "example"]
        candidates += [letter * n for n in range(shortest, shortest + 16) for letter in "aA1"]
        for candidate in candidates:
            samples = [candidate.replace(FRESH, "a" + rest * (FRESH_LENGTH - 1)) for rest in "z7"]
            if shortest <= len(samples[0]) <= longest and _fit(schema.get("pattern"), samples):
                return candidate
        self._draft.note(f"Give {name or 'the body'} a value that matches {schema.get('pattern')}")
        return "example"


def pointer(text: str) -> JsonPath:
    """The parts of a JSON pointer (RFC 6901)."""
    parts = [part.replace("~1", "/").replace("~0", "~") for part in text.split("/")[1:]]
    return tuple(int(part) if re.fullmatch(r"0|[1-9][0-9]{0,8}", part) else part for part in parts)


def as_text(value: object) -> str:
    """A value as a path, a query or a form has it."""
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def _own_example(schema: Table) -> Any:
    found = [schema.get("const"), schema.get("example"), *listed(schema.get("examples"))]
    found += [schema.get("default"), *listed(schema.get("enum"))]
    return next((each for each in found if each is not None), None)


def _number(schema: Table, key: str) -> float | None:
    value = schema.get(key)
    return value if type(value) in (int, float) and abs(value or 0) < 1e18 else None


def _example_number(schema: Table) -> float:
    """1, or the nearest value that is allowed. Version 3.0 marks exclusive bounds by a flag."""
    step = abs(_number(schema, "multipleOf") or 1)
    bounds = []
    for key, inward, default in (("Minimum", 1, -math.inf), ("Maximum", -1, math.inf)):
        strict, bound = _number(schema, f"exclusive{key}"), _number(schema, key.lower())
        if strict is None and schema.get(f"exclusive{key}") is True:
            strict = bound
        bound = strict + inward * 1e-6 if strict is not None else bound
        bounds.append(default if bound is None else bound)
    low, high = bounds
    value = math.ceil(max(low, 1) / step) * step
    value = value if value <= high else math.floor(high / step) * step
    return value if value >= low else round((low + high) / 2, 6)


def _fit(pattern: object, samples: list[str]) -> bool:
    """The samples are short, so that a pattern that backtracks cannot take long."""
    try:
        return not isinstance(pattern, str) or all(
            len(sample) <= 20 and re.search(pattern, sample) for sample in samples
        )
    except (re.error, OverflowError, RecursionError):
        return True
