"""Processor time and peak memory of each feature, in Python and as a command, beside AALpy.

Prints the tables of docs/benchmarks/speed.md. With no part named, it runs them all.
"""

import argparse
import contextlib
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from timing import ours, peer
from timing.clock import Timing, Work, best, command, level_the_field, measure

CLASSIC = {"rivest-schapire": "L*", "kv": "KV"}


class Row(NamedTuple):
    title: str
    python: Callable[[], Work] | None
    arguments: str | None = None
    """Those of the `querist` command that does the same."""
    aalpy: Callable[[], Work] | None = None


def classic(only: str) -> None:
    """The system's share is the time to replay querist's queries, which are the fewer."""
    heading("Work", "querist, s", "MB", "AALpy, s", "MB", "Times faster", "System, s", "Outside it")
    for kind, learner, states in product(("DFA", "Mealy"), CLASSIC, (100, 1000, 5000)):
        title, work = f"{CLASSIC[learner]}, {kind}, {states:,} states", (kind, states, learner)
        if re.search(only, title):
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                mine = best(partial(measure, partial(ours.learn, *work)))
            theirs = best(partial(measure, partial(peer.learn, *work), patience(mine)))
            system = measure(partial(ours.replay, *work)).seconds
            outside = (each._replace(seconds=each.seconds - system) for each in (theirs, mine))
            times = ratio(theirs, mine), figure(system), ratio(*outside)
            cells(title, *shown(mine), *shown(theirs), *times)


def learning() -> Iterator[Row]:
    for kind, learners, sizes in (
        ("Mealy", ["lsharp"], [50, 1000]),
        ("Mealy", ["lsharp-ads"], [50, 300]),
        ("Mealy", ["auto"], [50, 1000]),
    ):
        for states in sizes:
            for learner in learners:
                work = kind, states, learner
                yield Row(
                    f"`{learner}`, {kind}, {states:,} states",
                    partial(ours.learn, *work),
                    f"learn model.json -l {learner} --equivalence exact",
                    partial(peer.learn, *work) if learner in peer.LEARNERS else None,
                )


def defaults() -> Iterator[Row]:
    for kind, letters in (("Mealy", "abcd"), ("DFA", "ab")):
        for states in (20, 300):
            title, line = f"{kind}, {states} states", f"learn box.py:system -a {letters}"
            work = partial(ours.learn_black_box, kind, states)
            yield Row(title, partial(work, None), f"{line} --no-journal")
            yield Row(f"{title}, with a journal", partial(work, "journal"), line)


def other_queries() -> Iterator[Row]:
    for learner, kind, sizes in (
        ("vilar", "Transducer", [10, 100]),
        ("next-symbol", "PFA", [10, 100]),
        ("weighted", "PFA", [10, 30]),
        ("corrections", "DFA", [10, 100]),
        ("tree", "Tree automaton", [10, 30]),
    ):
        for states in sizes:
            work = partial(ours.learn_model, kind, states, learner)
            yield Row(f"`{learner}`, {states} states", work, f"learn model.json -l {learner}")


def samples() -> Iterator[Row]:
    for learner, count, symbols in (
        ("rpni", 20_000, 2),
        ("rpni", 20_000, 4),
        ("rpni", 200_000, 4),
        ("edsm", 20_000, 2),
        ("edsm", 20_000, 4),
        ("alergia", 5000, 4),
        ("alergia", 50_000, 4),
    ):
        work = learner, count, symbols
        yield Row(
            f"`{learner}`, {count:,} words, {symbols} symbols",
            partial(ours.infer, *work),
            f"infer words.txt -l {learner}",
            partial(peer.infer, *work),
        )


_HANDLING = {
    "Minimise": "render model.json --minimize -o out.json",
    "Compare": "diff model.json model.json",
    "Save JSON": None,
    "Load JSON": None,
    "Save DOT": "render model.json -o out.dot",
    "Load DOT": "render model.dot -o out.json",
}


def models() -> Iterator[Row]:
    for states in (50, 1000):
        for action, line in _HANDLING.items():
            theirs = None if "JSON" in action else partial(peer.handle, action, states)
            yield Row(
                f"{action}, {states:,} states", partial(ours.handle, action, states), line, theirs
            )


