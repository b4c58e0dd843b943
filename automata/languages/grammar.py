"""A table as a grammar in Lark's notation.

Each kind of bracketed part becomes a rule, whose body is found as a regular expression is, and
names the start rule where it can. Parts that occur more than once then get rules of their own. A
terminal is a fixed text or one character, so that no choice of Lark's lexer changes the language.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from itertools import count, groupby

from querist.automata.errors import ModelError
from querist.automata.graphs import closure
from querist.automata.languages.reuse import reusing
from querist.automata.patterns.elimination import Table, term_of
from querist.automata.patterns.terms import (
    Choice,
    OneOf,
    Repeat,
    Sequence,
    Term,
    sequence,
    words_whole,
)
from querist.automata.pushdown import Pushdown
from querist.automata.pushdown.paths import Paths, Place
from querist.automata.pushdown.reduction import reduced
from querist.automata.symbols import Alphabet, show_distinctly
from querist.automata.text.alphabets import characters_of, is_characters
from querist.automata.text.notation import class_pattern

_RULES = {"(": "parentheses", "[": "brackets", "{": "braces", "<": "angles"}
_TERMINALS = {
    "[0-9]": "DIGIT",
    "[1-9]": "NONZERO",
    r"\d": "ANY_DIGIT",
    "[0-9A-Fa-f]": "HEX",
    "[a-z]": "LOWER",
    "[A-Z]": "UPPER",
    "[A-Za-z]": "LETTER",
    "[+-]": "SIGN",
    r"[\t\n\r ]": "SPACE",
    r"\s": "ANY_SPACE",
}
_WORTH_A_RULE = 11
_MOST_ALTERNATIVES = 64


def write_grammar(alphabet: Alphabet, table: Pushdown) -> str:
    table = reduced(table)
    if not table.accepting:
        raise ModelError("the model accepts nothing, and Lark has no grammar for that")
    return _Grammar(alphabet, table).text()


class _Grammar:
    """Rules are numbered after the alphabet's codes, so that terms can hold both."""

    def __init__(self, alphabet: Alphabet, table: Pushdown) -> None:
        self._alphabet, self._inputs = alphabet, len(alphabet)
        self._characters = is_characters(alphabet)
        self._names = ["start"]
        self._terminals: dict[str, str] = {}
        self._bodies = self._find_bodies(Paths(table))
        while (term := self._next_to_name()) is not None:
            rule = self._new_rule("part")
            self._bodies = [*(_replaced(body, term, rule) for body in self._bodies), term]

    def _find_bodies(self, paths: Paths) -> list[Term]:
        rows: dict[Place, dict[int, Place]] = {place: {} for place in paths.contexts}
        endings = defaultdict(set)
        for source, code, target, inner, closing in paths.edges:
            if inner is None:
                rows[source][code] = target
            else:
                endings[source, code, target].add((inner, closing))
        rules: dict[tuple[int, frozenset[tuple[Place, int]]], OneOf] = {}
        for (source, code, target), ends in endings.items():
            if (key := (code, frozenset(ends))) not in rules:
                rules[key] = self._new_rule(_RULES.get(self._alphabet[code], "nested"))
            rows[source][min(rules[key].codes)] = target
        number = {place: index for index, place in enumerate(rows)}
        numbered = {number[p]: {c: number[t] for c, t in row.items()} for p, row in rows.items()}
        whole = _table(numbered, number[paths.start], {number[place] for place in paths.finals})
        bodies = [term_of(whole)]
        for code, exits in rules:
            closed, end = {state: dict(row) for state, row in numbered.items()}, len(rows)
            for last, closing in sorted(exits):
                closed[number[last]][closing] = end
            content = _table(closed | {end: {}}, number[Place(last.entry, last.entry)], {end})
            content = _table(*reusing(content, whole, start := self._inputs))
            term = term_of(content, {row[start] for row in content.rows.values() if start in row})
            bodies.append(sequence([OneOf(frozenset([code])), term]))
        return [words_whole(self._rules_apart(body), self._is_letter) for body in bodies]

    def _is_letter(self, term: Term) -> bool:
        return isinstance(term, OneOf) and (self._literal(term) or "").isalpha()

    def _rules_apart(self, term: Term) -> Term:
        """A set that holds rules becomes a choice between them and its symbols."""
        match term:
            case OneOf(codes) if len(codes) > 1 and max(codes) >= self._inputs:
                rules = [frozenset([code]) for code in sorted(codes) if code >= self._inputs]
                symbols = codes.difference(*rules)
                return Choice(tuple(map(OneOf, [symbols, *rules] if symbols else rules)))
            case Repeat(part, least, most):
                return Repeat(self._rules_apart(part), least, most)
            case Sequence(parts):
                return Sequence(tuple(map(self._rules_apart, parts)))
            case Choice(parts):
                return Choice(tuple(o for part in parts for o in _options(self._rules_apart(part))))
        return term

    def _new_rule(self, name: str) -> OneOf:
        numbered = (f"{name}{n}" for n in count(1 if name == "part" else 2))
        taken = name == "part" or name in self._names
        self._names.append(next(n for n in numbered if n not in self._names) if taken else name)
        return OneOf(frozenset([self._inputs + len(self._names) - 1]))

    def _next_to_name(self) -> Term | None:
        """The largest part that is repeated, or else one that Lark would multiply out too far."""
        uses = Counter(term for body in self._bodies for term in _subterms(body))
        worthy = [t for t, times in uses.items() if times > 1 and t.size >= _WORTH_A_RULE]
        if not worthy:
            crowded = (t for t in uses if type(t) is not Choice)
            crowded = (t for t in crowded if _alternatives(t) > _MOST_ALTERNATIVES)
            worthy = [p for t in crowded for p in _subterms(t) if p != t and _alternatives(p) > 1]
        return max(worthy, key=lambda term: term.size, default=None)

    def text(self) -> str:
        lines = []
        for name, body in zip(self._names, self._bodies):
            options = list(map(self._write, _options(body)))
            separator = " | " if sum(map(len, options)) < 70 else "\n" + " " * len(name) + "| "
            lines.append(f"{name}: {separator.join(options)}")
        lines += [""] * bool(self._terminals)
        lines += [f"{name}: /{pattern}/" for pattern, name in self._terminals.items()]
        return "\n".join(lines if self._characters else [*lines, "", '%ignore " "']) + "\n"

    def _write(self, term: Term) -> str:
        if (literal := self._literal(term)) is not None:
            return literal and _quoted(literal)
        match term:
            case OneOf(codes):
                return self._atom(codes)
            case Choice(parts):
                return f"({' | '.join(map(self._write, parts))})"
            case Sequence(parts):
                runs = groupby(parts, lambda part: self._literal(part) is not None)
                joined = ([Sequence(tuple(run))] if fixed else run for fixed, run in runs)
                return " ".join(self._write(part) for run in joined for part in run)
        part = self._write(term.part)
        if isinstance(term.part, Sequence | Repeat) and self._literal(term.part) is None:
            part = f"({part})"
        if term.most is None:
            return part + "*+"[term.least] if term.least < 2 else f"{part}~{term.least} {part}*"
        if term.least == term.most:
            return f"{part}~{term.most}"
        return part + ("?" if term.most == 1 else f"~{term.least}..{term.most}")

    def _literal(self, term: Term) -> str | None:
        """The one text that a term matches, if it is of characters and easy to read."""
        match term:
            case OneOf(codes) if self._characters and max(codes) < self._inputs:
                characters = characters_of(self._alphabet, codes)
                first = chr(characters[0])
                return first if len(characters) == 1 and first.isprintable() else None
            case Repeat(part, 2, 2):
                return (once := self._literal(part)) and 2 * once
            case Sequence(parts):
                texts = [text for text in map(self._literal, parts) if text is not None]
                return "".join(texts) if len(texts) == len(parts) else None
        return None

    def _atom(self, codes: frozenset[int]) -> str:
        if max(codes) >= self._inputs:
            return self._names[max(codes) - self._inputs]
        if not self._characters:
            names = show_distinctly(self._alphabet)
            listed = " | ".join(_quoted(names[code]) for code in sorted(codes))
            return listed if len(codes) == 1 else f"({listed})"
        pattern = _for_lark(class_pattern(characters_of(self._alphabet, codes)))
        if pattern not in _TERMINALS and len(pattern) <= 12:
            return f"/{pattern}/"
        unnamed = 1 + sum(known not in _TERMINALS for known in self._terminals)
        return self._terminals.setdefault(pattern, _TERMINALS.get(pattern, f"CLASS{unnamed}"))


