import json
import random
import re
from itertools import product

import lark
import pytest

import querist
from querist import TEXT, Parser, StopReason
from querist.automata.languages import NestedAutomaton
from querist.queries.systems.keywords import keywords_of

PRINTABLE = "".join(map(chr, range(32, 127)))


def matching(pattern):
    """The pattern is hidden from the search for keywords."""
    accepts = querist.regex_dfa(pattern, TEXT).accepts
    return lambda text: accepts(text)


def balanced(word, pairs=("()", "[]")):
    stack, closer = [], dict(pairs)
    for symbol in word:
        if symbol in closer:
            stack.append(closer[symbol])
        elif symbol in closer.values() and (not stack or stack.pop() != symbol):
            return False
    return not stack


def words(alphabet, longest):
    return ["".join(w) for n in range(longest + 1) for w in product(alphabet, repeat=n)]


@pytest.mark.parametrize(
    ("pattern", "example"),
    [
        (r"[\w.]+@[a-z]+\.[a-z]{2,3}", "a.b@c.org"),
        (r"[+-]?\d(_?\d)*\s*", "42"),
        ("[\u0400-\u04ff]+(-[\u4e00-\u5e00])?", "\u0416-\u4e2d"),
        ("1?[0-9]|2[0-3]", "7"),
    ],
)
def test_patterns_are_learned_exactly_over_all_of_unicode(pattern, example):
    result = querist.learn(matching(pattern), TEXT, examples=[example])
    assert result.converged
    assert result.model.shortest_difference(querist.regex_dfa(pattern, TEXT)) is None
    assert re.search(r"all 128 ASCII characters and [\d,]+ others", str(result.evidence))


def test_float_has_its_words_and_other_scripts_digits():
    model = querist.learn(Parser(float), TEXT, examples=["1.5"]).model
    assert all(map(model.accepts, ["-INFINITY", "nan", "\u2003٣.e+\u0e51_0\n"]))
    assert not any(map(model.accepts, ["infinit", "1__0", "²", "."]))


def test_large_alphabets_give_plain_dfas():
    result = querist.learn(matching("[a-f]+=[0-9]"), PRINTABLE, examples=["a=1"])
    assert result.model.equivalent(querist.regex_dfa("[a-f]+=[0-9]", PRINTABLE))
    ports = querist.learn(
        lambda word: len(word) == 1 and 1024 <= word[0] < 2345, range(5000), examples=[(2000,)]
    )
    assert [n for n in range(5000) if ports.model.accepts([n])] == list(range(1024, 2345))
    assert ports.cost.resets < 5000


def test_other_answers_than_booleans_give_a_moore_machine_or_a_reason():
    assert len(querist.learn(lambda w: len(w) % 3, PRINTABLE[:32], examples=["!"]).model) == 3
    with pytest.raises(querist.UsageError, match="needs True or False"):
        querist.learn(len, TEXT)


COLOURS = {"teal", "mauve"}


def is_colour(text):
    """A docstring is no keyword."""
    return text in COLOURS or text == "transparent" or bool(re.fullmatch(r"#\d{3}|inherit", text))


def test_keywords_come_from_the_systems_code():
    assert "docstring" not in keywords_of(is_colour)
    model = querist.learn(is_colour, TEXT, examples=["#123"]).model
    assert model.equivalent(querist.regex_dfa(r"teal|mauve|transparent|#\d{3}|inherit", TEXT))


def test_json_with_brackets_inside_strings():
    result = querist.learn(Parser(json.loads), TEXT, examples=['{"a": [1, "\\n"]}', "[[]]"])
    model = result.model
    assert result.converged
    assert model.brackets == [("[", "]"), ("{", "}")]
    deep = '[{"]":' * 50 + '"}["' + "}]" * 50
    assert model.accepts(deep)
    assert not model.accepts(deep[:-1])
    assert all(map(Parser(json.loads), model.generate(300)))
    assert not any(map(Parser(json.loads), model.generate(300, rejected=True)))
    assert 'brackets: "[" SPACE* (start ("," start)*)? "]"' in model.to_lark()
    lark.Lark(model.to_lark()).parse(deep)


