"""Reading an OpenAPI document or a HAR recording, from a file or an address."""

import json
import re
from typing import Any

import yaml

from querist.automata.errors import FormatError, LimitError
from querist.automata.formats.files import blaming, read_text
from querist.drafting.draft import Draft
from querist.drafting.openapi import from_openapi
from querist.drafting.recording import from_recording
from querist.drafting.selection import Selection
from querist.queries.systems.connectors.http.har import exchanges
from querist.queries.systems.connectors.http.wire import MAX_BODY_BYTES

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    """YAML 1.2, as OpenAPI asks: keys are strings, and so are ``no``, ``12:30`` and dates."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


for _kind, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?[0-9]+(\.[0-9]+([eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"(?:{_pattern})$"), None)


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def read_draft(source: str, selection: Selection, url: str = "") -> Draft:
    """The description that a source suggests. `url` picks among the sites of a recording."""
    shown = re.sub(r"(?<=//)[^/]*@|\?.*", "", source) if is_address(source) else source
    text = _fetch(source, shown) if is_address(source) else read_text(source)
    with blaming(shown):
        try:
            document = _parse(text)
            if isinstance(document, dict) and document.keys() & {"openapi", "swagger"}:
                return from_openapi(document, selection)
            if isinstance(document, dict) and "log" in document:
                return from_recording(exchanges(document), selection, url)
        except RecursionError:
            raise FormatError("it is nested too deeply") from None
        raise FormatError("this is neither OpenAPI (with a key `openapi`) nor HAR (with `log`)")


def _parse(text: str) -> Any:
    """Errors give the place but not the text, which may be a secret."""
    try:
        if re.match(r'\s*\{\s*"', text):
            return json.loads(text)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise FormatError(f"not valid YAML in line {line}: {error.problem}") from None
    except json.JSONDecodeError as error:
        raise FormatError(f"not valid JSON: {error}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise FormatError(f"not valid JSON or YAML: {error!s:.80}") from None


def _fetch(address: str, shown: str) -> str:
    """Only this address is asked: no redirect is followed, and no proxy used."""
    import httpx

    try:
        with httpx.stream("GET", address, trust_env=False, timeout=30) as response:
            if response.status_code != 200:
                raise FormatError(f"cannot read {shown}: its status is {response.status_code}")
            parts, size = [], 0
            for part in response.iter_text():
                parts.append(part)
                size += len(part)
                if size > MAX_BODY_BYTES:
                    raise LimitError(f"{shown} is over the limit of {MAX_BODY_BYTES:,} bytes")
            return "".join(parts).removeprefix("\ufeff")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise FormatError(f"cannot read {shown}: {error}") from None
