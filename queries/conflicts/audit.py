"""Which stored answers to put to the live system again before a model rests on them."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest

from querist.automata.machines import Machine
from querist.automata.machines.separation import Separators, access_codes
from querist.automata.symbols import NO_LABEL, Codes
from querist.queries.conflicts.constants import (
    EVIDENCE_PER_STATE,
    LISTENED_STATES,
    LONG_CHAIN,
    SPOT_CHECKS,
    SURPRISING_LEAD,
)
from querist.queries.conflicts.votes import Votes
from querist.queries.route import Route
from querist.queries.tree import ROOT, ObservationTree


def spot_checks(route: Route, inherited: set[int]) -> list[Codes]:
    """A sample of a journal's answers in which rare outputs have their turn."""
    tree, nodes = route.tree, sorted(inherited.intersection(route.ends()))
    random.Random(len(nodes)).shuffle(nodes)
    by_label: dict[int, list[int]] = {}
    for node in nodes:
        by_label.setdefault(tree.label[node], []).append(node)
    turns = (node for node in chain(*zip_longest(*by_label.values())) if node is not None)
    return [_showing(route, node) for node in islice(turns, SPOT_CHECKS)]


def unseen(route: Route, machine: Machine, inherited: set[int]) -> list[Codes]:
    """Words that take each transition, and show each label, known only from a journal."""
    tree, states = route.tree, route.tree.states(machine)
    edges: set[tuple[int, int]] = set()
    cells: set[tuple[int, int]] = set()
    visited = {ROOT}

    def see(node: int) -> None:
        cells.add(_cell(tree, machine, states, node))
        while node not in visited:
            visited.add(node)
            edges.add((states[tree.parent[node]], tree.symbol[node]))
            node = tree.parent[node]
            if route.stepwise:
                cells.add(_cell(tree, machine, states, node))

    def adds_anything(node: int) -> bool:
        steps = ((states[tree.parent[n]], tree.symbol[n]) for n in tree.path(node)[1:])
        return _cell(tree, machine, states, node) not in cells or not edges.issuperset(steps)

    for node, label in enumerate(tree.label):
        if label and node not in inherited:
            see(node)
    words = []
    for node in sorted(inherited.intersection(route.ends()))[::-1]:
        if adds_anything(node):
            see(node)
            words.append(_showing(route, node))
    return words


def thinly_supported(tree: ObservationTree, machine: Machine, votes: Votes) -> Iterable[int]:
    """The nodes behind each label of the model for which there are few votes in all.

    A model can fit a wrong answer only by giving it a label of its own, which nothing else shares.
    """
    states, leads = tree.states(machine), Counter[tuple[int, int]]()
    cells = {n: _cell(tree, machine, states, n) for n, label in enumerate(tree.label) if label}
    for node, cell in cells.items():
        leads[cell] += votes.lead(node)
    return [node for node, cell in cells.items() if leads[cell] <= SURPRISING_LEAD]


def lone_answers(tree: ObservationTree, machine: Machine) -> Iterator[int]:
    """The answers of a function that may alone account for a part of its minimal machine.

    A model fits one wrong answer with *private* states, which only one word reaches. The answer is
    then to that word or to one a step longer, or is all that tells a private state from another.
    A learner may also hang such a chain of states on a loop, where few tests go down it.
    """
    rows, entries = machine.transitions, Counter(chain.from_iterable(machine.transitions))
    private = [] if entries[machine.initial] else [(machine.initial, Codes())]
    words = [word for _, word in private]
    for state, word in private:
        for code, target in enumerate(rows[state]):
            if entries[target] == 1:
                private.append((target, (*word, code)))
            if len(rows[target]) <= 2 or set(rows[target]) != {target}:  # Most lead to a sink.
                words.append((*word, code))
    yield from (node for node in map(tree.find, words) if node is not None and tree.label[node])
    access, chained = access_codes(machine), dict[int, int]()
    for state in access:  # Nearest first, so the state before each has had its turn.
        for target in rows[state]:
            if entries[target] == 1 and target != machine.initial:
                chained[target] = chained.get(state, 0) + 1
    ends = (
        s
        for s, depth in chained.items()
        if depth >= LONG_CHAIN and chained.keys().isdisjoint(rows[s])
    )
    private += [(state, access[state]) for state in ends]
    ordinary = set(range(len(machine))).difference(dict(private))
    for node in (tree.find(word) for _, word in private):
        if node is not None and ordinary:
            objections = (_against(tree, machine, node, state) for state in ordinary)
            fewest = min((list(islice(each, EVIDENCE_PER_STATE)) for each in objections), key=len)
            yield from fewest if len(fewest) < EVIDENCE_PER_STATE else ()