@pytest.mark.parametrize(
    ("system", "alphabet", "examples"),
    [
        (balanced, "()[]", []),
        (lambda word: balanced(word, ("ab", "cd")), "abcd", []),
        (lambda word: word == "ab" * (n := len(word) // 5) + "cde" * n, "abcde", ["abcde"]),
    ],
)
def test_auto_turns_to_nesting_over_a_small_alphabet(system, alphabet, examples):
    result = querist.learn(system, alphabet, examples=examples)
    assert (result.converged, result.learner) == (True, "nested")
    tests = [*words(alphabet, 6), *result.model.generate(200), "ab" * 90 + "cde" * 90]
    assert all(result.model.accepts(w) == system(w) for w in tests if set(w) <= set(alphabet))


@pytest.mark.parametrize(
    ("system", "alphabet", "learner"),
    [
        (lambda word: word.count("a") == word.count("b"), "ab", "auto"),
        (lambda word: word == "a" * (n := len(word) // 3) + "bb" * n, "ab", "auto"),
        (lambda word: word == "a" * (n := len(word) // 3) + "b" * n + "c" * n, "abc", "nested"),
        (lambda word: word == word[::-1], "ab", "nested"),
        (balanced, "()", "classes"),
    ],
)
def test_other_growth_is_still_growth(system, alphabet, learner):
    examples = [word for word in words(alphabet, 3) if word and system(word)]
    result = querist.learn(system, alphabet, learner, examples=examples)
    assert result.stop_reason is StopReason.GROWING


def test_a_limit_on_depth_is_found():
    def shallow(word):
        return balanced(word) and all(
            word[:n].count("(") - word[:n].count(")") < 5 for n in range(len(word))
        )

    model = querist.learn(shallow, "()", "nested", examples=["()"]).model
    assert [n for n in range(30) if model.accepts("(" * n + ")" * n)] == list(range(5))


def test_long_examples_do_not_make_every_query_long():
    example = "(" + " ".join(f"(f {'x' * (n % 7)} (g))" for n in range(300)) + ")"

    def is_list(text):
        return balanced(text) and bool(re.fullmatch(r"[a-z ()]*", text))

    result = querist.learn(is_list, TEXT, examples=[example])
    assert result.converged
    assert result.model.accepts(example * 2)
    assert result.cost.symbols < 40 * result.cost.resets


@pytest.mark.parametrize("budget", [1, 30, 300, 3000])
def test_a_budget_leaves_a_model(budget):
    result = querist.learn(Parser(json.loads), TEXT, examples=["[1]"], max_queries=budget)
    assert (result.stop_reason, result.cost.resets) == (StopReason.MAX_QUERIES, budget)
    assert result.model.accepts("[1]") or budget < 3000


@pytest.mark.parametrize("number", [3, 10, 11])
def test_aalpys_benchmarks_without_being_told_the_brackets(number, tmp_path):
    peers = pytest.importorskip("aalpy.utils.BenchmarkSevpaModels")
    getattr(peers, f"sevpa_for_L{number}")().save(str(tmp_path / "peer"))
    truth = querist.load(tmp_path / "peer.dot")
    result = querist.learn(
        lambda word: truth.accepts(word), list(truth.alphabet), "nested", examples=truth.generate(1)
    )
    assert truth.equivalent(result.model)


def test_labelled_words_with_given_brackets():
    # Only inside round brackets may an x stand, so a return must know where it returns to.
    steps = [("round", "x", "round")]
    states = {"(": "round", "[": "square"}
    outer = "top", "round", "square"
    truth = NestedAutomaton.from_edges(
        steps,
        calls=[(p, a, p, q) for p in outer for a, q in states.items()],
        returns=[(q, b, p, p) for p in outer for b, q in zip(")]", states.values())],
        initial="top",
        accepting=["top"],
    )
    rng = random.Random(0)
    sample = [*words("()[]x", 6), *("".join(rng.choices("()[]x", k=8)) for _ in range(100))]
    sample += truth.generate(300) + truth.generate(600, rejected=True)
    model = querist.infer({word: truth.accepts(word) for word in sample}, brackets=["()", "[]"])
    assert model.equivalent(truth)
    with pytest.raises(querist.UsageError, match="not balanced"):
        querist.infer({"(": True, "()": False}, "nested", brackets=["()"])


@pytest.mark.parametrize(
    ("pattern", "examples"),
    [
        (r"::([a-f]+|[0-9](\.[0-9]){3})", ["::ab"]),
        (r"#(/@|@[0-9])", ["#/@"]),
        (r"o[0-9]+_*-(@[a-z]{1,3}|-=?)*", ["o4-@sr--", "o50-"]),
    ],
)
def test_a_construct_that_no_example_shows_is_found(pattern, examples):
    result = querist.learn(matching(pattern), TEXT, examples=examples)
    assert result.model.equivalent(querist.regex_dfa(pattern, TEXT))


def test_the_evidence_claims_long_loops_only_once_they_are_tested():
    whole = querist.learn(matching("[0-9]+"), TEXT, examples=["12"])
    assert "Loops were tested" in str(whole.evidence)
    assert "may be missing" in str(whole.evidence)
    cut = querist.learn(
        matching("[0-9]+"), TEXT, examples=["12"], max_queries=whole.cost.resets - 100
    )
    assert "ASCII characters" in str(cut.evidence)
    assert "Loops" not in str(cut.evidence)


def test_keywords_come_from_inherited_methods():
    class Base:
        def __call__(self, text):
            return text == "inherited"

    class Derived(Base):
        pass

    assert "inherited" in keywords_of(Derived())
