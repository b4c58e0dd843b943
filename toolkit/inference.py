"""`infer`: a model from a given sample or log, with no system to ask."""

import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Protocol, runtime_checkable

from querist.automata.drawing import Diagram
from querist.automata.errors import FormatError, UsageError
from querist.automata.formats.files import PathLike
from querist.automata.machines import UNDEFINED, Machine
from querist.automata.model import Model
from querist.automata.samples import Sample, Trace, read_sample
from querist.automata.samples.logs import Log, NotALogError
from querist.automata.samples.overruled import Overruled, overruled
from querist.automata.samples.picture import counted_diagram
from querist.automata.samples.python_values import interpret
from querist.automata.samples.reader import FORMATS
from querist.automata.samples.traces import describe_conflict
from querist.automata.symbols import UNKNOWN, Symbol
from querist.automata.wording import counted
from querist.learners import merging
from querist.learners.merging.labelled import CONFLICT_ADVICE
from querist.learners.merging.tolerant import smaller_machine
from querist.learners.text import PAPNI
from querist.traces import TRACE_FORMATS, open_log


@runtime_checkable
class PassiveLearner(Protocol):
    def infer(self, sample: Sample) -> Model: ...


LEARNERS: dict[str, Callable[..., PassiveLearner]] = {
    "rpni": merging.RPNI,
    "edsm": merging.EDSM,
    "tolerant": merging.Tolerant,
    "ktails": merging.KTails,
    "alergia": merging.Alergia,
    "ioalergia": merging.IOAlergia,
    "ostia": merging.OSTIA,
    "nested": PAPNI,
}
_SUSPECT_STATES, _FEW = 6, 0.1
"""`auto` looks for wrong labels behind a model of so many states, and reports up to this share."""
_FEW_SESSIONS, _LONG = 5, 200


@dataclass(frozen=True)
class Inference:
    """A model, and how it stands to its sample."""

    model: Any
    sample: Sample
    learner: str
    doubts: tuple[str, ...] = ()

    @property
    def overruled(self) -> list[Overruled]:
        """The labels that the model contradicts. Only the tolerant learner leaves any."""
        return overruled(self.model, self.sample) if self.learner == "tolerant" else []

    def diagram(self) -> Diagram:
        """The picture, with how often each step was taken unless the words have labels."""
        if (self.sample.has_traces or not self.sample.answers) and self.learner != "ostia":
            return counted_diagram(self.model, self.sample)
        picture: Diagram = self.model.diagram()
        return picture


def infer(
    sample: Sample | PathLike | Iterable[Any],
    learner: str | PassiveLearner = "auto",
    *,
    alphabet: Iterable[Symbol] | None = None,
    brackets: Iterable[Iterable[Symbol]] = (),
) -> Any:
    """The model of a sample. `infer_in_detail` also gives counts and the labels overruled.

    Args:
        sample: A file of words or a log; a `Sample`; a mapping from words to answers; or a list of
            ``(word, answer)`` pairs, of words, or of sessions of ``(input, output)`` steps.
        learner: "rpni" or "edsm" give a DFA from Boolean labels, a Moore machine from other labels
            and a Mealy machine from one output for each input. "tolerant" does so although some
            are wrong. "alergia" gives a PFA and "ktails" a DFA from words alone, "ioalergia" an
            MDP from sessions, and "ostia" a transducer from translations. "auto" chooses.
        alphabet: The inputs, if not just those that occur.
        brackets: Pairs of an opening and a closing symbol, as in ``["()", "[]"]``. The learner is
            then "nested", which gives a nested automaton from Boolean labels.
    """
    if brackets:
        if learner_name(learner) not in ("auto", "nested"):
            raise UsageError(f"brackets are for nested, not for {learner_name(learner)}")
        learner = PAPNI(brackets)
    inference = infer_in_detail(sample, learner, alphabet=alphabet)
    for doubt in inference.doubts:
        warnings.warn(doubt, stacklevel=2)
    return inference.model


def infer_in_detail(
    sample: Sample | PathLike | Log | Iterable[Any],
    learner: str | PassiveLearner = "auto",
    *,
    alphabet: Iterable[Symbol] | None = None,
) -> Inference:
    """As `infer`, but also gives the labels `overruled` and a `diagram` with counts."""
    name = learner_name(learner)
    data = _data(sample, alphabet, name)
    doubts = tuple(data.doubts) if isinstance(data, Log) else ()
    words = _sample_of(data.traces, alphabet, name) if isinstance(data, Log) else data
    if (
        isinstance(data, Log)
        and len(words.counts) < _FEW_SESSIONS
        and max(map(len, words.counts)) > _LONG
    ):
        doubts += (
            "states are told apart by comparing sessions, and this log has only "
            f"{len(words.counts)}; divide it wherever the system starts afresh",
        )
    words = words if name == "ostia" else words.with_single_outputs_as_labels()
    if name == "auto":
        return replace(found := _automatic(words), doubts=doubts + found.doubts)
    algorithm = LEARNERS[name]() if isinstance(learner, str) else learner
    inference = Inference(algorithm.infer(words), words, name, doubts)
    if name == "tolerant" and (share := _share(inference.overruled, words)) > 2 * _FEW:
        doubt = f"the model overrules {share:.0%} of the labels, so the sample shows no clear rule"
        return replace(inference, doubts=(*doubts, doubt))
    return inference


