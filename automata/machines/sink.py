"""The sink states that a machine's picture leaves out, and the notes that describe them."""

from collections import Counter, defaultdict

from querist.automata.machines.core import MachineTables
from querist.automata.symbols import ACCEPT

MAX_SINK_STATES = 4
RARE = 2
"""An output that at most this many folded transitions give is spelled out with them."""
MAX_LISTED = 6


def find_sink(machine: MachineTables) -> frozenset[int]:
    """The states that no input leaves and that most transitions enter; empty if there are none.

    This is usually one state. A closed connection may be a few, between which only the test
    harness moves. Those count if one output makes up most of what they say.
    """
    if machine.kind != "dfa" and not machine.is_complete:
        return frozenset()  # An input that is not shown must have one meaning.
    traps = dict.fromkeys(_trap(machine, state) for state in range(len(machine)))
    sink_of = {state: trap for trap in traps if trap and _is_sink(machine, trap) for state in trap}
    entries = Counter(
        sink_of[target]
        for state, row in enumerate(machine.transitions)
        for target in row
        if target in sink_of and state not in sink_of
    )
    sink = max(entries, key=entries.__getitem__, default=frozenset())
    # The one way into a lock-out is the point of its picture.
    has_one_way_in = _feeding(machine, sink) == 1 and len(machine) - len(sink) > 2
    return frozenset() if has_one_way_in and machine.kind != "dfa" else sink


def _trap(machine: MachineTables, state: int) -> frozenset[int]:
    """The states that `state` reaches, if they are few."""
    reached = [state]
    for member in reached:
        reached += set(machine.transitions[member]).difference(reached, [-1])
        if len(reached) > MAX_SINK_STATES:
            return frozenset()
    return frozenset(reached)


def _feeding(machine: MachineTables, trap: frozenset[int]) -> int:
    """How many other states have a transition into these."""
    return sum(not trap.isdisjoint(row) for row in machine.transitions) - len(trap)


def _is_sink(machine: MachineTables, trap: frozenset[int]) -> bool:
    said = Counter(label for state in trap for label in machine.labels[state])
    if machine.initial in trap or (machine.kind == "dfa" and ACCEPT in said):
        return False
    if any(_trap(machine, state) != trap for state in trap):
        return False  # The states on the way to a sink are not part of it.
    if len(trap) == 1 or len(said) == 1:
        return True
    return (
        machine.labels_edges
        and 2 * max(said.values()) > said.total()
        and 2 * _feeding(machine, trap) >= len(machine) >= 4 * len(trap)
    )


def sink_notes(machine: MachineTables, sink: frozenset[int], inputs: list[str]) -> list[str]:
    """What the picture leaves out. `inputs` has the text of each input."""
    outputs = machine.shown_outputs()
    names = ", ".join(map(machine.name, sorted(sink)))
    opening = f"Inputs that are not shown lead to the sink ({names})"
    # Nothing else in the picture would mention these.
    fatal = [a for a, column in zip(inputs, zip(*machine.transitions)) if sink.issuperset(column)]
    always = [f"From every state, it is reached by {_listed(Counter(fatal), ', ')}."] * bool(fatal)
    if machine.kind == "dfa":
        return [f"{opening}, which rejects.", *always]
    said = Counter(outputs[label] for state in sorted(sink) for label in machine.labels[state])
    notes = [f"{opening}, which {'always ' * (len(said) == 1)}gives {_listed(said, ' or ')}."]
    notes += always
    if not machine.labels_edges:
        return notes

    ways_in = defaultdict(list)
    for state, (row, labels) in enumerate(zip(machine.transitions, machine.labels)):
        for symbol, target, label in zip(inputs, row, labels):
            if target in sink and state not in sink:
                ways_in[outputs[label]].append(f"{symbol} in {machine.name(state)}")
    # An odd answer just before the connection closes is often the finding.
    rare = [output for output, ways in ways_in.items() if len(ways) <= RARE and output not in said]
    usual = Counter({o: len(ways) for o, ways in ways_in.items() if o not in rare[:MAX_LISTED]})
    notes += [f"On the way there, {' or '.join(ways_in[o])} gives {o}." for o in rare[:MAX_LISTED]]
    if usual.keys() - said.keys():
        notes.append(f"{'Other steps' if rare else 'Steps'} into it give {_listed(usual, '; ')}.")
    return notes


def _listed(outputs: Counter[str], separator: str) -> str:
    listed = [output for output, _ in outputs.most_common(MAX_LISTED)]
    rest = len(outputs) - len(listed)
    return separator.join([*listed, f"{rest} more"] if rest else listed)
