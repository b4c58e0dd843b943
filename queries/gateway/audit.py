"""Which stored answers to put to the live system again before a model rests on them."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from querist.automata.machines import Machine
from querist.automata.symbols import NO_LABEL, Codes
from querist.queries.gateway.jury import SURPRISING, Jury
from querist.queries.journal.store import SPOT_CHECKS
from querist.queries.tree import ROOT, ObservationTree

_EVIDENCE = 3  # Many such answers mean a poor hypothesis, and not a false state.
_DEEP = 3  # Sound systems often treat shorter words specially, and noise seldom hits one.


def spot_checks(tree: ObservationTree, inherited: set[int], stepwise: bool) -> list[Codes]:
    """A sample of a journal's answers in which rare outputs have their turn."""
    nodes = sorted(node for node in inherited if not (stepwise and tree.children[node]))
    random.Random(len(nodes)).shuffle(nodes)
    by_label: dict[int, list[int]] = {}
    for node in nodes:
        by_label.setdefault(tree.label[node], []).append(node)
    turns = (node for node in chain(*zip_longest(*by_label.values())) if node is not None)
    return [_showing(tree, node, stepwise) for node in islice(turns, SPOT_CHECKS)]


def unseen(
    tree: ObservationTree, machine: Machine, inherited: set[int], stepwise: bool
) -> list[Codes]:
    """Words that take each transition, and show each label, known only from a journal."""
    states = tree.states(machine)
    edges: set[tuple[int, int]] = set()
    cells: set[tuple[int, int]] = set()
    visited = {ROOT}

    def see(node: int) -> None:
        cells.add(_cell(tree, machine, states, node))
        while node not in visited:
            visited.add(node)
            edges.add((states[tree.parent[node]], tree.symbol[node]))
            node = tree.parent[node]
            if stepwise:
                cells.add(_cell(tree, machine, states, node))

    def adds_anything(node: int) -> bool:
        steps = ((states[tree.parent[n]], tree.symbol[n]) for n in tree.path(node)[1:])
        return _cell(tree, machine, states, node) not in cells or not edges.issuperset(steps)

    for node, label in enumerate(tree.label):
        if label and node not in inherited:
            see(node)
    words = []
    for node in sorted(inherited, reverse=True):
        if tree.label[node] and not (stepwise and tree.children[node]) and adds_anything(node):
            see(node)
            words.append(_showing(tree, node, stepwise))
    return words


def thinly_supported(tree: ObservationTree, machine: Machine, jury: Jury) -> Iterable[int]:
    """The nodes behind each label of the model for which there are few votes in all.

    A model can fit a wrong answer only by giving it a label of its own, which nothing else shares.
    """
    states, votes = tree.states(machine), Counter[tuple[int, int]]()
    cells = {n: _cell(tree, machine, states, n) for n, label in enumerate(tree.label) if label}
    for node, cell in cells.items():
        votes[cell] += jury.standing(node)
    return [node for node, cell in cells.items() if votes[cell] <= SURPRISING]


def isolated(tree: ObservationTree, machine: Machine, live: list[int]) -> Iterator[int]:
    """Those of the `live` answers that alone account for a state of a minimal machine.

    A model fits one wrong answer with a chain of states that no other word reaches. Without that
    answer, the last of them would be an ordinary state.
    """
    rows, entries = machine.transitions, Counter(chain.from_iterable(machine.transitions))
    private = [] if entries[machine.initial] else [(machine.initial, Codes())]
    ends = []
    for state, word in private:
        onward = [(t, (*word, code)) for code, t in enumerate(rows[state]) if entries[t] == 1]
        private += onward
        if not onward and len(word) >= _DEEP:
            ends.append(tree.find(word))
    ordinary, asked = set(range(len(machine))).difference(dict(private)), set(live)
    for end in filter(None, ends):
        objections = (list(islice(_against(tree, machine, end, s), _EVIDENCE)) for s in ordinary)
        fewest = min(objections, key=len)
        if len(fewest) < _EVIDENCE:
            yield from filter(asked.__contains__, fewest)


def evidence_for(tree: ObservationTree, machine: Machine, jury: Jury, state: int) -> list[int]:
    """Answers with few votes at or below a new state that the last hypothesis gets wrong."""
    found = _against(tree, machine, state, machine.follow(tree.word(state), machine.initial))
    source = machine.follow(tree.word(tree.parent[state]), machine.initial)
    own = machine.labels_edges and machine.labels[source][tree.symbol[state]]
    if own and tree.label[state] not in (NO_LABEL, own):
        found = chain([state], found)
    return sorted(node for node in found if jury.standing(node) < SURPRISING)[-_EVIDENCE:]


def _against(tree: ObservationTree, machine: Machine, start: int, state: int) -> Iterator[int]:
    """The answers that show the node `start` not to be `state`, nearest first."""
    rows, labels, on_edges = machine.transitions, machine.labels, machine.labels_edges
    queue = [(start, state, NO_LABEL if on_edges else labels[state][0])]
    for node, state, predicted in queue:
        if predicted and tree.label[node] not in (NO_LABEL, predicted):
            yield node
        for code, child in tree.children[node].items():
            target = rows[state][code]
            queue.append((child, target, labels[state][code] if on_edges else labels[target][0]))


def _cell(tree: ObservationTree, machine: Machine, states: list[int], node: int) -> tuple[int, int]:
    """Where the machine keeps its label for this node."""
    if machine.labels_edges:
        return states[tree.parent[node]], tree.symbol[node]
    return states[node], 0


def _showing(tree: ObservationTree, node: int, stepwise: bool) -> Codes:
    """A word that shows the answer at a leaf again. One more step makes it a new query."""
    inputs = len(tree.alphabet)
    return tree.word(node) + ((node % inputs,) if stepwise and inputs else ())
