"""From a deterministic table to a short term, by eliminating states.

The table is first cut at the states that every word passes on its way, never to go back, and before
an ending that several states share. Each piece is then eliminated as it stands and read backwards,
and the shorter result is kept: a DFA that remembers the last dot of a domain name is tangled
forwards and a plain chain backwards.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from typing import NamedTuple

from querist.automata.errors import LimitError
from querist.automata.graphs import Numbering, closure
from querist.automata.patterns.terms import (
    EMPTY,
    OneOf,
    Term,
    choice,
    polished,
    repeat,
    reverse,
    sequence,
)

MAX_STATES = 2000
MAX_SIZE = 10_000
_STATES_TO_TRY = 150
"""A small piece is eliminated in several orders, with about this many states in all."""

_SOURCE, _SINK = -1, -2


class Table(NamedTuple):
    """A partial DFA, each of whose states lies on an accepted word."""

    rows: Mapping[int, Mapping[int, int]]
    start: int
    accepting: Set[int]


def term_of(table: Table, last: Set[int] = frozenset()) -> Term:
    """If there are states to eliminate `last`, the loops of the term begin and end at those."""
    if last and (term := _eliminate(table, dict.fromkeys(table.rows, 1), MAX_SIZE, last)):
        return polished(term)
    if len(table.rows) > MAX_STATES:
        raise _too_large(f"the model has more than {MAX_STATES:,} states")
    return polished(sequence(map(_shortest, _pieces(table))))


def _pieces(table: Table) -> Iterator[Table]:
    rows, start, accepting = table
    targets = {state: set(row.values()) for state, row in rows.items()}
    for cut in closure([start], targets)[1:]:
        before = closure([start], targets, avoiding=[cut])
        if accepting.isdisjoint(before) and set(before).isdisjoint(closure([cut], targets)):
            yield Table({state: rows[state] for state in before} | {cut: {}}, start, {cut})
            start = cut
    yield Table({state: rows[state] for state in closure([start], targets)}, start, accepting)


def _shared_ending(table: Table) -> tuple[Table, Table] | None:
    """The table as a head and a tail, if every state that may end the head goes on alike."""
    rows, start, accepting = table
    targets = {state: set(row.values()) for state, row in rows.items()}
    for first in reversed(list(rows)):
        tail = set(closure([first], targets))
        head = [state for state in rows if state not in tail]
        ways = {
            s: {c: t for c, t in rows[s].items() if t in tail} for s in head if targets[s] & tail
        }
        final = accepting - tail
        if len(ways) > 1 and final in (set(), set(ways)):
            way, *others = ways.values()
            if all(other == way for other in others):
                own = {s: {c: t for c, t in rows[s].items() if t not in tail} for s in head}
                entry = min(ways)  # It lends its number to the tail's start.
                rest = {entry: way} | {state: rows[state] for state in sorted(tail)}
                return Table(own, start, set(ways)), Table(rest, entry, accepting & set(rest))
    return None


def _trailing_loop(table: Table) -> tuple[Table, Table] | None:
    """Likewise for a last state with only a loop, as for spaces, that other symbols enter too."""
    rows, start, accepting = table
    for last in sorted(accepting) if len(accepting) > 2 else ():
        loop = rows[last]
        if set(loop.values()) == {last} and all(loop.items() <= rows[s].items() for s in accepting):
            own = dict(rows)
            own |= {s: {c: t for c, t in rows[s].items() if c not in loop} for s in accepting}
            kept = closure([start], {state: row.values() for state, row in own.items()})
            head = Table({state: own[state] for state in kept}, start, accepting & set(kept))
            return head, Table({last: loop}, last, {last})
    return None


def _shortest(table: Table) -> Term:
    if (halves := _shared_ending(table) or _trailing_loop(table)) is not None:
        return sequence(_shortest(piece) for half in halves for piece in _pieces(half))
    found = list(_attempts(table))
    if (backwards := _reversed(table)) is not None:
        found += map(reverse, _attempts(backwards))
    if not found:
        raise _too_large("no short one was found")
    return min(map(polished, found), key=lambda term: term.size)


def _attempts(table: Table) -> Iterator[Term]:
    size, limit = len(table.rows), MAX_SIZE
    for attempt in range(max(1, min(size - 1, 6, _STATES_TO_TRY // size))):
        rng = random.Random(attempt)
        bias = {state: rng.uniform(1, 3) if attempt else 1 for state in table.rows}
        if (term := _eliminate(table, bias, limit)) is not None:
            limit = min(limit, 2 * term.size)
            yield term


def _eliminate(
    table: Table, bias: Mapping[int, float], limit: int, last: Set[int] = frozenset()
) -> Term | None:
    """Always remove the state whose removal copies the least text. None past the limit."""
    leaving: dict[int, dict[int, Term]] = defaultdict(dict)
    entering: dict[int, dict[int, Term]] = defaultdict(dict)

    def connect(source: int, target: int, term: Term) -> int:
        if target in leaving[source]:
            term = choice([leaving[source][target], term])
        leaving[source][target] = entering[target][source] = term
        return term.size

    def copied(state: int) -> float:
        ins = [term.size for source, term in entering[state].items() if source != state]
        outs = [term.size for target, term in leaving[state].items() if target != state]
        loop = leaving[state].get(state, EMPTY).size * (len(ins) * len(outs) - 1)
        return (sum(ins) * (len(outs) - 1) + sum(outs) * (len(ins) - 1) + loop) * bias[state]

    connect(_SOURCE, table.start, EMPTY)
    for state, row in table.rows.items():
        for target in dict.fromkeys(row.values()):
            connect(state, target, OneOf(frozenset(c for c in row if row[c] == target)))
        if state in table.accepting:
            connect(state, _SINK, EMPTY)
    costs = {state: copied(state) for state in reversed(list(table.rows))}
    while costs:
        state = min(costs, key=lambda each: (each in last, costs[each]))
        if costs.pop(state) > 3 * limit:
            return None
        loop = repeat(leaving[state].pop(state, EMPTY), 0, None)
        entering[state].pop(state, None)
        for target in leaving[state]:
            del entering[target][state]
        for source, before in entering[state].items():
            del leaving[source][state]
            for target, after in leaving[state].items():
                if connect(source, target, sequence([before, loop, after])) > limit:
                    return None
        costs |= {s: copied(s) for s in (*entering[state], *leaving[state]) if s in costs}
    return leaving[_SOURCE][_SINK]


def _reversed(table: Table) -> Table | None:
    """The minimal DFA of the words read backwards, unless it is much larger."""
    sources: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for state, row in table.rows.items():
        for code, target in row.items():
            sources[target].append((code, state))
    subsets, rows = Numbering([frozenset(table.accepting)]), {}
    for index, subset in enumerate(subsets):
        moves = defaultdict(set)
        for code, source in (edge for state in subset for edge in sources[state]):
            moves[code].add(source)
        rows[index] = {code: subsets.number(frozenset(moves[code])) for code in sorted(moves)}
        if len(subsets) > 2 * len(table.rows) + 8:
            return None
    return Table(rows, 0, {i for i, subset in enumerate(subsets) if table.start in subset})


def _too_large(cause: str) -> LimitError:
    return LimitError(f"a pattern would be too long to read: {cause}; save the model as .json")
