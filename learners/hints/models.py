"""Earlier models over the present inputs, and finding the one that the system is most like.

Symbols are compared as they print, because a DOT file gives ``"200"`` for the system's ``200``.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import TypeAlias

from querist.automata.machines import DFA, UNDEFINED, Machine
from querist.automata.machines.separation import access_codes
from querist.automata.symbols import NO_LABEL, Alphabet, Codes, show
from querist.learners.hints import constants
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT, ObservationTree

Table: TypeAlias = tuple[Sequence[Sequence[int]], Sequence[Sequence[str | None]]]
"""A machine's transitions and its `step_texts`."""


def respelled(machine: Machine, alphabet: Alphabet, outputs: Sequence[object] = ()) -> Machine:
    """The machine with each symbol that only prints like one of these replaced by it."""
    spelled = {show(symbol): symbol for symbol in alphabet if symbol not in machine.alphabet}
    inputs = [s if s in alphabet else spelled.pop(show(s), s) for s in machine.alphabet]
    values = machine.values
    if outputs and not isinstance(machine, DFA):
        known, own = Alphabet(outputs), Alphabet(values)
        spelled = {show(value): value for value in known if value not in own}
        values = tuple([v if v in known else spelled.pop(show(v), v) for v in values])
    rows, labels = machine.transitions, machine.labels
    return machine.from_codes(
        Alphabet(inputs), rows, labels, values, machine.initial, machine.names
    )


def over(machine: Machine, alphabet: Alphabet) -> Machine:
    """The minimal machine over these inputs. Those that it lacks are undefined."""
    complete = machine.complete() if isinstance(machine, DFA) else machine
    return respelled(complete, alphabet).with_alphabet(alphabet).minimize()


def step_texts(machine: Machine) -> list[list[str | None]]:
    """For each state and input, the output as it prints, or None if that is not known."""
    texts: list[str | None] = list(map(show, machine.values))
    texts[NO_LABEL] = None
    if machine.labels_edges:
        return [[texts[label] for label in row] for row in machine.labels]
    return [
        [None if to == UNDEFINED else texts[machine.labels[to][0]] for to in row]
        for row in machine.transitions
    ]


def contradictions(machine: Machine, tree: ObservationTree) -> list[int]:
    """The nodes whose answers a machine over the tree's inputs gets wrong, oldest first."""
    texts, seen, rows = (
        step_texts(machine),
        list(map(show, tree.outputs.values)),
        machine.transitions,
    )
    states, wrong = [machine.initial], []
    first = None if machine.labels_edges else show(machine.values[machine.labels[states[0]][0]])
    if tree.label[ROOT] and first not in (None, seen[tree.label[ROOT]]):
        wrong.append(ROOT)
    for parent, code, label in zip(tree.parent[1:], tree.symbol[1:], tree.label[1:]):
        source = states[parent]
        if source != UNDEFINED and label and texts[source][code] not in (None, seen[label]):
            wrong.append(len(states))
        states.append(UNDEFINED if source == UNDEFINED else rows[source][code])
    return wrong


def nearest(gateway: Gateway, machines: Sequence[Machine]) -> Machine:
    """The machine that gets the fewest answers wrong, after asking words that tell them apart.

    While several have predicted every answer, the word that splits those most evenly is asked. If
    in the end none has, the way to each one's deepest state is asked too.
    """
    asked: set[Codes] = set()

    def errors() -> list[int]:
        return [len(contradictions(machine, gateway.tree)) for machine in machines]

    while len(machines) > 1:
        counts = errors()
        best = [machine for machine, count in zip(machines, counts) if count == min(counts)]
        pairs = combinations(best[: constants.COMPARED_MODELS], 2)
        words = [w for pair in pairs if (w := _difference(*pair)) is not None and w not in asked]
        if words:
            words = [min(words, key=lambda word: (_largest_class(best, word), len(word)))]
        elif min(counts):
            deepest = ([*access_codes(machine).values()][-1] for machine in machines)
            words = [word for word in dict.fromkeys(deepest) if word and word not in asked]
        if not words:
            return max(best, key=lambda m: sum(to != UNDEFINED for to in m.transitions[m.initial]))
        gateway.ask_all([(word, ROOT) for word in words])
        asked.update(words)
    return machines[0]


def _difference(left: Machine, right: Machine) -> Codes | None:
    tables = (left.transitions, step_texts(left)), (right.transitions, step_texts(right))
    return known_difference(*tables, (left.initial, right.initial))


def known_difference(left: Table, right: Table, start: tuple[int, int]) -> Codes | None:
    """A shortest word from a state of each, whose last output both know, and give differently."""
    (our_rows, ours), (their_rows, theirs) = left, right
    words: dict[tuple[int, int], Codes] = {start: ()}
    pairs = list(words)
    for p, q in pairs:
        for code, pair in enumerate(zip(our_rows[p], their_rows[q])):
            outputs = ours[p][code], theirs[q][code]
            if None not in outputs and outputs[0] != outputs[1]:
                return (*words[p, q], code)
            if UNDEFINED not in pair and pair not in words:
                words[pair] = (*words[p, q], code)
                pairs.append(pair)
    return None


def _largest_class(machines: Sequence[Machine], word: Codes) -> int:
    """How many machines may be left after asking a word."""
    traces = ([show(m.values[label]) for label in m.trace(word, m.initial)] for m in machines)
    return max(Counter(map(tuple, traces)).values())
