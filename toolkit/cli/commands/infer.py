"""``querist infer``"""

import math
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from querist.automata.choosing import MDP
from querist.automata.errors import ModelError, UsageError
from querist.automata.formats import check_destination, save
from querist.automata.probabilistic import PFA
from querist.automata.samples import Sample
from querist.automata.samples.logs import Log
from querist.automata.samples.overruled import Overruled
from querist.automata.symbols import (
    UNKNOWN,
    Symbol,
    Word,
    identity,
    show,
    show_distinctly,
    show_word,
)
from querist.automata.wording import abridged, counted, headed
from querist.cli import logs, outputs
from querist.cli.status import Status
from querist.cli.steps import PASSIVE, Recorder, Steps
from querist.inference import LEARNERS, infer_in_detail, learner_name, read_file, suitable_learner

_LISTED = 20  # Symbols.
_SETTINGS = {
    "alpha": ("alergia", "ioalergia"),
    "smoothing": ("alergia",),
    "k": ("ktails",),
    "effort": ("tolerant",),
    "brackets": ("nested",),
}


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="A sample of words, or a log of steps.")],
    output: outputs.ModelFiles = None,
    steps: Steps = None,
    learner: Annotated[
        str, Option("--learner", "-l", help=", ".join(["auto", *LEARNERS]))
    ] = "auto",
    test: Annotated[
        Path | None, Option(help="Other words or sessions to score the model on.")
    ] = None,
    format: Annotated[
        str | None,
        Option(help="abbadingo, pautomac, stamina, csv, jsonl, xes or har. Usually recognised."),
    ] = None,
    symbols: Annotated[
        str | None, Option(help="How a word in CSV or JSON Lines divides: characters or spaces.")
    ] = None,
    column: logs.Columns = None,
    system: Annotated[
        Path | None,
        Option(metavar="FILE.toml", help="For HAR: the description whose inputs and masks apply."),
    ] = None,
    alpha: Annotated[
        float | None, Option(help="For alergia and ioalergia: larger gives more states.")
    ] = None,
    smoothing: Annotated[
        float | None, Option(help="For alergia: the count that a state's unseen events share.")
    ] = None,
    k: Annotated[
        int | None, Option("-k", help="For ktails: the steps to compare. Larger gives more states.")
    ] = None,
    effort: Annotated[
        float | None, Option(help="For tolerant: how many times longer to search.")
    ] = None,
    brackets: Annotated[
        list[str] | None,
        Option(
            metavar="PAIR", help="For nested: '()', or two names as in 'begin end'. Repeatable."
        ),
    ] = None,
) -> None:
    """Infer a model from a FILE of words or recorded sessions, without asking anything."""
    paths, name = list(output or ()), learner_name(learner)
    for path in paths:
        check_destination(path)
    outputs.check_distinct([*paths, steps], [file, test or file])
    read = partial(read_file, columns=logs.chosen_columns(column), system=system, symbols=symbols)
    data = read(file, format, noisy=name in ("tolerant", "ioalergia"))
    held_out = None if test is None else _as_sample(read(test, format, noisy=True))
    pairs = [pair if len(pair) == 2 else pair.split() for pair in brackets] if brackets else None
    given = {"alpha": alpha, "smoothing": smoothing, "k": k, "effort": effort, "brackets": pairs}
    settings = {key: value for key, value in given.items() if value is not None}
    if settings and name == "auto":
        name = "nested" if pairs else suitable_learner(_as_sample(data))
    for key in settings:
        if name not in _SETTINGS[key]:
            option, takers = "-k" if key == "k" else f"--{key}", " and ".join(_SETTINGS[key])
            raise UsageError(f"{option} is for {takers}, not for {name}")
    algorithm = name if name == "auto" else LEARNERS[name](**settings)
    recorder = Recorder(steps, algorithm, name, PASSIVE)
    found = infer_in_detail(data, algorithm)

    model, files = found.model, outputs.Files()
    files.save(model, list(filter(outputs.holds_model, paths)))
    for path in paths:
        if not outputs.holds_model(path):
            files.write(path, lambda path: save(found.diagram(), path))
    recorder.write(files, file.name)
    lines = _describe_log(data, found.sample) if isinstance(data, Log) else _describe(found.sample)
    size = counted(len(model), "state")
    lines.append(("Model", f"{type(model).__name__}, {size}, by {found.learner}"))
    if found.learner == "tolerant":
        lines += headed("Overruled", _list(found.overruled))
    lines += headed("Note", found.doubts)
    if held_out is not None:
        lines.append(("Test", _score(model, held_out)))
    outputs.print_lines([*lines, *(files.lines() or [("Wrote", "nothing; -o names a file")])])
    if not files.complete:
        raise typer.Exit(Status.BAD_INPUT)


