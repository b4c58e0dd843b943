"""The four learners on given samples, against the targets that produced them."""

import html
import itertools
import math
import random
from collections import Counter
from pathlib import Path

import pytest

import querist
from querist import DFA, Mealy, Moore, QueristError
from querist.automata.probabilistic import PFA, random_pfa
from querist.automata.samples import read_sample
from querist.automata.transducers import random_transducer
from querist.inference import infer
from querist.learners.merging import Alergia

CORPUS = Path(__file__).parents[4] / "shared" / "corpus" / "samples"
both = pytest.mark.parametrize("learner", ["rpni", "edsm"])


def all_words(alphabet, longest):
    return ["".join(w) for n in range(longest + 1) for w in itertools.product(alphabet, repeat=n)]


def random_words(alphabet, count, longest, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(alphabet, k=rng.randint(0, longest))) for _ in range(count)]


@both
@pytest.mark.parametrize("seed", range(10))
def test_a_complete_sample_identifies_the_target(learner, seed):
    words = all_words("ab", 9)
    dfa = querist.random_dfa(5, "ab", seed=seed)
    moore = querist.random_moore(5, "ab", ["x", None, 2], seed=seed)
    mealy = querist.random_mealy(4, "ab", [1, True], seed=seed)
    for target, answer in ((dfa, dfa.answer), (moore, moore.answer), (mealy, mealy.run)):
        model = infer([(word, answer(word)) for word in words], learner)
        assert type(model) is type(target)
        assert len(model) == len(target)
        assert model.equivalent(target)


@both
@pytest.mark.parametrize("seed", range(20))
def test_any_sample_is_honoured_whatever_its_order(learner, seed):
    rng = random.Random(seed)
    labels = {word: rng.random() < 0.5 for word in random_words("abc", 60, 6, seed)}
    model = infer(labels, learner)
    assert {word: model.accepts(word) for word in labels} == labels
    assert infer(reversed(labels.items()), learner).transitions == model.transitions


def naive_rpni(labels):
    """The definition: a merge is the closure of a partition of the prefixes."""
    prefixes = sorted({w[:i] for w in labels for i in range(len(w) + 1)}, key=lambda w: (len(w), w))

    def merged(block, pairs):
        block = dict(block)
        while pairs:
            kept, gone = (block[word] for word in pairs.pop())
            block = {word: kept if b == gone else b for word, b in block.items()}
            steps = {}
            for word in prefixes[1:]:
                other = steps.setdefault((block[word[:-1]], word[-1]), word)
                if block[other] != block[word]:
                    pairs.append((other, word))
                    break
        shown = {(block[word], label) for word, label in labels.items()}
        return block if len(shown) == len(dict(shown)) else None

    block, red = {word: word for word in prefixes}, {"": ""}  # A member, and an access word.
    while True:
        reds = {block[member]: access for member, access in red.items()}
        blue = [
            (len(access := reds[block[word[:-1]]] + word[-1]), access, word)
            for word in prefixes[1:]
            if block[word[:-1]] in reds and block[word] not in reds
        ]
        if not blue:
            edges = {(block[word[:-1]], word[-1], block[word]) for word in prefixes[1:]}
            accepting = [block[word] for word in labels if labels[word]]
            return DFA.from_edges(sorted(edges), block[""], accepting, alphabet="ab")
        _, access, word = min(blue)
        fit = next(filter(None, (merged(block, [(member, word)]) for member in red)), None)
        block, red = (fit, red) if fit else (block, red | {word: access})


@pytest.mark.parametrize("seed", range(25))
def test_rpni_is_the_textbook_algorithm(seed):
    rng = random.Random(seed)
    labels = {word: rng.random() < 0.5 for word in random_words("ab", 15, 5, seed)}
    assert infer(labels, "rpni", alphabet="ab").equivalent(naive_rpni(labels))


def test_edsm_needs_fewer_words_than_rpni():
    target = querist.random_dfa(30, "abcd", seed=0)
    labels = {word: target.accepts(word) for word in random_words("abcd", 3500, 10, 0)}
    assert len(infer(labels, "edsm")) <= 32 < len(infer(labels, "rpni"))


