"""Conversion to and from AALpy's ``Onfsm``, ``NDMooreMachine``, ``Mdp`` and stochastic Mealy."""

from types import ModuleType
from typing import Any

from querist.automata.choosing import MDP, ChoosingMachine, NondeterministicMealy
from querist.automata.errors import UsageError


def to_peer(model: ChoosingMachine, peer: ModuleType) -> Any:
    """An ``Onfsm`` or a ``StochasticMealyMachine``. `peer` is ``aalpy.automata``."""
    kind = peer.StochasticMealyState if model.has_chances else peer.OnfsmState
    states = [kind(model.name(state)) for state in range(len(model))]
    for state, code, (label, target, chance, _) in model.edges():
        output, after = model.values[label], states[target]
        step = (after, output, chance) if model.has_chances else (output, after)
        states[state].transitions[model.alphabet[code]].append(step)
    machine = peer.StochasticMealyMachine if model.has_chances else peer.Onfsm
    return machine(states[model.initial], states)


def from_peer(automaton: Any, peer: ModuleType) -> ChoosingMachine | None:
    """None for other kinds. The output of a state moves to the transitions that enter it."""
    readers: dict[type, tuple[type[ChoosingMachine], Any]] = {
        peer.Onfsm: (NondeterministicMealy, lambda step: (step[0], step[1], 1.0)),
        peer.NDMooreMachine: (NondeterministicMealy, lambda step: (step.output, step, 1.0)),
        peer.Mdp: (MDP, lambda step: (step[0].output, step[0], float(step[1]))),
        peer.StochasticMealyMachine: (MDP, lambda step: (step[1], step[0], float(step[2]))),
    }
    found = next((pair for kind, pair in readers.items() if isinstance(automaton, kind)), None)
    if found is None:
        return None
    kind, read = found
    number = {id(state): index for index, state in enumerate(automaton.states)}
    try:
        initial = number[id(automaton.initial_state)]
        edges = [
            (source, symbol, output, number[id(target)], chance, 0)
            for source, state in enumerate(automaton.states)
            for symbol, steps in state.transitions.items()
            for output, target, chance in map(read, steps)
        ]
    except KeyError:
        raise UsageError("the automaton uses a state that is not in its list of states") from None
    names = [state.state_id for state in automaton.states]
    return kind.from_weighted_edges(edges, initial, range(len(names)), names=names)
