import random
import re
from itertools import product

import pytest

from querist.automata.errors import FormatError, LimitError, QueristError, UsageError
from querist.automata.machines import random_dfa
from querist.automata.regex import pattern_dfa, regex_dfa, unquote
from querist.automata.text import TEXT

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


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_anchors_comments_and_flags_mean_what_they_do_to_re_anywhere():
    pieces = [*"aaA.|*?^$\n", "(", ")", ")", r"\A", r"\Z", "(?#c)", "(?i:", "(?s:", "(?-i:"]
    rng, texts = random.Random(3), ["".join(word) for word in words("aA\n", 3)]
    patterns = ["^a$|^A$", r"\AaA\Z", "(?#c)a", "a(?#c)*", "a$\n", r"a\Z\n", "(?i)(?s)a.", "a^"]
    for _ in range(3000):
        patterns.append(
            rng.choice(["", "", "(?i)"]) + "".join(rng.choices(pieces, k=rng.randrange(7)))
        )
    for pattern in patterns:
        try:
            reference = re.compile(pattern)
        except re.error:
            continue
        dfa = regex_dfa(pattern, "aA\n")
        assert list(filter(dfa.accepts, texts)) == list(filter(reference.fullmatch, texts)), pattern


def test_random_dfas_become_patterns_that_re_agrees_with():
    texts = ["".join(word) for word in words("a-]", 5)]
    for seed in range(32):
        dfa = random_dfa(1 + seed % 4, "a-]", seed=seed)
        pattern = re.compile(dfa.to_regex())
        assert list(filter(dfa.accepts, texts)) == list(filter(pattern.fullmatch, texts))


def test_random_patterns_come_back_equivalent_over_text():
    rng = random.Random(4)
    texts = ["".join(word) for word in words("ab1.٣\n", 3)]
    for _ in range(80):
        source = random_pattern(rng, 2)
        found = re.compile(regex_dfa(source, TEXT).to_regex())
        assert list(filter(found.fullmatch, texts)) == list(
            filter(re.compile(source).fullmatch, texts)
        )


@pytest.mark.parametrize(
    "pattern",
    [
        r"[%+.0-9_a-z-]+@[.0-9a-z-]+\.[a-z]{2,}",
        r'"(?:[^"\\]|\\.)*"',
        r"(?:[01]\d|2[0-3])(?::[0-5]\d){1,2}",
        r"[a-z](?:[0-9a-z-]{0,61}[0-9a-z])?",
        r"https?://[^\s#$./?].\S*",
        r"[^\W\d]\w*",
        "[ab]*a[ab]{3}",
        r"[^\s\S]",
        "",
    ],
)
def test_patterns_that_people_write_come_back_as_written(pattern):
    assert regex_dfa(pattern, TEXT).to_regex() == pattern


def test_named_symbols_come_back_in_their_own_notation():
    alphabet = ["log in", "ping", 200, "200", "."]
    dfa = regex_dfa('"log in" (ping [200 "."])+ \'200\'?', alphabet)
    assert dfa.to_regex() == '"log in" (ping [200 "."])+ \'200\'?'


def test_a_huge_pattern_is_refused_with_the_reason():
    with pytest.raises(LimitError, match="too long to read"):
        random_dfa(60, "abc", seed=0).to_regex()
