"""Differences and properties of models of parsers, told as whole words."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace

from querist.automata.analysis.differences import Cause, Diff
from querist.automata.analysis.properties import Always, Never, Property, Violation
from querist.automata.analysis.traces import Step, Trace
from querist.automata.drawing import Diagram, Edge, Node
from querist.automata.errors import ModelError, UsageError
from querist.automata.languages.nested import aligned
from querist.automata.model import Model
from querist.automata.pushdown.comparison import (
    causes_outside,
    shortest_difference,
    shortest_outside,
)
from querist.automata.regex import regex_dfa
from querist.automata.symbols import Alphabet, Codes, Word, show, show_word
from querist.automata.text import CharacterClasses, is_characters


def answers_to(word: Word, answers: dict[str, bool]) -> Trace:
    return Trace(tuple(answers), (Step(word, tuple(answers.values())),))


class WordDiff(Diff):
    """Each cause is a word that only one model accepts. The picture is the tree of those words."""

    def paths(self, limit: int | None = None) -> list[list[int]]:
        """A witness is answered as a whole, so it has only the node at which it ends."""
        return [branch[-1:] for branch in self._branches(limit)]

    def _branches(self, limit: int | None) -> list[list[int]]:
        number = {(): 0}
        words = (tuple(cause.witness.word) for cause in self.causes[: limit or self.limit])
        return [
            [number.setdefault(word[:end], len(number)) for end in range(len(word) + 1)]
            for word in words
        ]

    def diagram(self, limit: int | None = None) -> Diagram:
        nodes, edges = {0: Node(0, ("",))}, {}
        for cause, path in zip(self.causes, self._branches(limit)):
            for symbol, source, target in zip(cause.witness.word, path, path[1:]):
                nodes.setdefault(target, Node(target, ("",)))
                edges[target] = Edge(source, target, (show(symbol),), (symbol,))
            name = self.names[cause.witness.steps[0].outputs.index(True)]
            nodes[path[-1]] = Node(path[-1], (name,), accepting=True, highlighted=True)
        legend = "Each word ends at the name of the only model that accepts it."
        return Diagram(
            tuple(nodes.values()), tuple(edges.values()), (0,), (*self.summary(), legend)
        )


def diff_acceptors(first: Model, second: Model, names: tuple[str, str]) -> Diff:
    """A word for each way in which one model comes to reject what the other accepts."""
    models = first, second
    listed = [m.alphabet for m in models if not isinstance(m.alphabet, CharacterClasses)]
    shared = Alphabet(s for a in listed for s in a if all(s in m.alphabet for m in models))
    if listed and not shared:
        raise ModelError("the models share no input")
    ours, theirs = (
        tuple(s for s in m.alphabet if s not in shared) if listed else () for m in models
    )
    inputs, left, right = aligned(first, second, shared if listed else None)
    found: dict[Codes, Hashable] = {}
    if (shortest := shortest_difference(left, right)) is not None:
        found = {shortest: None} | dict(
            [*causes_outside(left, right), *causes_outside(right, left)]
        )
    alike: dict[Hashable, list[Cause]] = defaultdict(list)
    for codes in sorted(found, key=len):
        word, accepted = inputs.decode(codes), left.accepts(codes)
        description = f"Only {names[not accepted]} accepts {show_word(word)}."
        trace = answers_to(word, dict(zip(names, (accepted, not accepted))))
        alike[accepted, found[codes]].append(Cause("answer", description, trace))
    causes = tuple(replace(cause, related=tuple(others)) for cause, *others in alike.values())
    return WordDiff(names, causes, (ours, theirs), models)


def violations(rule: Property, model: Model) -> Iterator[Violation]:
    """A shortest accepted word that holds a match of `Never`, or is no match of `Always`."""
    if not isinstance(rule, Never | Always):
        raise UsageError("a model of a parser takes never and always, but no temporal formula")
    pattern = rule.pattern
    if isinstance(rule, Always):
        allowed = regex_dfa(pattern, model.alphabet)
    elif is_characters(model.alphabet):
        flags, rest = re.split(r"(?<=\))|^(?!\(\?[a-z]+\))", pattern, maxsplit=1)
        allowed = ~regex_dfa(rf"{flags}[\s\S]*(?:{rest})[\s\S]*", model.alphabet)
    else:
        start = "" if pattern.lstrip().startswith("^") else ".*"
        allowed = ~regex_dfa(f"{start} ({pattern.strip().removeprefix('^')}) .*", model.alphabet)
    inputs, accepted, permitted = aligned(model, allowed)
    if (codes := shortest_outside(accepted, permitted)) is not None:
        yield Violation(answers_to(inputs.decode(codes), {"model": True}))