def _as_sample(data: Sample | Log) -> Sample:
    return Sample.of_traces(data.traces) if isinstance(data, Log) else data


def _describe_log(log: Log, sample: Sample) -> list[tuple[str, str]]:
    steps = counted(sum(len(trace.inputs) for trace in log.traces), "step")
    taken = [f"{role}={name}" for role, name in log.columns.items()]
    order = "" if "time" in log.columns else "; steps in the order of the file"
    return [
        ("Log", f"{counted(len(log.traces), 'session')}, {steps}"),
        *headed("Columns", [", ".join(taken) + order] if taken else []),
        ("Inputs", abridged(show_distinctly(sample.alphabet), _LISTED)),
    ]


def _list(overruled: list[Overruled]) -> list[str]:
    def said(label: Symbol) -> str:
        return ("no", "yes")[label] if type(label) is bool else show(label)

    rows = [
        f"{show_word(w)}: {said(a)} in the file, {said(b)} in the model" for w, a, b in overruled
    ]
    return [counted(len(rows), "label"), *rows]


def _describe(sample: Sample) -> list[tuple[str, str]]:
    """Enough to notice that a file was not read as its author meant it."""
    answers = [sample.answers.get(word, UNKNOWN) for word in sample.counts]
    parts = [f"{counted(len(sample), 'word')}, {len(answers):,} distinct"]
    if sample.answers and sample.is_boolean:
        parts += [f"{answers.count(True):,} accepted, {answers.count(False):,} rejected"]
    if sample.answers and UNKNOWN in answers:
        parts += [f"{answers.count(UNKNOWN):,} unlabelled and not used"]
    symbols = abridged(show_distinctly(sample.alphabet), _LISTED, " ")
    return [("Sample", "; ".join(parts)), ("Symbols", symbols)]


def _score(model: Any, sample: Sample) -> str:
    if isinstance(model, PFA):
        return _perplexity(model, sample)
    if isinstance(model, MDP):
        return _possible(model, sample)
    return _accuracy(model, sample)


def _perplexity(model: Any, sample: Sample) -> str:
    repeated = zip(sample, sample.counts.values())
    words = [(word, n) for (word, label), n in repeated if label is not False]
    if not words or any(symbol not in model.alphabet for word, _ in words for symbol in word):
        return "no perplexity: there is no accepted word, or a symbol is new to the model"
    # Counts can be too large to spell out for `model.perplexity`.
    surprise = -math.fsum(n * model.log_probability(word) for word, n in words)
    perplexity = math.exp(surprise / sum(n * (len(word) + 1) for word, n in words))
    return f"perplexity {perplexity:.4f} per symbol on {sum(n for _, n in words):,} words"


def _possible(model: MDP, sample: Sample) -> str:
    if not sample.has_traces:
        return "no score: the words do not have an output for each input"
    allowed = steps = 0
    surprise = 0.0
    for word, answer, count in sample.observations():
        state, logs = model.initial, []
        for symbol, output in zip(sample.alphabet.decode(word), answer):
            outcome = model.outcome(state, symbol, output) if symbol in model.alphabet else None
            if outcome is None:
                break
            state = outcome.target
            logs.append(math.log(outcome.chance))
        allowed += count * (len(logs) == len(word) or answer[len(logs)] is UNKNOWN)
        steps, surprise = steps + count * len(logs), surprise - count * math.fsum(logs)
    perplexity = math.exp(surprise / max(1, steps))
    return f"{allowed:,} of {len(sample):,} sessions possible; perplexity {perplexity:.4f} per step"


def _accuracy(model: Any, sample: Sample) -> str:
    labelled = [(sample.alphabet.decode(word), answer) for word, answer, _ in sample.observations()]
    if not labelled and model.kind == "dfa":
        labelled = [(word, True) for word, _ in sample]
    if not labelled:
        return "no accuracy: the words have no answers"
    verdicts = [_is_right(model, word, answer) for word, answer in labelled]
    score = f"{sum(verdicts):,} of {len(verdicts):,} right ({sum(verdicts) / len(verdicts):.2%})"
    return score + (", each repeated word counted once" if len(sample) > len(verdicts) else "")


def _is_right(model: Any, word: Word, answer: Symbol) -> bool:
    try:
        if type(answer) is not tuple or model.kind not in ("mealy", "moore"):
            return bool(model.agrees(word, answer))
        if len(answer) == 1:  # The output of the last step alone.
            return bool(model.agrees(word, answer[0]))
        steps = zip(answer, model.run(word))
        return len(answer) == len(word) and all(
            a is UNKNOWN or identity(a) == identity(b) for a, b in steps
        )
    except ModelError:  # A step or a symbol that the sample never showed.
        return False