@both
def test_the_empty_word_odd_symbols_and_a_long_word_are_used(learner):
    sample = [((), True), (("a:b/c",), False), ((1,), True), ((True,), False)]
    sample += [(("x",) * 3000, False), (("x",) * 2999, True)]
    model = infer(sample, learner)
    assert [(word, model.accepts(word)) for word, _ in sample] == sample


@pytest.mark.skipif(not CORPUS.exists(), reason="the public samples are not beside the checkout")
def test_edsm_solves_abbadingo_problem_a():
    sample = read_sample(CORPUS / "abbadingo-problemA_train.a")
    model = infer(sample, "edsm")
    assert len(model) == 61
    assert all(model.accepts(word) == label for word, label in sample)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("final", [1.0, 0.6])
def test_ostia_identifies_random_transducers(seed, final):
    target = random_transducer(4, "ab", "xy", final=final, seed=seed)
    model = infer({word: target.translate(word) for word in all_words("ab", 9)}, "ostia")
    assert model.equivalent(target)


@pytest.mark.parametrize("seed", range(150))
def test_ostia_honours_any_sample(seed):
    words = random_words("ab", 4 + seed % 20, 7, seed)
    outputs = random_words("xy"[: 1 + seed % 2], len(words), 5, -seed)
    sample = {word: None if len(out) == 5 else out for word, out in zip(words, outputs)}
    model = infer(sample, "ostia")
    assert {word: model.translate(word) for word in sample} == sample


def test_ostia_learns_html_escaping():
    model = infer({word: html.escape(word) for word in all_words("a<&", 3)}, "ostia")
    assert len(model) == 1
    assert model.translate("a<&&<a") == html.escape("a<&&<a")


@pytest.mark.parametrize(("states", "symbols", "density"), [(8, 2, 1), (50, 10, 1), (30, 5, 0.4)])
def test_alergia_comes_within_five_percent_of_the_true_perplexity(states, symbols, density):
    target = random_pfa(states, range(symbols), density=density, seed=7)
    model, fresh = infer(target.sample(20_000), "alergia"), target.sample(1000, seed=1)
    assert model.is_deterministic
    assert model.perplexity(fresh) < 1.05 * target.perplexity(fresh)
    assert abs(len(model) - states) <= states // 8


def test_alergia_smooths_only_when_the_sample_may_have_missed_something():
    target = PFA("ab", [(0, "a", 0.7, 1), (1, "b", 1.0, 0)], [0.3, 0])
    model = infer(target.sample(2000))
    assert len(model) == 2
    assert model.probability("ab") == pytest.approx(0.21, abs=0.02)
    assert model.probability("ba") == 0
    assert infer(target.sample(10)).probability("ba") > 0
    assert infer(target.sample(10), Alergia(smoothing=0)).probability("ba") == 0


def test_alergia_takes_counts_and_ignores_rejected_words():
    assert infer(Counter(a=300, b=100), "alergia").probability("a") == pytest.approx(0.75)
    model = infer([("a", True)] * 30 + [("b", False)] * 30, "alergia")
    assert model.log_probability("b") == -math.inf


def test_auto_chooses_by_the_sample():
    assert type(infer({"a": 1, "b": 0})) is DFA
    assert type(infer({"a": "red", "b": "green"})) is Moore
    assert type(infer([("ab", [0, 1])])) is Mealy
    assert infer([("ab", ["x", "y", "z"])]).kind == "transducer"
    assert type(infer(["ab", "b"])) is PFA


@pytest.mark.parametrize(
    ("sample", "learner", "message"),
    [
        (
            [("a", True), ("b", True), ("a", False)],
            "rpni",
            "accepted on item 1 but rejected on item 3",
        ),
        ([("ab", (0, 0)), ("aa", (1, 0))], "edsm", "^a gives both 0 and 1"),
        (["a", "b"], "edsm", "no labels"),
        ([], "auto", "no words"),
        ([("a", True)], "lstar", "does not learn from samples"),
        ([("a", True)], "ostia", "needs words as answers"),
        ([("a", False)], "alergia", "has none"),
        ([("a", True), ("a", "b", "c")], "rpni", "item 2 is not a pair"),
        ([(3, True)], "rpni", "a word is a string or a sequence"),
        ([([["a"]], True)], "rpni", "hashable"),
        (7, "rpni", "not a int"),
    ],
)
def test_bad_samples_get_a_clear_error(sample, learner, message):
    with pytest.raises(QueristError, match=message):
        infer(sample, learner)
