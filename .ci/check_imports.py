"""Fail if a layer imports from a layer above it."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["automata", "queries", "learners", "zulu", "toolkit"]
ROOT = Path(__file__).parent.parent


def imported_modules(path: Path) -> Iterator[tuple[int, str]]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            # A relative import could climb out of its layer, so it counts as the top one.
            yield node.lineno, "querist" if node.level else str(node.module)


def rank(module: str) -> int:
    package, layer, *_ = [*module.split("."), ""]
    if package != "querist":
        return -1
    return LAYERS.index(layer if layer in LAYERS else "toolkit")


faults = [
    f"{path.relative_to(ROOT)}:{line}: {layer} may not import {module}"
    for own, layer in enumerate(LAYERS)
    for path in sorted((ROOT / layer).rglob("*.py"))
    for line, module in imported_modules(path)
    if rank(module) > own
]
sys.exit("\n".join(faults) or None)
