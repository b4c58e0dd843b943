"""The JSON fields of tree automata and grammars."""

from querist.automata.errors import FormatError
from querist.automata.formats.codec import Json, decode_symbol, encode_symbol
from querist.automata.formats.envelope import field
from querist.automata.symbols import Symbol
from querist.automata.trees import Grammar, Token, TreeAutomaton


def encode(automaton: TreeAutomaton) -> dict[str, Json]:
    return {
        "grammar": isinstance(automaton, Grammar),
        "alphabet": [[_encoded(label), arity] for label, arity in automaton.alphabet],
        "states": list(automaton.names),
        "rules": [[rule[0], list(rule[1:]), state] for rule, state in automaton.rules.items()],
        "accepting": sorted(automaton.accepting),
    }


def decode(document: dict[str, Json]) -> TreeAutomaton:
    alphabet = list(map(_ranked, field(document, "alphabet", list)))
    names = field(document, "states", list)

    def state(value: Json) -> int:
        if type(value) is not int or not 0 <= value < len(names):
            raise FormatError(f"{value!r:.40} is not one of the {len(names)} states")
        return value

    def rule(entry: Json) -> tuple[Symbol, list[int], int]:
        match entry:
            case [int(code), list(children), target] if 0 <= code < len(alphabet) and alphabet[
                code
            ][1] == len(children):
                return alphabet[code][0], list(map(state, children)), state(target)
        raise FormatError(
            f"{entry!r:.60} is not a rule: a symbol's position, its children, a state"
        )

    kind = Grammar if field(document, "grammar", bool) else TreeAutomaton
    rules, accepting = field(document, "rules", list), field(document, "accepting", list)
    automaton = kind(alphabet, map(rule, rules), map(state, accepting), range(len(names)))
    automaton._freeze(names=tuple(map(str, names)))
    return automaton


def _encoded(label: Symbol) -> Json:
    return {"token": list(label)} if isinstance(label, Token) else encode_symbol(label)


def _ranked(entry: Json) -> tuple[Symbol, int]:
    match entry:
        case [{"token": [str(pattern), str(name), bool(ignored)]}, 0]:
            return Token(pattern, name, ignored), 0
        case [label, int(arity)] if arity >= 0:
            return decode_symbol(label), arity
    raise FormatError(f"{entry!r:.60} is not a label with its number of children")
