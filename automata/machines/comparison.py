"""The first difference and the product of two machines, which share one order of inputs."""

from querist.automata.graphs import word_to
from querist.automata.machines.core import MachineTables
from querist.automata.symbols import Codes, Outputs


def first_difference(left: MachineTables, right: MachineTables) -> Codes | None:
    """The first word on which the machines differ, by length and then by the alphabet's order.

    This is Hopcroft and Karp's near-linear test, run breadth first: a pair of states is skipped
    when earlier pairs already imply its equivalence.
    """
    recode = list(map(Outputs(left.values).code, right.values))
    same_codes = recode == list(range(len(recode)))
    offset, probes = len(left), left.probes
    leader: dict[int, int] = {offset + right.initial: left.initial}
    queue = [(left.initial, right.initial, 0, 0)]  # Two states, their parent's index, an input.

    def find(member: int) -> int:
        while member in leader:
            above = leader[member]
            leader[member] = member = leader.get(above, above)
        return member

    def newest_difference() -> Codes | None:
        """Pairs are compared as they are queued, as the queue grows faster than it is read."""
        ours, theirs, _, _ = queue[-1]
        if ours < 0 or theirs < 0:
            return word_to(queue, len(queue) - 1)
        for probe, expected, label in zip(probes, left.labels[ours], right.labels[theirs]):
            if expected != recode[label]:
                return word_to(queue, len(queue) - 1) + probe
        return None

    if (word := newest_difference()) is not None:
        return word
    for index, (ours, theirs, _, _) in enumerate(queue):
        for code, (p, q) in enumerate(zip(left.transitions[ours], right.transitions[theirs])):
            if leader.get(offset + q) == p and q >= 0:
                continue
            if p >= 0 and q >= 0:
                kept, joined = find(p), find(offset + q)
                if kept == joined:
                    continue
                leader[joined] = kept
            elif p == q:
                continue
            queue.append((p, q, index, code))
            alike = same_codes and p >= 0 and q >= 0 and left.labels[p] == right.labels[q]
            if not alike and (word := newest_difference()) is not None:
                return word
    return None


def pair_states(
    left: MachineTables, right: MachineTables
) -> tuple[list[tuple[int, int]], list[Codes]]:
    """The reachable pairs of states and their transitions, defined where both machines' are."""
    pairs = [(left.initial, right.initial)]
    number = {pairs[0]: 0}
    rows = []
    for ours, theirs in pairs:
        row = []
        for pair in zip(left.transitions[ours], right.transitions[theirs]):
            if pair not in number:
                number[pair] = -1 if min(pair) < 0 else len(pairs)
                if number[pair] > 0:
                    pairs.append(pair)
            row.append(number[pair])
        rows.append(tuple(row))
    return pairs, rows
