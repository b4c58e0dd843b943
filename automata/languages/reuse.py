"""Finding the whole language inside a bracket's content, as a JSON value is inside an array."""

from collections.abc import Iterable

from querist.automata.graphs import Numbering, closure
from querist.automata.patterns.elimination import Table

_Position = tuple[bool, int]
"""A state of the whole language's table if True, and of the content's if False."""


def reusing(content: Table, whole: Table, code: int) -> Table:
    """The same words as `content`, where the symbol `code` stands for any word of `whole`.

    A state gets an edge on `code` if every word of `whole` can be read from it. The edges whose
    words that edge also yields are then dropped.
    """
    rows = dict(content.rows)
    closing = {c: t for row in rows.values() for c, t in row.items() if t in content.accepting}
    rows[last := max(rows) + 1] = closing  # A state in which nothing is left but to close.
    search = _Search(content._replace(rows=dict(rows)), whole)
    for state, row in content.rows.items():
        ends, most = search.ends(state), 0
        for after in [last, *sorted(ends - {state})] if ends else ():
            if all(search.within(after, {(False, end)}, after) for end in ends):
                covered = [
                    c
                    for c in whole.rows[whole.start]
                    if search.within(row[c], search.step({(True, whole.start)}, c, after), after)
                ]
                if len(covered) > most:
                    most = len(covered)
                    rows[state] = {c: t for c, t in row.items() if c not in covered} | {code: after}
    reached = closure([content.start], {state: row.values() for state, row in rows.items()})
    entered = {t for s in reached for c, t in rows[s].items() if c != code and t != s}
    for after in set(reached) - entered - {content.start}:  # Only a word of `whole` leads there.
        rows[after] = {
            c: t for c, t in rows[after].items() if t != after or not _ends_with(whole, c)
        }
    return content._replace(rows=rows)


def _ends_with(whole: Table, code: int) -> bool:
    """Whether every word is still one after this symbol, as it may be after a space."""
    return all(whole.rows[state].get(code) in whole.accepting for state in whole.accepting)


class _Search:
    def __init__(self, content: Table, whole: Table) -> None:
        self._content, self._whole = content, whole

    def ends(self, start: int) -> set[int]:
        """Where the words of `whole` lead from `start`; nowhere if one of them cannot be read."""
        rows, whole = self._content.rows, self._whole
        pairs = Numbering([(whole.start, start)])
        for theirs, ours in pairs:
            if not whole.rows[theirs].keys() <= rows[ours].keys():
                return set()
            for code, target in whole.rows[theirs].items():
                pairs.number((target, rows[ours][code]))
        return {ours for theirs, ours in pairs if theirs in whole.accepting}

    def step(self, positions: Iterable[_Position], code: int, after: int) -> frozenset[_Position]:
        """Where a symbol leads, if the content goes on at `after` once a word of `whole` ends."""
        tables = self._content.rows, self._whole.rows
        found = {(side, tables[side][s][code]) for side, s in positions if code in tables[side][s]}
        ended = any(side and state in self._whole.accepting for side, state in found)
        return frozenset(found | {(False, after)} if ended else found)

    def within(self, start: int, positions: Iterable[_Position], after: int) -> bool:
        """Whether every way from `start` to the content's end is also one from `positions`."""
        pairs = Numbering([(start, frozenset(positions))])
        for state, others in pairs:
            if not others or (state in self._content.accepting and (False, state) not in others):
                return False
            for code, target in self._content.rows[state].items():
                pairs.number((target, self.step(others, code, after)))
        return True
