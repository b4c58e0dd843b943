"""How two machines differ in behaviour, grouped by cause.

Both machines are minimised and their states matched. Any word on which they differ follows matched
pairs up to a step that gives two outputs, or that leads to states which are not each other's
match. Such steps are the *changes*, and a change's witness is the shortest word that differs
through it. Changes that share a feature, such as the words that their outputs lose, are one cause.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import Literal, NamedTuple

from querist.automata.analysis.differences import Cause, Diff, in_states, shared_inputs
from querist.automata.analysis.matching import Pair, match_states
from querist.automata.analysis.traces import Trace, outputs_of
from querist.automata.errors import ModelError
from querist.automata.graphs import word_to
from querist.automata.machines import DFA, UNDEFINED, Machine
from querist.automata.machines.comparison import first_difference
from querist.automata.symbols import Alphabet, Codes, Outputs, show
from querist.automata.wording import abridged

_MAX_EXPLAINED_PAIRS = 200
"""How far to look for a difference between two targets that no changed output explains."""


def diff_machines(first: Machine, second: Machine, names: tuple[str, str]) -> Diff:
    if first.labels_edges != second.labels_edges:
        raise ModelError(f"cannot compare a {type(first).__name__} with a {type(second).__name__}")
    shared, unshared = shared_inputs(first, second)
    outputs = Outputs((*first.values, *second.values))
    left, right = (_normal_form(machine, shared, outputs) for machine in (first, second))
    return Diff(names, tuple(_Comparison(left, right, names).causes()), unshared, (left, right))


def _normal_form(machine: Machine, inputs: Alphabet, outputs: Outputs) -> Machine:
    """Minimal, with the given codes for inputs and outputs, and with its states' old names."""
    labels = machine.labels_in(outputs)
    names = tuple(map(machine.name, range(len(machine))))
    recoded = machine.from_codes(
        machine.alphabet, machine.transitions, labels, outputs.values, machine.initial, names
    ).with_alphabet(inputs)
    return (recoded.complete() if isinstance(recoded, DFA) else recoded).minimize()


class _Change(NamedTuple):
    kind: Literal["output", "target"]
    ours: int
    theirs: int
    """With `ours`: two labels, or two states."""
    place: int = -1
    """For an output: the input of a Mealy machine, or the state of any other."""


