"""``querist infer``"""

import math
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from querist.automata.errors import ModelError, UsageError
from querist.automata.formats import check_destination
from querist.automata.samples import Sample, read_sample
from querist.automata.symbols import UNKNOWN, Symbol, Word, show_distinctly
from querist.automata.wording import counted
from querist.cli import outputs
from querist.cli.status import Status
from querist.inference import LEARNERS, infer, suitable_learner
from querist.learners.merging import Alergia


def register(app: typer.Typer) -> None:
    app.command("infer")(command)


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="The sample of words.")],
    output: outputs.ModelFiles = None,
    learner: Annotated[str, Option("--learner", "-l", help=", ".join(LEARNERS))] = "auto",
    test: Annotated[Path | None, Option(help="Other words to score the model on.")] = None,
    format: Annotated[
        str | None, Option(help="abbadingo, pautomac, stamina, csv or jsonl. Usually recognised.")
    ] = None,
    symbols: Annotated[
        str | None, Option(help="How a word in CSV or JSON Lines divides: characters or spaces.")
    ] = None,
    alpha: Annotated[float | None, Option(help="For alergia: larger gives more states.")] = None,
    smoothing: Annotated[
        float | None, Option(help="For alergia: the count that a state's unseen events share.")
    ] = None,
) -> None:
    """Infer a model from a FILE of words, without asking anything."""
    paths = list(output or ())
    for path in paths:
        check_destination(path)
    outputs.check_distinct(paths, [file, test or file])
    sample = read_sample(file, format, symbols=symbols)
    held_out = None if test is None else read_sample(test, format, symbols=symbols)
    name = suitable_learner(sample) if learner.lower() == "auto" else learner.lower()
    given = {"alpha": alpha, "smoothing": smoothing}
    settings: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if settings and name != "alergia":
        raise UsageError(f"--alpha and --smoothing are for alergia, not for {name}")
    model = infer(sample, Alergia(**settings) if settings else name)

    size = counted(len(model), "state")
    files = outputs.Files()
    files.save(model, paths)
    lines = [*_describe(sample), ("Model", f"{type(model).__name__}, {size}, by {name}")]
    if held_out is not None:
        lines.append(("Test", (_perplexity if name == "alergia" else _accuracy)(model, held_out)))
    outputs.print_lines([*lines, *(files.lines() or [("Wrote", "nothing; -o names a file")])])
    if not files.complete:
        raise typer.Exit(Status.BAD_INPUT)


def _describe(sample: Sample) -> list[tuple[str, str]]:
    """Enough to notice that a file was not read as its author meant it."""
    answers = [sample.answers.get(word, UNKNOWN) for word in sample.counts]
    parts = [f"{len(sample):,} words, {len(answers):,} distinct"]
    if sample.answers and sample.is_boolean:
        parts += [f"{answers.count(True):,} accepted, {answers.count(False):,} rejected"]
    if sample.answers and UNKNOWN in answers:
        parts += [f"{answers.count(UNKNOWN):,} unlabelled and not used"]
    names = show_distinctly(sample.alphabet)
    listed = " ".join(names[:20]) + (f" and {len(names) - 20:,} more" if len(names) > 20 else "")
    return [("Sample", "; ".join(parts)), ("Symbols", listed)]


def _perplexity(model: Any, sample: Sample) -> str:
    repeated = zip(sample, sample.counts.values())
    words = [(word, n) for (word, label), n in repeated if label is not False]
    if not words or any(symbol not in model.alphabet for word, _ in words for symbol in word):
        return "no perplexity: there is no accepted word, or a symbol is new to the model"
    # Counts can be too large to spell out for `model.perplexity`.
    surprise = -math.fsum(n * model.log_probability(word) for word, n in words)
    perplexity = math.exp(surprise / sum(n * (len(word) + 1) for word, n in words))
    return f"perplexity {perplexity:.4f} per symbol on {sum(n for _, n in words):,} words"


def _accuracy(model: Any, sample: Sample) -> str:
    verdicts = [_is_right(model, word, answer) for word, answer in sample if answer is not UNKNOWN]
    if not verdicts:
        return "no accuracy: the words have no answers"
    return f"{sum(verdicts):,} of {len(verdicts):,} right ({sum(verdicts) / len(verdicts):.2%})"


def _is_right(model: Any, word: Word, answer: Symbol) -> bool:
    try:
        return bool(
            model.run(word) == answer if model.kind == "mealy" else model.agrees(word, answer)
        )
    except ModelError:  # A step or a symbol that the sample never showed.
        return False
