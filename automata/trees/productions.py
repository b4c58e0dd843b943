"""Grammars in lark's notation: from a text to productions, and on to an automaton."""

import math
import re
from collections import defaultdict
from itertools import product
from typing import Any, TypeAlias

import lark
from lark.load_grammar import load_grammar

from querist.automata.errors import FormatError, LimitError
from querist.automata.graphs import Numbering
from querist.automata.symbols import Alphabet, Symbol
from querist.automata.trees.search import Rule
from querist.automata.trees.tree import Ranked

MAX_PRODUCTIONS = 20_000
MAX_RULES = 1_000_000
MAX_REPEAT = 1000

Production: TypeAlias = tuple[str, tuple[str, ...]]
Terminal: TypeAlias = str | tuple[str, str, bool]
"""A literal text, or a pattern, its name and whether it is ignored."""

_FOREIGN_IMPORT = re.compile(r"%import\s*+(?!(?:common|unicode)\b)")


def productions(text: str, start: str) -> tuple[list[Production], dict[str, Terminal]]:
    """The plain productions, and the terminal that each name of one stands for."""
    if _FOREIGN_IMPORT.search(text):
        raise FormatError("a grammar may import only from lark's common and unicode")
    try:
        grammar, _ = load_grammar(text, "<grammar>", [], True)  # type: ignore[no-untyped-call]
        for *_, definition, _ in grammar.rule_defs:
            _check_size(definition)
        terminals, rules, ignored = grammar.compile([start], set())
    except RecursionError:
        raise LimitError("the grammar is nested too deeply") from None
    except LimitError:
        raise
    except Exception as error:  # Lark lets several of Python's own errors through.
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise FormatError(f"not a lark grammar: {cause:.200}") from None
    found = [(str(r.origin.name), tuple(str(s.name) for s in r.expansion)) for r in rules]
    if not any(head == start for head, _ in found):
        raise FormatError(f"the grammar has no rule {start}")
    meanings: dict[str, Terminal] = {}
    used = {name for _, body in found for name in body}
    for terminal in terminals:
        pattern = terminal.pattern
        token = pattern.to_regexp(), "" if "__" in terminal.name else str(terminal.name)
        if terminal.name in ignored:
            meanings[f"ignored {terminal.name}"] = (*token, True)
        if terminal.name in used:
            plain = pattern.type == "str" and not pattern.flags
            meanings[terminal.name] = pattern.value if plain else (*token, False)
    undefined = used - meanings.keys() - {head for head, _ in found}
    if undefined:
        raise FormatError(f"the terminal {min(undefined)} is declared but has no pattern")
    return found, meanings


def _check_size(definition: "lark.Tree[Any]") -> None:
    """Lark spells out every choice of optional parts, which may be exponentially many."""
    ways: dict[int, float] = {}
    for node in definition.iter_subtrees():
        parts = [ways.get(id(child), 1) for child in node.children]
        if node.data == "expansions":
            count = sum(parts)
        elif node.data == "expr" and node.children[1] == "~":
            bounds = [int(str(bound)) for bound in node.children[2:]]
            if max(bounds) > MAX_REPEAT:
                raise LimitError(f"a repetition is past the limit of {MAX_REPEAT:,}")
            count = sum(parts[0] ** n for n in range(max(0, bounds[0]), bounds[-1] + 1))
        elif node.data == "maybe" or (node.data == "expr" and node.children[1] == "?"):
            count = parts[0] + 1
        elif node.data == "expr":
            count = 2 if node.children[1] == "*" else 1
        else:
            count = math.prod(parts)
        if count > MAX_PRODUCTIONS:
            raise LimitError(f"a rule expands past the limit of {MAX_PRODUCTIONS:,} productions")
        ways[id(node)] = count


def determinized(
    found: list[Production], terminals: dict[str, Symbol], alphabet: Alphabet, start: str
) -> tuple[int, dict[Rule, int], list[int]]:
    """The subset construction: a skeleton's state is the set of names that can derive it."""
    heads: dict[Rule, set[str]] = defaultdict(set)
    for name, terminal in terminals.items():
        heads[(alphabet.code(Ranked(terminal, 0)),)].add(name)
    uses = defaultdict(list)
    for head, body in found:
        code = alphabet.code(Ranked(None, len(body)))
        if not body:
            heads[(code,)].add(head)
        for hole, name in enumerate(body):
            uses[name].append((head, code, body, hole))

    subsets = Numbering[frozenset[str]]()
    holding: dict[str, list[int]] = defaultdict(list)
    rules: dict[Rule, int] = {}

    def settle() -> None:
        for rule, names in heads.items():
            rules[rule] = subsets.number(frozenset(names))
        heads.clear()

    settle()
    # A rule is met when its last child is taken up, and then with all the heads that it has.
    for state, subset in enumerate(subsets):
        for name in subset:
            holding[name].append(state)
        for head, code, body, hole in (use for name in sorted(subset) for use in uses[name]):
            choices = [[state] if at == hole else holding[name] for at, name in enumerate(body)]
            if len(rules) + len(heads) + math.prod(map(len, choices)) > MAX_RULES:
                raise LimitError(
                    f"the grammar's automaton is past the limit of {MAX_RULES:,} rules"
                )
            for children in product(*choices):
                heads[code, *children].add(head)
        settle()
    return len(subsets), rules, holding[start]