def separating_words(machine: Machine) -> list[Codes]:
    """Words that show each state to differ from every other."""
    identifiers = Separators(machine).identifiers
    access = access_codes(machine)
    return [word + suffix for state, word in access.items() for suffix in identifiers[state]]


def transition_tour(machine: Machine, *, whole: bool) -> Iterator[tuple[Codes, set[int]]]:
    """Words that take transitions, each with the numbers of steps after which to listen.

    They take every transition if `whole`, and otherwise only those after which to listen.
    """
    rows, access = machine.transitions, access_codes(machine)
    unheard = _listened(machine, access)
    left = {
        state: [
            c for c, to in enumerate(rows[state]) if (whole and to >= 0) or (state, c) in unheard
        ]
        for state in access
    }
    greeting = {0}
    for source in reversed(access):  # The way to a deep state takes transitions of others.
        while left[source]:
            state, word, listen = machine.initial, list[int](), greeting
            way, greeting = list(access[source])[::-1], set()
            while way or left[state]:
                loops = [code for code in left[state] if rows[state][code] == state]
                word.append(code := way.pop() if way else (loops or left[state])[0])
                if code in left[state]:
                    left[state].remove(code)
                    listen |= {len(word)} if (state, code) in unheard else set()
                state = rows[state][code]
            yield tuple(word), listen


def _listened(machine: Machine, access: dict[int, Codes]) -> set[tuple[int, int]]:
    """A transition into each state, and one of each kind, as near the start as they come.

    A reply that is taken for the next input's makes a state of its own, and every way into that
    state has the late data.
    """
    rows, ways = machine.transitions, [way for way in access.values() if way]
    ways = random.Random(0).sample(ways, min(len(ways), LISTENED_STATES))
    entries = [(machine.follow(way[:-1], machine.initial), way[-1]) for way in ways]
    edges = ((state, c) for state in access for c, to in enumerate(rows[state]) if to >= 0)
    kinds: dict[tuple[int, int, bool], tuple[int, int]] = {}
    for state, code in chain(entries, edges):
        kind = code, machine.trace((code,), state)[0], rows[state][code] == state
        kinds.setdefault(kind, (state, code))
    return {*entries, *kinds.values()}


def evidence_for(tree: ObservationTree, machine: Machine, votes: Votes, state: int) -> list[int]:
    """Answers with few votes at or below a new state that the last hypothesis gets wrong."""
    found = _against(tree, machine, state, machine.follow(tree.word(state), machine.initial))
    source = machine.follow(tree.word(tree.parent[state]), machine.initial)
    own = machine.labels_edges and machine.labels[source][tree.symbol[state]]
    if own and tree.label[state] not in (NO_LABEL, own):
        found = chain([state], found)
    return sorted(node for node in found if votes.lead(node) < SURPRISING_LEAD)[
        -EVIDENCE_PER_STATE:
    ]


def first_walk_through(tree: ObservationTree, node: int) -> list[int]:
    """The end of the oldest word that begins with that of `node`, if it is answered."""
    while tree.children[node]:
        node = min(tree.children[node].values())
    return [node] if tree.label[node] else []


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


def _showing(route: Route, node: int) -> Codes:
    """A word that shows the answer at a leaf again. One more step makes it a new query."""
    inputs = len(route.tree.alphabet)
    return route.tree.word(node) + ((node % inputs,) if route.stepwise and inputs else ())