def tools() -> Iterator[Row]:
    for tool, arguments, sizes in (
        ("render", "model.json -o out.svg", [10, 40]),
        ("diff", "model.json other.json", [10, 1000]),
        ("check", "model.json model.json", [10, 1000]),
    ):
        for states in sizes:
            work = partial(ours.use, tool, states)
            yield Row(f"`{tool}`, {states:,} states", work, f"{tool} {arguments}")
    for bands in (3, 20):
        line = f"cover box.py:system -r x=0.0..1.0 -r y=0.0..1.0 -m {bands**2}"
        yield Row(f"`cover`, {bands**2} outcomes", partial(ours.cover, bands), line)
    for task in ("2x20:1000", "3x100:10000"):
        line = f"zulu -e budgeted --seeds 1 --tasks {task}"
        yield Row(f"`zulu`, task {task}", None, line)


def scale() -> Iterator[Row]:
    work = partial(ours.learn, "DFA", 50_000, "rivest-schapire")
    yield Row("`rivest-schapire`, DFA, 50,000 states", work)
    for shape, actions in (("Random", _HANDLING), ("Chain", ["Minimise", "Compare"])):
        for action in actions:
            for states in (10_000, 100_000) if action == "Load DOT" else (100_000, 1_000_000):
                title = f"{action}, {shape.lower()}, {states:,} states"
                yield Row(title, partial(ours.handle, action, states, shape))


def start(only: str) -> None:
    heading("Command", "Seconds", "Share of `import aalpy`")
    lines = {
        "import aalpy": "-c 'import aalpy'",
        "import querist": "-c 'import querist'",
        "from querist import learn": "-c 'from querist import learn'",
        "querist --help": "-m querist --help",
    }
    times = {title: best(partial(command, line)).seconds for title, line in lines.items()}
    for title, seconds in times.items():
        if re.search(only, title):
            cells(f"`{title}`", figure(seconds), figure(seconds / times["import aalpy"]))


def table(rows: list[Row]) -> None:
    """Columns that no row has are left out."""
    commands, peers = any(row.arguments for row in rows), any(row.aalpy for row in rows)
    theirs = ["AALpy, s", "MB", "States", "Times faster"]
    heading("Work", "Python, s", "MB", "States", *["Command, s", "MB"] * commands, *theirs * peers)
    for row in rows:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            run = partial(measure, row.python)
            python = row.python and (best(run) if row.aalpy else run())
            line = row.arguments and command(f"-m querist {row.arguments}")
            aalpy = row.aalpy and best(partial(measure, row.aalpy, patience(python)))
        against = [*shown(aalpy), size(aalpy), ratio(aalpy, python)]
        cells(row.title, *shown(python), size(python), *shown(line) * commands, *against * peers)


def patience(mine: Timing) -> float:
    """AALpy's seconds for one row: enough to show whether querist is five times faster."""
    return max(25, round(6 * mine.seconds))


def shown(timing: Timing | None) -> list[str]:
    if timing is None:
        return ["", ""]
    over = "" if timing.finished else "over "
    return [f"{over}{figure(timing.seconds)}", f"{timing.megabytes:,.0f}"]


def size(timing: Timing | None) -> str:
    return f"{timing.states:,}" if timing and timing.states else ""


def ratio(theirs: Timing | None, mine: Timing | None) -> str:
    if theirs is None or mine is None:
        return ""
    times = theirs.seconds / mine.seconds
    if not theirs.finished:
        return f"over {figure(times)}"
    return figure(times) if times >= 1 else f"**{figure(times)}, a loss**"


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2g}"


def heading(*titles: str) -> None:
    cells(*titles)
    print("|---" * len(titles) + "|")


def cells(*texts: str) -> None:
    print("|", " | ".join(texts), "|", flush=True)


OWN_TABLES = classic, start
PARTS: dict[str, Any] = {
    "classic": classic,
    "learning": learning,
    "defaults": defaults,
    "other-queries": other_queries,
    "samples": samples,
    "models": models,
    "tools": tools,
    "start": start,
    "scale": scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--only", default="", help="run the rows whose titles match this pattern")
    options = parser.parse_args()
    if unknown := [part for part in options.parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    level_the_field()
    for part in options.parts or PARTS:
        print(f"\n### `{part}`\n")
        if (rows := PARTS[part]) in OWN_TABLES:
            rows(options.only)
        else:
            table([row for row in rows() if re.search(options.only, row.title)])


if __name__ == "__main__":
    main()