def learner_name(learner: object) -> str:
    if isinstance(learner, str) and learner.lower() in ("auto", *LEARNERS):
        return learner.lower()
    if isinstance(learner, PassiveLearner) and not isinstance(learner, type):
        kinds = (
            name for kind in type(learner).__mro__ for name in LEARNERS if LEARNERS[name] is kind
        )
        return next(kinds, type(learner).__name__)
    raise UsageError(f"{learner!r} does not learn from samples; use auto, {', '.join(LEARNERS)}")


def read_file(
    path: PathLike,
    format: str | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    system: object = None,
    **options: Any,
) -> Sample | Log:
    """A log if the file has columns for the case and the input, else words, read with `options`."""
    format = format and format.lower()
    if format not in (None, *FORMATS, *TRACE_FORMATS):
        known = ", ".join(dict.fromkeys([*FORMATS, *TRACE_FORMATS]))
        raise UsageError(f"the format is one of {known}, not {format!r}")
    if columns or format not in (None, *FORMATS):
        return open_log(path, format, columns, system)
    if format not in (None, *TRACE_FORMATS):
        return read_sample(path, format, **options)
    try:
        log = open_log(path, format, None, system)
    except NotALogError:
        return read_sample(path, format, **options)
    if all(len(trace.inputs) == 1 for trace in log.traces):  # Numbered test cases are words.
        with suppress(FormatError):
            return read_sample(path, format, **options)
    return log


def _data(given: Any, alphabet: Iterable[Symbol] | None, learner: str) -> Sample | Log:
    noisy = learner in ("tolerant", "ioalergia")
    if isinstance(given, Sample) and alphabet is not None:
        raise UsageError("a Sample has its alphabet already; give it where the sample is made")
    if isinstance(given, Sample | Log):
        return given
    if isinstance(given, str | os.PathLike):
        return read_file(given, alphabet=alphabet, noisy=noisy)
    if not isinstance(given, Iterable):
        raise UsageError(f"a sample is a file or a collection, not a {type(given).__name__}")
    found = interpret(
        given,
        alphabet,
        unlabelled=learner in ("alergia", "ktails"),
        symbols_are_pairs=learner == "alergia",
        noisy=noisy,
    )
    return found if isinstance(found, Sample) else Log(found, {})


def _sample_of(traces: list[Trace], alphabet: Iterable[Symbol] | None, learner: str) -> Sample:
    if learner not in ("tolerant", "ioalergia", "alergia") and (
        conflict := describe_conflict(traces)
    ):
        raise FormatError(f"{conflict}; {CONFLICT_ADVICE}")
    sample = Sample.of_traces(traces, alphabet)
    return Sample(sample.alphabet, sample.counts, {}) if learner == "alergia" else sample


def suitable_learner(sample: Sample) -> str:
    if all(answer is True for answer in sample.answers.values()):
        return "alergia"
    return "ostia" if sample.has_outputs and not sample.has_traces else "edsm"


def _automatic(sample: Sample) -> Inference:
    name = suitable_learner(sample)
    if name != "edsm":
        return Inference(LEARNERS[name]().infer(sample), sample, name)
    readings = [sample]
    if not (sample.is_boolean or sample.has_traces or () in sample.answers):
        last = {w: (*[UNKNOWN] * (len(w) - 1), answer) for w, answer in sample.answers.items()}
        readings += [replace(sample, answers=last)] * (max(map(len, last)) > 1)
    models = [merging.EDSM().infer(reading) for reading in readings]
    model, reading = min(zip(models, readings), key=lambda pair: _bits(pair[0]))
    smaller = smaller_machine(reading, model) if len(model) >= _SUSPECT_STATES else None
    if smaller is None or not 0 < _share(wrong := overruled(smaller, reading), reading) <= _FEW:
        return Inference(model, sample, name)
    doubt = (
        f"a model of {counted(len(smaller), 'state')} explains all but "
        f"{counted(len(wrong), 'label')}, where this one needs {len(model):,}; "
        "if some labels may be wrong, use the learner tolerant"
    )
    return Inference(model, sample, name, (doubt,))


def _bits(machine: Machine) -> float:
    """What it takes to write a machine down, which decides between Moore and Mealy."""
    edges = sum(target != UNDEFINED for row in machine.transitions for target in row)
    labels = [label for row in machine.labels for label in row if label]
    return edges * math.log2(len(machine)) + len(labels) * math.log2(len(set(labels)))


def _share(wrong: list[Overruled], sample: Sample) -> float:
    traced = sample.has_traces
    words = (word for word, _, _ in sample.observations())
    return len(wrong) / max(1, sum(len(word) if traced else 1 for word in words))
