"""``querist infer``"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from querist.automata.errors import ModelError, UsageError
from querist.automata.formats import check_destination
from querist.automata.symbols import UNKNOWN, Symbol, Word, show_distinctly
from querist.cli.outputs import check_distinct, print_lines, save_everywhere
from querist.cli.status import Status
from querist.inference import LEARNERS, infer, suitable_learner

if TYPE_CHECKING:
    from querist.automata.samples import Sample


def register(app: typer.Typer) -> None:
    app.command("infer")(command)


def command(
    file: Annotated[Path, Argument(metavar="FILE", help="The sample of words.")],
    output: Annotated[
        list[Path] | None,
        Option("--output", "-o", help="Write the model: .json .dot .svg .png .pdf. Repeatable."),
    ] = None,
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
    from querist.automata.samples import read_sample
    from querist.learners.merging import Alergia

    paths = output or []
    for path in paths:
        check_destination(path)
    check_distinct(paths, [file, test or file])
    sample = read_sample(file, format, symbols=symbols)
    held_out = None if test is None else read_sample(test, format, symbols=symbols)
    name = suitable_learner(sample) if learner.lower() == "auto" else learner.lower()
    given = {"alpha": alpha, "smoothing": smoothing}
    settings: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    if settings and name != "alergia":
        raise UsageError(f"--alpha and --smoothing are for alergia, not for {name}")
    model = infer(sample, Alergia(**settings) if settings else name)

    size = f"{len(model):,} state{'s' * (len(model) != 1)}"
    print_lines([*_describe(sample), ("Model", f"{type(model).__name__}, {size}, by {name}")])
    if held_out is not None:
        print_lines([("Test", (_perplexity if name == "alergia" else _accuracy)(model, held_out))])
    written, complete = save_everywhere(model, paths)
    print_lines(("Wrote", str(path)) for path in written)
    if not complete:
        raise typer.Exit(Status.BAD_INPUT)


def _describe(sample: "Sample") -> list[tuple[str, str]]:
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


def _perplexity(model: Any, sample: "Sample") -> str:
    counted = zip(sample, sample.counts.values())
    words = [word for (word, label), n in counted if label is not False for _ in range(n)]
    if not words or any(symbol not in model.alphabet for symbol in set().union(*words)):
        return "no perplexity: there is no accepted word, or a symbol is new to the model"
    return f"perplexity {model.perplexity(words):.4f} per symbol on {len(words):,} words"


def _accuracy(model: Any, sample: "Sample") -> str:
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
