"""Grammars, against lark's own parser."""

import contextlib
import itertools

import lark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from querist import FormatError, LimitError, ModelError, QueristError
from querist.automata.formats.lark import dumps, loads
from querist.automata.trees import Grammar, Tree

GRAMMARS = [
    'start: "a" start "b" |',
    'start: start start | "a" start "b" | "a" "b"',
    'start: x | y "b"\nx: "a" | x "a"\ny: "a" | "b" y',
    'start: ("a" "b"?)+ ["b" start]',
    'start: A~1..3 B*\nA: /a/i\nB: "b"',
]


def parses(parser, text):
    try:
        parser.parse(text)
    except lark.UnexpectedInput:
        return False
    return True


@pytest.mark.parametrize("text", GRAMMARS)
def test_the_written_grammar_has_the_same_skeletons_and_words(text):
    written = dumps(loads(text))
    assert loads(written).equivalent(loads(text))
    ours, theirs = lark.Lark(written), lark.Lark(text)
    for word in ("".join(w) for n in range(5) for w in itertools.product("ab", repeat=n)):
        assert parses(ours, word) == parses(theirs, word)


def test_skeletons_show_structure_and_not_just_words():
    left, right = loads('start: start "a" | "a"'), loads('start: "a" start | "a"')
    assert left.accepts(Tree.parse("((a) a)"))
    assert not right.accepts(Tree.parse("((a) a)"))
    assert not left.equivalent(right)


def test_odd_terminals_stay_text():
    text = r"""start: "\"" "\\" "\n" "é²" "/" /[\/"\t]\\/ "if"i WORD
        %import common (WORD, WS_INLINE)
        %ignore WS_INLINE"""
    parser = lark.Lark(loads(text).to_lark())
    assert parses(parser, '" \\\né² / /\\ IF word')
    assert not parses(parser, '" \\\né² / x\\ IF word')


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("start: x", FormatError, "not a lark grammar: Rule 'x' used but not defined"),
        ('x: "a"', FormatError, "no rule start"),
        ("start: A\n%declare A", FormatError, "no pattern"),
        ("start: A\n%import .secrets.A", FormatError, "may import only"),
        ("start: " + '"a"? ' * 40, LimitError, "expands past"),
        ('start: "a"~1..99999999', LimitError, "repetition"),
        ('start: ("a" | "b" | "c")~999', LimitError, "expands past"),
    ],
)
def test_errors_name_the_cause(text, error, message):
    with pytest.raises(error, match=message):
        loads(text)


def test_a_grammar_that_derives_nothing_cannot_be_written():
    with pytest.raises(ModelError, match="derives nothing"):
        Grammar.from_lark('start: start "a"').to_lark()


PIECES = ["start", "x", "A", '"a"', "/b/", "|", "(", ")", "?", "*", "~2", "\nx:", "\nA:", "[", "]"]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_text_gives_a_grammar_or_one_of_our_errors(pieces):
    with contextlib.suppress(QueristError):
        grammar = loads("start: " + " ".join(pieces))
        assert len(loads(dumps(grammar))) == len(grammar)
