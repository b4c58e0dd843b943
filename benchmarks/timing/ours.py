"""querist's side. Each function sets up some work, and returns it undone.

With it they leave in the current folder the files that the same work needs as a command.
"""

import math
from functools import partial
from pathlib import Path
from typing import Any

import querist
from querist.learners.registry import make_learner
from timing import inputs
from timing.clock import Work


def _learning(*arguments: Any, **options: Any) -> Work:
    learn = querist.learn

    def work() -> Any:
        result = learn(*arguments, **options)
        if not result.converged:
            raise RuntimeError(result.message)
        return result.model

    return work


def learn(kind: str, states: int, learner: str) -> Work:
    """With an exact teacher, and the same stepping object as AALpy gets."""
    target = inputs.machine(kind, states)
    querist.save(target, "model.json")
    make_learner(learner)  # Loads its code, as importing AALpy does.
    return _taught(inputs.Stepper(target), target, learner)


def replay(kind: str, states: int, learner: str) -> Work:
    """The resets and steps of `learn` alone."""
    target, words = inputs.machine(kind, states), []

    class Recording(inputs.Stepper):
        def reset(self) -> object:
            words.append([])
            return super().reset()

        def step(self, letter: str) -> object:
            words[-1].append(letter)
            return super().step(letter)

    # The timer behind a time limit would make the clock coarse.
    _taught(Recording(target), target, learner, step_timeout=math.inf)()
    system = inputs.Stepper(target)

    def work() -> None:
        for word in words:
            system.reset()
            for letter in word:
                system.step(letter)

    return work


def _taught(system: object, target: Any, learner: str, **options: Any) -> Work:
    place, teacher = (
        "transitions" if target.labels_edges else "states",
        querist.ExactEquivalence(target),
    )
    return _learning(
        system, inputs.LETTERS, learner, equivalence=teacher, outputs_on=place, **options
    )


def learn_black_box(kind: str, states: int, journal: str | None) -> Work:
    """With default settings."""
    target = inputs.model(kind, states)
    querist.save(target, "model.json")
    wrapper = "Stepper" if target.labels_edges else "as_function"
    Path("box.py").write_text(
        f"import sys; sys.path.append({str(Path(inputs.__file__).parent)!r})\n"
        f"import inputs, querist; system = inputs.{wrapper}(querist.load('model.json'))\n"
    )
    return _learning(getattr(inputs, wrapper)(target), "".join(target.alphabet), journal=journal)


def learn_model(kind: str, states: int, learner: str) -> Work:
    """From whichever queries the learner asks, and with its own tester."""
    target = inputs.model(kind, states)
    querist.save(target, "model.json")
    return _learning(target, None, learner)


def infer(learner: str, count: int, symbols: int) -> Work:
    if learner == "alergia":
        sample: list[Any] = inputs.drawn_words(count, symbols)
        lines = [[len(word), *map(inputs.LETTERS.index, word)] for word in sample]
    else:
        sample = inputs.labelled_words(count, symbols)
        lines = [[int(label), len(word), *word] for word, label in sample]
    with open("words.txt", "w") as file:
        file.writelines(" ".join(map(str, line)) + "\n" for line in [[count, symbols], *lines])
    return partial(querist.infer, sample, learner)


def handle(action: str, states: int, shape: str | None = None) -> Work:
    """On a DFA over ten letters or, with a `shape`, over two."""
    dfa = inputs.machine("DFA", states) if shape is None else inputs.large_dfa(shape, states)
    verb, _, suffix = action.lower().partition(" ")
    querist.save(dfa, f"model.{suffix}" if verb == "load" else "model.json")
    if verb == "minimise":
        return dfa.minimize
    if verb == "compare":
        return partial(dfa.equivalent, querist.load("model.json"))
    if verb == "save":
        return partial(querist.save, dfa, f"out.{suffix}")
    return partial(querist.load, f"model.{suffix}")


def use(tool: str, states: int) -> Work:
    """On a Mealy machine."""
    mealy = inputs.model("Mealy", states)
    querist.save(mealy, "model.json")
    querist.save(other := inputs.mutant(mealy), "other.json")
    if tool == "render":
        return partial(querist.save, mealy, "out.svg")
    if tool == "diff":
        return partial(querist.diff, mealy, other)
    return partial(querist.check, mealy, inputs.Stepper(mealy))


def cover(bands: int) -> Work:
    Path("box.py").write_text(
        f"import sys; sys.path.append({str(Path(inputs.__file__).parent)!r})\n"
        f"import inputs; system = lambda x, y: inputs.tariff(x, y, {bands})\n"
    )
    ranges = {"x": (0.0, 1.0), "y": (0.0, 1.0)}
    return partial(querist.cover, partial(inputs.tariff, bands=bands), ranges, bands**2)
