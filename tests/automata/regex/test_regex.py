import random
import re
from itertools import product

import pytest

from querist.automata.errors import FormatError, LimitError, QueristError, UsageError
from querist.automata.regex import pattern_dfa, regex_dfa, unquote

ATOMS = ["a", "b", "1", ".", r"\d", r"\.", "[ab]", "[^a]", "[]a]", "[a-c.]", r"\x61", "()", r"\W"]
QUANTIFIERS = ["*", "+", "?", "*?", "{2}", "{0}", "{1,}", "{2,}", "{,2}", "{1,3}", "{,}"]


def words(alphabet, longest):
    return [word for length in range(longest + 1) for word in product(alphabet, repeat=length)]


def random_pattern(rng, depth):
    if not depth:
        return rng.choice(ATOMS) + rng.choice(["", "", rng.choice(QUANTIFIERS)])
    left, right = random_pattern(rng, depth - 1), random_pattern(rng, rng.randrange(depth))
    repeated = f"(?:{left}){rng.choice(QUANTIFIERS)}"
    return rng.choice([left + right, f"{left}|{right}", f"({left}|){right}", repeated])


def test_random_patterns_agree_with_re():
    rng, texts = random.Random(0), ["".join(word) for word in words("ab1.", 4)]
    for _ in range(300):
        pattern = random_pattern(rng, 3)
        dfa, reference = regex_dfa(pattern, "ab1."), re.compile(pattern)
        assert list(filter(dfa.accepts, texts)) == list(filter(reference.fullmatch, texts)), pattern
        assert len(dfa.minimize()) == len(dfa)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_any_text_is_refused_or_means_what_it_does_to_re():
    rng, alphabet = random.Random(1), "a1{},-]\n"
    texts, accepted = ["".join(word) for word in words(alphabet, 2)], 0
    for _ in range(4000):
        pattern = "".join(rng.choices("aa1(())[]{},|*+?^$\\.-\n", k=rng.randrange(7)))
        try:
            dfa = regex_dfa(pattern, alphabet)
        except QueristError:
            continue
        accepted += 1
        reference = re.compile(pattern)
        assert list(filter(dfa.accepts, texts)) == list(filter(reference.fullmatch, texts)), pattern
    assert accepted > 500


@pytest.mark.parametrize("alphabet", [None, ["ab", "a", 1]])
def test_any_text_gives_a_dfa_or_our_error(alphabet):
    rng, accepted = random.Random(2), 0
    for _ in range(2000):
        pattern = "".join(rng.choices('aab1 ()[]{},|*+?^\\."xU', k=rng.randrange(8)))
        try:
            assert regex_dfa(pattern, alphabet).is_complete
            accepted += 1
        except QueristError:
            pass
    assert accepted > 200


def test_the_alphabet_defaults_to_the_characters_named():
    assert "".join(regex_dfa(r"^-?\d+(\.[x-z])?é$").alphabet) == "-.0123456789xyzé"
    assert regex_dfa("").accepts("")
    with pytest.raises(UsageError, match="give an alphabet"):
        regex_dfa("a[^b]")


def test_named_symbols():
    alphabet = ["open", "close", "GET /x", 200, "200", "v1.2"]
    dfa = regex_dfa("open (\"GET /x\" [200 '200'])* [^open close]? . close|v1.2", alphabet)
    assert dfa.accepts(["open", "GET /x", 200, "GET /x", "200", "open", "close"])
    assert dfa.accepts(["open", "v1.2", 200, "close"])
    assert dfa.accepts(["v1.2"])
    assert not dfa.accepts(["open", "open", 200, "close"])
    assert regex_dfa("200", alphabet).shortest_accepted() == (200,)
    with pytest.raises(QueristError, match="'opn' is not in the alphabet"):
        regex_dfa("opn close", alphabet)


def test_a_caller_can_give_atoms_its_own_meaning():
    pairs = list(product(["get", "put it"], ["ok", "no"]))

    def match(atom):
        wanted = [unquote(part) for part in atom.split("/")]
        return [pair for pair in pairs if all(w in ("_", p) for w, p in zip(wanted, pair))]

    dfa = pattern_dfa('[^_/ok]* "put it"/ok', pairs, match)
    assert dfa.accepts([("get", "no"), ("put it", "ok")])
    assert not dfa.accepts([("get", "ok"), ("put it", "ok")])


@pytest.mark.parametrize("pattern", ["(a", "a)", "*a", r"(a)\1", "(?=a)", "a*+", "[b-a]", "a{2,1}"])
def test_bad_and_irregular_patterns_are_refused(pattern):
    with pytest.raises(FormatError):
        regex_dfa(pattern, "ab")


@pytest.mark.parametrize(
    "pattern",
    ["[ab]*a[ab]{30}", "((a{999}){999}){999}", "a{99999999999}", "a" * 100_001],
    ids=["subsets", "nested", "count", "length"],
)
def test_blow_up_is_refused(pattern):
    with pytest.raises(LimitError):
        regex_dfa(pattern)


def test_large_patterns_within_the_limits():
    assert len(regex_dfa("[ab]*a[ab]{9}")) == 1024
    assert len(regex_dfa("(" * 3000 + "a" + ")" * 3000)) == 3