class _Comparison:
    def __init__(self, left: Machine, right: Machine, names: tuple[str, str]) -> None:
        self._left, self._right, self._names = left, right, names
        self._partner = match_states(left, right)
        self._arrival: dict[int, tuple[int, int]] = {}  # The last step of a shortest way from 0.
        self._used = [set(chain.from_iterable(machine.labels)) for machine in (left, right)]
        self._separator = cache(self._separate)
        self._edit = cache(self._edit_between)
        self._changes: dict[_Change, list[tuple[int, Codes]]] = {}
        """The states where each change applies, each with the rest of a witness from there."""
        self._find_changes()

    def causes(self) -> Iterator[Cause]:
        """Those with the shortest witnesses come first."""
        features = {change: list(self._features(change)) for change in self._changes}
        described = {change: self._describe(change) for change in self._changes}
        outputs = [change for change in described if change.kind == "output"]
        known = {self._output_feature(*change[1:]) for change in outputs}
        shortest = min((len(described[change].witness.word) for change in outputs), default=0)
        for change in described:
            if known and change.kind == "target":
                feature, suffix = self._beyond(known, (change.ours, change.theirs))
                if feature is not None:
                    features[change].append(feature)
                elif suffix is not None and len(described[change].witness.word) > shortest:
                    described[change] = self._describe(change, suffix)
        changes = sorted(described, key=lambda c: (len(described[c].witness.word), c.kind))
        having: dict[Hashable, list[_Change]] = {}
        for change in changes:
            for feature in features[change]:
                having.setdefault(feature, []).append(change)
        for change in changes:
            if change in described:
                first, related, group = described.pop(change), [], [change]
                for member in group:
                    for other in chain.from_iterable(having.pop(f, ()) for f in features[member]):
                        if other in described:
                            group.append(other)
                            related.append(described.pop(other))
                related.sort(key=lambda cause: len(cause.witness.word))
                yield replace(first, related=tuple(related))

    def _find_changes(self) -> None:
        left, right, partner, changes = self._left, self._right, self._partner, self._changes
        queue = [left.initial]
        for p in queue:  # Breadth first, so each change's first state has its shortest witness.
            q = partner[p]
            if not left.labels_edges and left.labels[p] != right.labels[q]:
                changes[_Change("output", left.labels[p][0], right.labels[q][0], p)] = [(p, ())]
            for code, (ours, theirs) in enumerate(zip(left.transitions[p], right.transitions[q])):
                matched = partner.get(ours) == theirs
                if matched and ours != left.initial and ours not in self._arrival:
                    self._arrival[ours] = (p, code)
                    queue.append(ours)
                if left.labels_edges and left.labels[p][code] != right.labels[q][code]:
                    change = _Change("output", left.labels[p][code], right.labels[q][code], code)
                    changes.setdefault(change, []).append((p, (code,)))
                elif not matched and (suffix := self._separator(ours, theirs)) is not None:
                    change = _Change("target", ours, theirs)
                    changes.setdefault(change, []).append((p, (code, *suffix)))

    def _separate(self, ours: int, theirs: int) -> Codes | None:
        if UNDEFINED in (ours, theirs):
            return None if ours == theirs else ()
        left, right = (
            m.from_codes(m.alphabet, m.transitions, m.labels, m.values, start)
            for m, start in ((self._left, ours), (self._right, theirs))
        )
        return first_difference(left, right)

    def _features(self, change: _Change) -> Iterator[Hashable]:
        """Two changes with a feature in common have one cause."""
        kind, ours, theirs, place = change
        for state, ending in self._changes[change]:
            if kind == "output":
                yield "in one state", state, ours, theirs
            else:
                yield "A's target", ending[0], ours
                yield "B's target", ending[0], theirs
                if ours == state or theirs == self._partner[state]:
                    yield "one of them stays", ending[0], ours == state
        if kind == "output":
            yield self._output_feature(ours, theirs, place)

    def _output_feature(self, ours: int, theirs: int, place: int) -> Hashable:
        return self._edit(ours, theirs) or ("output", ours, theirs, place)

    def _edit_between(self, ours: int, theirs: int) -> Hashable:
        """What makes a change of output recognisable wherever it occurs, if anything does.

        That is the words that a longer output loses or gains, or one output's replacing another.
        """
        texts = (show(self._left.values[label]) for label in (ours, theirs))
        old, new = (Counter(re.findall(r"[^\W_]+", text)) for text in texts)
        lost, gained = (tuple(sorted(words.elements())) for words in (old - new, new - old))
        if old & new and (lost or gained):
            return lost * (len(lost) >= len(gained)), gained * (len(gained) >= len(lost))
        replaced = ours not in self._used[1] and theirs not in self._used[0]
        return ("replaced", ours, theirs) if replaced else None

    def _beyond(self, known: set[Hashable], targets: Pair) -> tuple[Hashable, Codes | None]:
        """The feature of a known change of output, if the targets differ by such changes alone.

        Else a word on which they differ in some other way, if one is near. A changed output can
        make two states alike, and then only one of them has a match.
        """
        left, right, found = self._left, self._right, None
        words: dict[Pair, Codes] = {targets: ()}
        pairs = [targets]
        for p, q in pairs:
            if min(p, q) < 0 or len(pairs) > _MAX_EXPLAINED_PAIRS:
                return None, None
            for probe, ours, theirs in zip(left.probes, left.labels[p], right.labels[q]):
                if ours != theirs:
                    feature = self._output_feature(ours, theirs, probe[0] if probe else p)
                    if feature not in known:
                        return None, words[p, q] + probe
                    found = found or feature
            for code, pair in enumerate(zip(left.transitions[p], right.transitions[q])):
                if max(pair) >= 0 and pair not in words and self._partner.get(pair[0]) != pair[1]:
                    words[pair] = (*words[p, q], code)
                    pairs.append(pair)
        return found, None

    def _describe(self, change: _Change, suffix: Codes | None = None) -> Cause:
        """A `suffix` tells a change's targets apart, in place of the shortest word that does."""
        left, right, (a, b) = self._left, self._right, self._names
        members = self._changes[change]
        state, ending = members[0]
        ending = ending if suffix is None else (ending[0], *suffix)
        word = left.alphabet.decode(word_to(self._arrival, state) + ending)
        trace = Trace.of(word, {a: outputs_of(left, word), b: outputs_of(right, word)})
        states = tuple(dict.fromkeys(left.name(member) for member, _ in members))
        where = in_states(states)
        _, ours, theirs = trace.steps[-1].shown()
        if not ending:
            text = f"In {where}, {a} answers {ours} and {b} answers {theirs}."
        elif change.kind == "output":
            text = f"In {where}, {show(word[-1])} gives {ours} in {a} but {theirs} in {b}."
        else:
            steps = dict.fromkeys((left.name(s), show(left.alphabet[end[0]])) for s, end in members)
            inputs = list(dict.fromkeys(symbol for _, symbol in steps))
            ours, theirs = (
                "no state" if target == UNDEFINED else machine.name(target)
                for machine, target in ((left, change.ours), (right, change.theirs))
            )
            if len(steps) == len(states) * len(inputs):
                lead = f"the inputs {abridged(inputs)} lead" if inputs[1:] else f"{inputs[0]} leads"
                text = f"In {where}, {lead}"
            else:
                text = f"The steps {abridged([f'{symbol} in {s}' for s, symbol in steps])} lead"
            text += f" to {ours} in {a} but to {theirs} in {b}, which behave differently."
        return Cause(change.kind, text, trace, states)
