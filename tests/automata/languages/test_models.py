import pickle
import random
import re
from itertools import product

import lark
import pytest

import querist
from querist.automata.formats.envelope import from_document, to_document
from querist.automata.languages import NestedAutomaton
from querist.automata.text import TEXT, CodeSet

WORDS = ["".join(word) for length in range(7) for word in product("a(])", repeat=length)]


def random_nested(seed, plain=""):
    """The symbols in `plain` are brackets in some states only."""
    rng, states, edges, calls, returns = random.Random(seed), range(3), [], [], []
    for state, symbol in product(states, "a(])"):
        if rng.random() < 0.2:
            continue
        if symbol == "a" or (symbol in plain and rng.random() < 0.4):
            edges.append((state, symbol, rng.choice(states)))
        elif symbol == "(":
            calls.append((state, symbol, rng.randrange(2), rng.choice(states)))
        else:
            returns += [
                (state, symbol, k, rng.choice(states)) for k in (0, 1) if rng.random() < 0.7
            ]
    return NestedAutomaton.from_edges(
        edges,
        calls=calls,
        returns=returns,
        initial=0,
        accepting=[rng.choice(states)],
        alphabet="a(])",
    )


def language(model, words=WORDS):
    return list(filter(model.accepts, words))


def test_sets_of_codes_behave_as_sets():
    rng = random.Random(0)
    for _ in range(200):
        a, b = ({rng.randrange(20) for _ in range(rng.randrange(15))} for _ in "ab")
        x, y = CodeSet.of(a), CodeSet.of(b)
        assert [list(x | y), list(x & y), list(x - y)] == list(map(sorted, (a | b, a & b, a - b)))
        assert (x <= y) == (a <= b)
        assert [x[i] for i in range(len(x))] == sorted(a)
        assert [x.rank(c) for c in range(21)] == [sum(m < c for m in a) for c in range(21)]


def test_dfas_over_text_combine_across_their_classes():
    digits, ascii_digits = (querist.regex_dfa(p, TEXT) for p in (r"\d+", "[0-9]+"))
    assert digits.shortest_difference(ascii_digits) == "\u0660"
    assert ascii_digits.is_subset(digits)
    assert (digits - ascii_digits).accepts("1٣")
    assert not (~digits).accepts("12")
    assert digits.with_alphabet("1x").equivalent(querist.regex_dfa("1+", "1x"))
    assert pickle.loads(pickle.dumps(digits)).equivalent(digits)
    assert {edge.lines for edge in digits.diagram().edges} == {(r"\d",)}


def test_formats_that_would_lose_the_classes_refuse(tmp_path):
    with pytest.raises(querist.FormatError, match=r"save it as \.json"):
        querist.save(querist.regex_dfa(r"\d", TEXT), tmp_path / "a.dot")


@pytest.mark.parametrize("seed", range(12))
def test_minimising_saving_and_the_grammar_keep_the_language(seed):
    model = random_nested(seed, plain="(]")
    accepted = language(model)
    assert language(model.minimize()) == accepted
    assert language(from_document(to_document(model))) == accepted
    if accepted:
        parser = lark.Lark(model.to_lark())
        words = [*WORDS[:85], *accepted[-15:], *model.generate(15, rejected=True)]
        assert [word for word in words if parses(parser, word)] == language(model, words)


def parses(parser, text):
    try:
        parser.parse(text)
    except lark.UnexpectedInput:
        return False
    return True


@pytest.mark.parametrize(
    "pattern", [r'[\\"/]x', r"[^\\\"\n/]+", r'"\\\t', r"[\x00-\x1f\]^-]é\u2028"]
)
def test_awkward_characters_stay_text_in_a_grammar(pattern):
    dfa = querist.regex_dfa(pattern, TEXT)
    parser = lark.Lark(dfa.to_lark())
    assert all(parses(parser, word) for word in dfa.generate(40))
    assert not any(parses(parser, word) for word in dfa.generate(40, rejected=True))


