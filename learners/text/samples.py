"""Nested automata from labelled words, when the brackets are given.

As in PAPNI, each closing bracket is relabelled with what it pops, and an ordinary DFA is inferred
from the relabelled words. That DFA forgets where a bracket stood, which JSON must know to tell
``[[1],2]`` from ``{"a":[1],2}``. So a second one is inferred in which a closing bracket also names
the bracket that it returns into, and the smallest that RPNI or EDSM finds is kept.
"""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.languages import NestedAutomaton
from querist.automata.machines import UNDEFINED, Machine
from querist.automata.samples import Sample
from querist.automata.symbols import ACCEPT, Codes, Symbol, show_word
from querist.learners.merging import EDSM, RPNI

_OUTSIDE = -1


class PAPNI:
    def __init__(self, brackets: Iterable[Iterable[Symbol]] = ()) -> None:
        """Each of `brackets` is an opening and a closing symbol, as in ``["()", "[]"]``."""
        self._pairs = [
            tuple(pair) for pair in ([brackets] if isinstance(brackets, str) else brackets)
        ]
        if not self._pairs or any(len(pair) != 2 for pair in self._pairs):
            raise UsageError("nested needs brackets: pairs of symbols, as in ['()', '[]']")

    def infer(self, sample: Sample) -> NestedAutomaton:
        if not sample.is_boolean or set(sample.answers.values()) != {False, True}:
            raise UsageError("nested learns from words labelled accepted and rejected")
        self._opening, self._closing = (
            set(map(sample.alphabet.code, s)) for s in zip(*self._pairs)
        )
        if both := self._opening & self._closing:
            raise UsageError(f"{sample.alphabet[min(both)]!r} cannot both open and close")
        found = [
            (learner.infer(words), outer)
            for outer in (False, True)
            for words in [self._relabelled_sample(sample, outer)]
            for learner in (RPNI(), EDSM())
        ]
        return self._automaton(sample, *min(found, key=lambda each: len(each[0]))).minimize()

    def _relabelled_sample(self, sample: Sample, outer: bool) -> Sample:
        pairs = []
        for word, accepted in sample.answers.items():
            if (relabelled := self._relabelled(word, outer)) is not None:
                pairs.append((relabelled, accepted))
            elif accepted:
                shown = show_word(sample.alphabet.decode(word))
                raise UsageError(f"{shown:.80} is accepted, but its brackets are not balanced")
        # A word with a symbol that no accepted word has needs no state to reject it.
        used = {symbol for word, accepted in pairs if accepted for symbol in word}
        labels = {tuple(word): accepted for word, accepted in pairs if used.issuperset(word)}
        for whole in (
            list(filter(labels.get, labels)) if outer else ()
        ):  # None ends inside brackets.
            depths = accumulate((s[0] in self._opening) - (s[0] in self._closing) for s in whole)
            labels |= {whole[:end]: False for end, depth in enumerate(depths, 1) if depth}
        return Sample.of_pairs(labels.items())

    def _relabelled(self, word: Codes, outer: bool) -> list[tuple[int, ...]] | None:
        """None if the brackets are not balanced."""
        stack, symbols = [_OUTSIDE], list[tuple[int, ...]]()
        for code in word:
            if code not in self._closing:
                symbols.append((code,))
                stack += [code] * (code in self._opening)
            elif len(stack) == 1:
                return None
            else:
                symbols.append((code, stack.pop(), stack[-1] if outer else _OUTSIDE))
        return symbols if len(stack) == 1 else None

    def _automaton(self, sample: Sample, dfa: Machine, outer: bool) -> NestedAutomaton:
        """A state is the DFA's, with the innermost open bracket if that is to be pushed."""
        edges, calls, returns = list[Any](), list[Any](), list[Any]()
        steps = [
            (source, symbol, target)
            for source, row in enumerate(dfa.transitions)
            for symbol, target in zip(dfa.alphabet, row)
            if target != UNDEFINED
        ]
        for inside in [_OUTSIDE, *sorted(self._opening)] if outer else [_OUTSIDE]:
            for source, (code, *popped), target in steps:
                start = (source, inside), sample.alphabet[code]
                if popped:
                    returns.append((*start, tuple(popped), (target, popped[1])))
                elif code in self._opening:
                    calls.append((*start, (code, inside), (target, code if outer else inside)))
                else:
                    edges.append((*start, (target, inside)))
        return NestedAutomaton.from_edges(
            edges,
            calls=calls,
            returns=returns,
            initial=(dfa.initial, _OUTSIDE),
            accepting=[(s, _OUTSIDE) for s, labels in enumerate(dfa.labels) if labels == (ACCEPT,)],
            alphabet=sample.alphabet,
        )
