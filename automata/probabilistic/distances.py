"""How far apart two distributions over words are. Logarithms are natural."""

import math

from querist.automata.errors import ModelError, UsageError
from querist.automata.model import common_alphabet
from querist.automata.probabilistic.mass import Masses, explore
from querist.automata.probabilistic.models import PFA


def euclidean_distance(left: PFA, right: PFA) -> float:
    """The root of the summed squared differences over all words. Rounding adds about 1e-8."""
    left, right = _aligned(left, right)
    square = _coincidence(left, left) - 2 * _coincidence(left, right) + _coincidence(right, right)
    return math.sqrt(max(square, 0.0))


def cross_entropy(truth: PFA, model: PFA) -> float:
    """The mean of ``-model.log_probability(word)`` over words of `truth`, exactly."""
    truth, model = _aligned(truth, model)
    if not model.is_deterministic:
        raise ModelError("this has no closed form for a non-deterministic PFA; use perplexity")
    fans = model.fans
    pairs, moves = explore(
        [(state, model.initial) for state in truth.start],
        lambda p, q: [(c, w, (t, fans[q][c][0][1])) for c, w, t in truth.moves[p] if c in fans[q]],
    )
    surprises = []
    for p, q in pairs:
        steps = [(w, fans[q][c][0][0] if c in fans[q] else 0.0) for c, w, _ in truth.moves[p]]
        steps += [(truth.final[p], model.final[q])] if truth.final[p] else []
        if not all(expected for _, expected in steps):
            return math.inf
        surprises.append(max(0.0, -sum(w * math.log(expected) for w, expected in steps)))
    # Each visit to a pair adds its mean surprise, as if that were a final weight.
    return math.exp(Masses(dict(enumerate(truth.start.values())), moves, surprises).log_total)


def kl_divergence(truth: PFA, model: PFA) -> float:
    """The Kullback-Leibler divergence of two deterministic PFAs, exactly."""
    return max(0.0, cross_entropy(truth, model) - cross_entropy(truth, truth))


def total_variation(left: PFA, right: PFA, samples: int = 10_000, seed: int = 0) -> float:
    """An unbiased estimate, with a standard error of at most ``0.5 / sqrt(samples)``."""
    left, right = _aligned(left, right)
    if samples < 1:
        raise UsageError("total variation needs at least one sample")
    gaps = (right.log_probability(w) - left.log_probability(w) for w in left.sample(samples, seed))
    return math.fsum(-math.expm1(gap) for gap in gaps if gap < 0) / samples


def _coincidence(left: PFA, right: PFA) -> float:
    """The probability that both draw the same word."""
    starts = {(p, q): a * b for p, a in left.start.items() for q, b in right.start.items()}
    pairs, moves = explore(
        starts,
        lambda p, q: [
            (code, a * b, (ours, theirs))
            for code, a, ours in left.moves[p]
            for b, theirs in right.fans[q].get(code, ())
        ],
    )
    final = [left.final[p] * right.final[q] for p, q in pairs]
    return math.exp(Masses(dict(enumerate(starts.values())), moves, final).log_total)


def _aligned(left: PFA, right: PFA) -> tuple[PFA, PFA]:
    for model in (left, right):
        if not isinstance(model, PFA):
            raise ModelError(f"distances are between PFAs, and one is a {type(model).__name__}")
        model._require_ending()
    inputs = common_alphabet(left, right)
    return left.over(inputs), right.over(inputs)
