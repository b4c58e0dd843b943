"""A `Grammar` as plain productions whose terminals are the inputs of an alphabet."""

import re
from collections import defaultdict
from collections.abc import Hashable
from typing import TypeAlias

from querist.automata.errors import ModelError
from querist.automata.machines import UNDEFINED
from querist.automata.regex import regex_dfa
from querist.automata.symbols import Alphabet, Symbol
from querist.automata.text import is_characters
from querist.automata.trees.grammar import Grammar, Token

Body: TypeAlias = tuple[Hashable, ...]
"""An integer is the position of an input, and anything else is a nonterminal."""
Productions: TypeAlias = dict[Hashable, list[Body]]

START, _IGNORED = "start", "ignored"


def productions_over(grammar: Grammar, alphabet: Alphabet) -> Productions:
    """Over characters, terminals are spelled out. Otherwise each stands for one input."""
    productions: Productions = defaultdict(list)
    characters = is_characters(alphabet)
    labels = [symbol.label for symbol in grammar.alphabet]
    ignored = [f"(?:{t.pattern})" for t in labels if isinstance(t, Token) and t.ignored]
    gap: Body = (_IGNORED,) if ignored and characters else ()
    if gap:
        _add_pattern(productions, _IGNORED, f"(?:{'|'.join(ignored)})*", alphabet)

    for (code, *children), state in grammar.rules.items():
        label, bodies = labels[code], productions["state", state]
        if label is None:
            bodies.append(tuple([("state", child) for child in children]))
        elif children:
            raise ModelError(f"a grammar has no labels on inner nodes, such as {label!r:.60}")
        elif not characters:
            bodies += [(position,) for position in _inputs_of(label, alphabet)]
        elif isinstance(label, Token):
            _add_pattern(productions, label, label.pattern, alphabet)
            bodies.append((*gap, label))
        else:
            bodies.append((*gap, *alphabet.encode(str(label))))
    productions[START] = [(("state", state), *gap) for state in sorted(grammar.accepting)]
    return dict(productions)


def _inputs_of(terminal: Symbol, alphabet: Alphabet) -> list[int]:
    if not isinstance(terminal, Token):
        return [alphabet.code(terminal)]
    if terminal.name in alphabet:
        return [alphabet.code(terminal.name)]
    return [code for code, s in enumerate(alphabet) if re.fullmatch(terminal.pattern, str(s))]


def _add_pattern(productions: Productions, head: Hashable, text: str, inputs: Alphabet) -> None:
    """A nonterminal for the words that reach each state of a DFA, so each has one derivation."""
    dfa = regex_dfa(text, inputs).trim()
    productions[head, dfa.initial].append(())
    for state, row in enumerate(dfa.transitions):
        for code, target in enumerate(row):
            if target != UNDEFINED:
                productions[head, target].append(((head, state), code))
        if dfa.is_accepting(state):
            productions[head].append(((head, state),))
