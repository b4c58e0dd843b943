"""Grammars in files of lark's notation."""

import re

from querist.automata.errors import FormatError
from querist.automata.languages import NestedAutomaton, TextDFA
from querist.automata.model import Model
from querist.automata.trees.grammar import Grammar

_UNFINISHED = "// unfinished: "


def loads(text: str) -> Grammar:
    grammar, mark = Grammar.from_lark(text), re.match(f"{_UNFINISHED}(.+)", text)
    return grammar.as_unfinished(mark[1]) if mark else grammar


def dumps(model: Model) -> str:
    if not isinstance(model, Grammar | NestedAutomaton | TextDFA):
        raise FormatError(f"lark cannot hold a {type(model).__name__}; save it as .json")
    mark = "" if model.unfinished is None else f"{_UNFINISHED}{model.unfinished}\n"
    return mark + model.to_lark()
