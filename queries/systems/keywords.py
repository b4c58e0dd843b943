"""The strings in a Python system's code. They suggest words to ask, and prove nothing."""

import functools
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType

MAX_KEYWORDS = 200
_MAX_OBJECTS, _LONGEST = 3000, 24

_NOT_LITERAL = re.compile(
    r"\\(x..|u....|U........|\w)|\(\?(P<\w+>|#[^)]*\)|[-\w]*[:)])|\{[\d,]+\}|\[(?:[^\\\]]|\\.)+\]"
)


def keywords_of(system: object) -> tuple[str, ...]:
    """The constants of the system and of what it uses in its own packages, nearest first.

    Nothing is called. Code that is written in C shows nothing.
    """
    whole: dict[str, None] = {}
    parts: dict[str, None] = {}
    for found in islice(_reachable(system), _MAX_OBJECTS):
        text = found.pattern if isinstance(found, re.Pattern) else found
        if isinstance(text, str) and text:
            words = re.findall(r"\w\w+", _NOT_LITERAL.sub(" ", text))
            if found is text and len(text) <= _LONGEST and " " not in text.strip():
                whole[text] = None
            if found is not text or " " not in text.strip():
                whole |= dict.fromkeys(words)
            parts |= dict.fromkeys([*words, *(c for c in text if not c.isascii())])
    usable = (text for text in whole | parts if len(text) <= _LONGEST and not _has_surrogate(text))
    return tuple(islice(usable, MAX_KEYWORDS))


def _has_surrogate(text: str) -> bool:
    return any("\ud800" <= character <= "\udfff" for character in text)


def _reachable(system: object) -> Iterator[object]:
    """Breadth first. Code is followed only within the first two packages that are met."""
    queue, seen, packages = [system], {id(system)}, set[str]()
    for found in queue:
        yield found
        package = str(
            getattr(found, "__module__", "") if isinstance(found, FunctionType | type) else ""
        )
        package = package.partition(".")[0]
        if package and package != "querist":
            if package == "re" or (len(packages) >= 2 and package not in packages):
                continue
            packages.add(package)
        for inner in islice(_contents(found), _MAX_OBJECTS):
            if id(inner) not in seen:
                seen.add(id(inner))
                queue.append(inner)


def _contents(found: object) -> Iterable[object]:
    match found:
        case FunctionType():
            cells = [cell.cell_contents for cell in found.__closure__ or () if cell != CellType()]
            constants = [c for c in _constants(found.__code__) if c is not found.__doc__]
            return [*constants, *cells, *(found.__defaults__ or ()), *_used_globals(found)]
        case MethodType():
            return found.__func__, found.__self__
        case functools.partial():
            return found.func, *found.args, *found.keywords.values()
        case set() | frozenset():
            return sorted(item for item in found if isinstance(item, str))
        case dict():
            return (part for item in found.items() for part in item)
        case tuple() | list():
            return found
        case type():
            named = vars(found).items()
            bases = (base for base in found.__bases__ if base.__module__ != "builtins")
            return [*(v for name, v in named if callable(v) or not name.startswith("__")), *bases]
        case staticmethod() | classmethod():
            return [found.__func__]
        case str() | ModuleType():
            return ()
        case BuiltinMethodType():  # Such as a pattern's fullmatch.
            return [found.__self__]
    own = type(found).__module__.partition(".")[0] not in ("builtins", "querist")
    attributes = getattr(found, "__dict__", {})
    return [*(v for v in attributes.values() if own or callable(v)), *[type(found)] * own]


def _constants(code: CodeType) -> Iterator[object]:
    for constant in code.co_consts:
        yield from _constants(constant) if isinstance(constant, CodeType) else [constant]


def _used_globals(function: FunctionType) -> Iterator[object]:
    """What the function names, also as an attribute of a module that it names."""
    codes, names = [function.__code__], list[str]()
    for code in codes:
        names += code.co_names
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    for value in (function.__globals__.get(name) for name in names):
        yield value
        if isinstance(value, ModuleType):
            yield from map(vars(value).get, names)
