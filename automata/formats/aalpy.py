"""Conversion to and from AALpy's models. It needs the ``aalpy`` extra."""

from types import ModuleType
from typing import Any

from querist.automata.choosing import ChoosingMachine
from querist.automata.choosing.aalpy import from_peer, to_peer
from querist.automata.errors import UsageError
from querist.automata.machines import DFA, UNDEFINED, Machine, Mealy, Moore
from querist.automata.model import Model
from querist.automata.symbols import Alphabet


def to_aalpy(model: Model) -> Any:
    """An AALpy ``Dfa``, ``MooreMachine`` or ``MealyMachine`` with the same states."""
    peer = _aalpy()
    if not isinstance(model, Machine | ChoosingMachine):
        raise UsageError(f"AALpy has no model like a {type(model).__name__}")
    if model.kind == "text":
        raise UsageError("AALpy has no classes of characters; narrow the DFA with with_alphabet()")
    if len(set(model.alphabet)) < len(model.alphabet):
        raise UsageError("AALpy cannot tell apart inputs that Python calls equal, like 1 and True")
    if isinstance(model, ChoosingMachine):
        return to_peer(model, peer)
    names = list(map(model.name, range(len(model))))
    if isinstance(model, DFA | Moore):
        kind, state_kind = (
            (peer.Dfa, peer.DfaState)
            if isinstance(model, DFA)
            else (peer.MooreMachine, peer.MooreState)
        )
        states = [state_kind(name, model.output(state)) for state, name in enumerate(names)]
    else:
        kind, states = peer.MealyMachine, list(map(peer.MealyState, names))
    for state, row, labels in zip(states, model.transitions, model.labels):
        for code, (symbol, target) in enumerate(zip(model.alphabet, row)):
            if target != UNDEFINED:
                state.transitions[symbol] = states[target]
                if model.labels_edges:
                    state.output_fun[symbol] = model.values[labels[code]]
    return kind(states[model.initial], states)


def from_aalpy(automaton: Any) -> Machine | ChoosingMachine:
    """The model of an AALpy ``Dfa``, ``MooreMachine`` or ``MealyMachine``."""
    peer = _aalpy()
    if (chooser := from_peer(automaton, peer)) is not None:
        return chooser
    if not isinstance(automaton, peer.Dfa | peer.MooreMachine | peer.MealyMachine):
        kind = type(automaton).__name__
        raise UsageError(f"a {kind} is not one of the AALpy models that convert")
    states = automaton.states
    number = {id(state): index for index, state in enumerate(states)}
    alphabet = Alphabet(symbol for state in states for symbol in state.transitions)
    try:
        initial = number[id(automaton.initial_state)]
        rows = [
            [number[id(s.transitions[a])] if a in s.transitions else None for a in alphabet]
            for s in states
        ]
    except KeyError:
        raise UsageError("the automaton uses a state that is not in its list of states") from None
    names = [state.state_id for state in states]
    if isinstance(automaton, peer.Dfa):
        accepting = [index for index, state in enumerate(states) if state.is_accepting]
        return DFA(alphabet, rows, accepting, initial, names)
    if isinstance(automaton, peer.MooreMachine):
        return Moore(alphabet, rows, [state.output for state in states], initial, names)
    outputs = [list(map(state.output_fun.get, alphabet)) for state in states]
    return Mealy(alphabet, rows, outputs, initial, names)


def _aalpy() -> ModuleType:
    try:
        from aalpy import automata
    except ImportError:
        raise UsageError("this needs AALpy: pip install 'querist[aalpy]'") from None
    return automata  # type: ignore[no-any-return]