@pytest.mark.parametrize("seed", range(25))
def test_the_shortest_difference_is_that_of_brute_force(seed):
    first = random_nested(seed)
    for second in random_nested(seed + 100, plain="("), querist.random_dfa(2, "a(])", seed=seed):
        expected = next((w for w in WORDS if first.accepts(w) != second.accepts(w)), None)
        found = first.shortest_difference(second)
        assert found is None or first.accepts(found) != second.accepts(found)
        assert len(found) == len(expected) if expected is not None else not found or len(found) > 6
    assert first.equivalent(first.minimize())


def test_models_with_different_brackets_can_be_equal():
    def model(opening, closing):  # (ab)^n (cd)^n
        steps = [(0, "a", 1), (1, "b", 2), (2, "a", 1), (2, "c", 3), (3, "d", 4), (4, "c", 3)]
        return NestedAutomaton.from_edges(
            [step for step in steps if step[1] not in opening + closing],
            calls=[(p, a, 0, q) for p, a, q in steps if a in opening],
            returns=[(p, a, 0, q) for p, a, q in steps if a in closing],
            initial=0,
            accepting=[4],
        )

    assert model("a", "d").equivalent(model("ab", "cd"))
    assert model("b", "c").equivalent(model("a", "d"))


@pytest.mark.parametrize("seed", range(10))
def test_generated_words_are_distinct_and_use_every_move(seed):
    model = random_nested(seed).minimize()
    words = model.generate()
    assert len(set(words)) == len(words)
    assert all(map(model.accepts, words))
    for state, moves in enumerate(model.table.rows):  # Without any one move, some word is lost.
        for code in moves:
            rows = [dict(row) for row in model.table.rows]
            del rows[state][code]
            poorer = NestedAutomaton(model.alphabet, type(model.table)(rows, model.table.accepting))
            assert not all(map(poorer.accepts, words))


def test_near_misses_are_rejected_and_one_edit_from_an_accepted_word():
    dfa = querist.regex_dfa("ab+c?", "abc")
    misses = dfa.generate(40, rejected=True)
    assert len(set(misses)) == 40
    assert not any(map(dfa.accepts, misses))
    for miss in misses:
        cuts = [(miss[:at], miss[at + cut :]) for at in range(len(miss) + 1) for cut in (0, 1)]
        mended = (before + added + after for before, after in cuts for added in ("", *"abc"))
        assert any(map(dfa.accepts, mended)) or dfa.accepts(miss + "ab"[len(miss) :])


def test_generation_is_seeded_and_ends_with_a_finite_language():
    dfa = querist.regex_dfa(r"\w+@\d", TEXT)
    assert dfa.generate(200, seed=1) == dfa.generate(200, seed=1) != dfa.generate(200, seed=2)
    assert all(re.fullmatch(r"\w+@\d", word) for word in dfa.generate(200))
    assert sorted(querist.regex_dfa("[ab]c?").generate(100)) == ["a", "ac", "b", "bc"]
    assert querist.regex_dfa(".*", "ab").generate(5, rejected=True) == []


def test_aalpys_pushdown_files_are_read(tmp_path):
    pytest.importorskip("aalpy")
    from aalpy.utils import BenchmarkSevpaModels, BenchmarkVpaModels

    peers = [BenchmarkSevpaModels.sevpa_for_L11(), BenchmarkSevpaModels.sevpa_for_L7()]
    for peer in *peers, BenchmarkVpaModels.vpa_L3(), BenchmarkVpaModels.vpa_L12():
        peer.save(str(tmp_path / "peer"))
        model = querist.load(tmp_path / "peer.dot")
        for word in *model.generate(40), *model.generate(80, rejected=True):
            peer.reset_to_initial()
            assert [peer.step(symbol) for symbol in (*word, None)][-1] == model.accepts(word)


def test_two_moves_on_one_symbol_are_refused():
    with pytest.raises(querist.ModelError, match="two transitions on 'a'"):
        NestedAutomaton.from_edges([(0, "a", 0)], calls=[(0, "a", 0, 0)], initial=0, accepting=[0])