def _table(rows: Mapping[int, Mapping[int, int]], start: int, accepting: Set[int]) -> Table:
    """Without the states that lie on no way from `start` to `accepting`."""
    sources = defaultdict(list)
    for state in closure([start], {state: row.values() for state, row in rows.items()}):
        for target in rows[state].values():
            sources[target].append(state)
    kept = set(closure(accepting, sources))
    useful = {s: {c: t for c, t in rows[s].items() if t in kept} for s in sorted(kept)}
    return Table(useful, start, accepting)


def _options(term: Term) -> tuple[Term, ...]:
    return term.parts if isinstance(term, Choice) else (term,)


def _subterms(term: Term) -> Iterator[Term]:
    yield term
    if not isinstance(term, OneOf):
        for part in [term.part] if isinstance(term, Repeat) else term.parts:
            yield from _subterms(part)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if term == old:
        return new
    if isinstance(term, OneOf):
        return term
    if isinstance(term, Repeat):
        return Repeat(_replaced(term.part, old, new), term.least, term.most)
    return type(term)(tuple(_replaced(part, old, new) for part in term.parts))


def _alternatives(term: Term) -> int:
    """About how many productions Lark makes of a term. It multiplies out choices and options."""
    match term:
        case Choice(parts):
            return sum(map(_alternatives, parts))
        case Sequence(parts):
            return math.prod(map(_alternatives, parts))
        case Repeat(part, least, None):
            return math.prod([_alternatives(part)] * (least if least > 1 else 0)) * (
                1 + (least != 1)
            )
        case Repeat(part, least, int(most)):
            return math.prod([_alternatives(part)] * most) + most - least
    return 1


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _for_lark(pattern: str) -> str:
    """Lark ends a pattern at a slash, and drops a backslash before a quote."""
    replacements = {"/": r"\/", r'\\"': r"\\\x22"}
    return re.sub(r'\\\\"|\\.|/', lambda found: replacements.get(found[0], found[0]), pattern)
