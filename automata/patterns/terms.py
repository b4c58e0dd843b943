"""Regular expressions that simplify themselves as they are put together.

Build them with `sequence`, `choice` and `repeat`, never with the classes. Those functions count
repetitions, merge sets, and factor out what alternatives have in common.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeAlias


@dataclass(frozen=True)
class OneOf:
    codes: frozenset[int]

    @property
    def size(self) -> int:
        """About how much there is to read, which decides between equivalent terms."""
        return 2 if len(self.codes) == 1 else 4


@dataclass(frozen=True)
class Sequence:
    parts: tuple["Term", ...]

    @cached_property
    def size(self) -> int:
        return sum(part.size for part in self.parts)


@dataclass(frozen=True)
class Choice:
    parts: tuple["Term", ...]

    @cached_property
    def size(self) -> int:
        return 2 + sum(part.size + 1 for part in self.parts)


@dataclass(frozen=True)
class Repeat:
    part: "Term"
    least: int
    most: int | None

    @cached_property
    def size(self) -> int:
        return self.part.size + 1 + 2 * isinstance(self.part, Sequence)


Term: TypeAlias = OneOf | Sequence | Choice | Repeat

EMPTY = Sequence(())


def repeat(term: Term, least: int, most: int | None) -> Term:
    if term == EMPTY or most == 0:
        return EMPTY
    if least == most == 1:
        return term
    if isinstance(term, Repeat) and _counts_join(term, least, most):
        longest = None if most is None or term.most is None else most * term.most
        return repeat(term.part, least * term.least, longest)
    if isinstance(term, Choice) and most is None and least <= 1:
        # (a+|b)* is (a|b)*
        bare = [p.part if isinstance(p, Repeat) and p.least == 1 else p for p in term.parts]
        if tuple(bare) != term.parts:
            return repeat(choice(bare), least, None)
    return Repeat(term, least, most)


def _counts_join(inner: Repeat, least: int, most: int | None) -> bool:
    """Whether repeating `inner` leaves no gap in the possible numbers of its part."""
    if least == most or (least and inner.most is None):
        return True
    return (least + 1) * inner.least <= least * (inner.most or 0) + 1


def sequence(terms: Iterable[Term]) -> Term:
    parts: list[Term] = []
    pending = [part for term in terms for part in _parts(term)][::-1]
    while pending:
        parts.append(pending.pop())
        pending += reversed(_take_shortened(parts))
    return parts[0] if len(parts) == 1 else Sequence(tuple(parts))


def _take_shortened(parts: list[Term]) -> tuple[Term, ...]:
    """Remove an end of `parts` that can be written better, and give that instead."""
    last, least, most = _counted(parts[-1])
    if len(parts) > 1 and (before := _counted(parts[-2]))[0] == last:  # a* a
        del parts[-2:]
        longest = None if most is None or before[2] is None else most + before[2]
        return _parts(repeat(last, least + before[1], longest))
    if isinstance(last, Sequence) and tuple(parts[-len(last.parts) - 1 : -1]) == last.parts:
        del parts[-len(last.parts) - 1 :]  # a b (a b)*
        return (repeat(last, least + 1, most and most + 1),)
    for count in range(2, len(parts)):
        earlier = parts[-count - 1]
        if isinstance(earlier, Repeat) and _parts(earlier.part) == tuple(parts[-count:]):
            del parts[-count - 1 :]  # (a b)* a b
            return (repeat(earlier.part, earlier.least + 1, earlier.most and earlier.most + 1),)
    return ()


def choice(terms: Iterable[Term]) -> Term:
    return _choice(tuple(terms))


@lru_cache(maxsize=4096)
def _choice(terms: tuple[Term, ...]) -> Term:
    options: dict[Term, None] = {}
    for term in terms:
        if isinstance(term, Repeat) and term.least == 0:
            options[EMPTY], term = None, repeat(term.part, 1, term.most)
        options |= dict.fromkeys(term.parts if isinstance(term, Choice) else [term])
    if EMPTY in options:
        del options[EMPTY]
        return repeat(choice(options), 0, 1) if options else EMPTY
    parts = _merge_counts(list(options))
    sets = [part for part in parts if isinstance(part, OneOf)]
    if len(sets) > 1:
        merged = OneOf(frozenset().union(*(each.codes for each in sets)))
        parts = [merged, *(part for part in parts if part not in sets)]
    if len(parts) == 1:
        return parts[0]
    return _factored(parts) or Choice(tuple(sorted(parts, key=_order)))


def _merge_counts(options: list[Term]) -> list[Term]:
    """``a|a{2,3}`` is ``a{1,3}``."""
    counts: dict[Term, list[tuple[int, int | None]]] = defaultdict(list)
    for part, least, most in sorted(map(_counted, options), key=lambda each: each[1]):
        known = counts[part]
        if known and ((reach := known[-1][1]) is None or least <= reach + 1):
            known[-1] = known[-1][0], reach and most and max(reach, most)
        else:
            known.append((least, most))
    return [repeat(part, *bounds) for part, known in counts.items() for bounds in known]


def _factored(options: list[Term]) -> Term | None:
    """The choice with the beginning or the end that saves most written once, if any is shared."""
    sharing: dict[tuple[int, Term], dict[Term, Term]] = defaultdict(dict)
    for option in options:
        for side in (1, -1):
            end, *rest = _parts(option)[::side]
            sharing[side, end][option] = sequence(rest[::side])
            if isinstance(end, Repeat) and end.least:  # a+ begins with a, and with a*.
                fewer = repeat(end.part, end.least - 1, end.most and end.most - 1)
                for first, second in ((end.part, fewer), (fewer, end.part)):
                    if isinstance(first, Repeat) or end.most is not None:
                        sharing[side, first][option] = sequence([second, *rest][::side])
    (side, end), rests = max(sharing.items(), key=lambda s: (len(s[1]) - 1) * s[0][1].size)
    if len(rests) == 1:
        return None
    joined = sequence([end, choice(rests.values())][::side])
    return choice([joined, *(option for option in options if option not in rests)])


def reverse(term: Term) -> Term:
    """The term for the same words, read backwards."""
    match term:
        case Sequence(parts):
            return sequence(map(reverse, reversed(parts)))
        case Choice(parts):
            return choice(map(reverse, parts))
        case Repeat(part, least, most):
            return repeat(reverse(part), least, most)
    return term


def polished(term: Term) -> Term:
    """``(a b)* a`` as ``a (b a)*``, and ``a b a b a b`` as ``(a b){3}``, as people write them."""
    match term:
        case Choice(parts):
            return choice(map(polished, parts))
        case Repeat(part, least, most):
            return repeat(polished(part), least, most)
        case Sequence(parts):
            return sequence(_blocks_counted(_rotated(list(map(polished, parts)))))
    return term


def words_whole(term: Term, is_letter: Callable[[Term], bool]) -> Term:
    """``false|true`` for ``(fals|tru)e``. The result is for writing: `choice` would undo it."""

    def is_word(part: Term) -> bool:
        return all(is_letter(_counted(p)[0]) and _counted(p)[1] for p in _parts(part))

    match term:
        case Repeat(part, least, most):
            return Repeat(words_whole(part, is_letter), least, most)
        case Choice(parts):
            whole = (words_whole(part, is_letter) for part in parts)
            return Choice(tuple(o for p in whole for o in (p.parts if type(p) is Choice else [p])))
        case Sequence((Choice(stems), *ending)) if all(map(is_word, (*stems, *ending))):
            return Choice(tuple(sequence([stem, *ending]) for stem in stems))
        case Sequence(parts):
            return Sequence(tuple(words_whole(part, is_letter) for part in parts))
    return term


def _rotated(parts: list[Term]) -> list[Term]:
    for index in range(len(parts) - 1):
        loop = parts[index]
        if isinstance(loop, Repeat) and isinstance(loop.part, Sequence):
            body = loop.part.parts
            if body[0] == parts[index + 1]:
                turned = repeat(sequence([*body[1:], body[0]]), loop.least, loop.most)
                parts[index : index + 2] = body[0], turned
    return parts


def _blocks_counted(parts: list[Term]) -> list[Term]:
    for start in range(len(parts)):
        for length in range(2, (len(parts) - start) // 2 + 1):
            block, stop = parts[start : start + length], start + length
            while parts[stop : stop + length] == block:
                stop += length
            times = (stop - start) // length
            if (times - 1) * sum(part.size for part in block) > 12:
                counted = repeat(sequence(block), times, times)
                return [*parts[:start], counted, *_blocks_counted(parts[stop:])]
    return parts


def _parts(term: Term) -> tuple[Term, ...]:
    return term.parts if isinstance(term, Sequence) else (term,)


def _counted(term: Term) -> tuple[Term, int, int | None]:
    return (term.part, term.least, term.most) if isinstance(term, Repeat) else (term, 1, 1)


def _order(term: Term) -> tuple[int, ...]:
    """Alternatives stand in the order of their symbols, so that equal choices look equal."""
    match term:
        case OneOf(codes):
            return (*sorted(codes), -1)
        case Repeat(part, least, most):
            return (*_order(part), least, most or 0)
    return tuple(code for part in term.parts for code in _order(part))
