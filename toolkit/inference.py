"""`infer`: a model from a given sample, with no system to ask."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from querist.automata.errors import UsageError
from querist.automata.samples import Sample, read_sample
from querist.automata.symbols import Symbol
from querist.learners.base import Learner
from querist.learners.merging import Alergia, SampleLearner
from querist.learners.registry import make_learner

LEARNERS = ("auto", "rpni", "edsm", "alergia", "ostia")


def infer(
    sample: Sample | str | os.PathLike[str] | Iterable[Any],
    learner: str | Learner = "auto",
    *,
    alphabet: Iterable[Symbol] | None = None,
) -> Any:
    """The model of a sample.

    Args:
        sample: A file of words, a `Sample`, a mapping from words to answers, a list of
            ``(word, answer)`` pairs or, for alergia, a list of words.
        learner: "rpni" or "edsm" give a DFA from Boolean labels, a Moore machine from other labels
            and a Mealy machine from one output for each input. "ostia" gives a transducer from
            translations, and "alergia" a PFA from words alone. "auto" chooses by the sample.
        alphabet: The inputs, if not just those that occur.
    """
    name = learner.lower() if isinstance(learner, str) else None
    algorithm = None if name == "auto" or name not in (None, *LEARNERS) else make_learner(learner)
    if name != "auto" and not isinstance(algorithm, SampleLearner):
        raise UsageError(f"{learner!r} does not learn from samples; use {', '.join(LEARNERS)}")
    data = _as_sample(sample, alphabet, isinstance(algorithm, Alergia))
    algorithm = algorithm or make_learner(suitable_learner(data))
    assert isinstance(algorithm, SampleLearner)
    return algorithm.infer(data)


def suitable_learner(sample: Sample) -> str:
    answers = sample.answers.values()
    if not answers or all(answer is True for answer in answers):
        return "alergia"
    return "ostia" if sample.has_outputs and not sample.has_traces else "edsm"


def _as_sample(given: Any, alphabet: Iterable[Symbol] | None, unlabelled: bool) -> Sample:
    if isinstance(given, Sample):
        if alphabet is not None:
            raise UsageError("a Sample has its alphabet already; give it where the sample is made")
        return given
    if isinstance(given, str | os.PathLike):
        return read_sample(given, alphabet=alphabet)
    if not isinstance(given, Iterable):
        raise UsageError(f"a sample is a file or a collection, not a {type(given).__name__}")
    if isinstance(given, Counter):
        return Sample.of_words(given.elements(), alphabet)
    if isinstance(given, Mapping):
        return Sample.of_pairs(given.items(), alphabet)
    items = list(given)
    # Where words alone are expected, one of two symbols must not be taken for a pair.
    if any(map(_is_labelled, items)) or (not unlabelled and all(map(_is_pair, items))):
        return Sample.of_pairs(items, alphabet)
    return Sample.of_words(items, alphabet)


def _is_pair(item: object) -> bool:
    return isinstance(item, tuple | list) and len(item) == 2


def _is_labelled(item: object) -> bool:
    match item:
        case [str() | tuple() | list(), bool()]:
            return True
    return False
