"""AALpy's side of each comparison. Each function sets up some work, and returns it undone."""

from functools import partial
from pathlib import Path
from typing import Any

from timing import inputs
from timing.clock import Work

LEARNERS = "rivest-schapire", "kv", "lsharp"


def learn(kind: str, states: int, learner: str) -> Work:
    import aalpy
    from aalpy.learning_algs import run_Lsharp

    target = inputs.machine(kind, states)

    class System(inputs.Stepper, aalpy.SUL):
        def __init__(self) -> None:
            aalpy.SUL.__init__(self)
            inputs.Stepper.__init__(self, target)

        pre = inputs.Stepper.reset

        def post(self) -> None:
            pass

        def step(self, letter: str | None) -> object:
            if letter is None:
                return self.first
            self.state, output = self.rows[self.state][letter]
            return output

    class Teacher(aalpy.Oracle):
        def find_cex(self, hypothesis: Any) -> tuple[str, ...] | None:
            return _breadth_first(system, hypothesis, kind == "Mealy")

    system, letters = System(), list(inputs.LETTERS)
    run = {
        "rivest-schapire": partial(aalpy.run_Lstar, cex_processing="rs"),
        "kv": aalpy.run_KV,
        "lsharp": partial(run_Lsharp, extension_rule="SepSeq", separation_rule="SepSeq"),
    }[learner]
    return partial(run, letters, system, Teacher(letters, system), kind.lower(), print_level=0)


def _breadth_first(system: inputs.Stepper, hypothesis: Any, mealy: bool) -> tuple[str, ...] | None:
    """A shortest counterexample. AALpy's own exact teacher would make its KV ten times slower."""
    start = system.initial, hypothesis.initial_state
    queue, seen = [(*start, ())], {start}
    for ours, theirs, word in queue:
        for letter, (target, output) in system.rows[ours].items():
            guess = theirs.transitions[letter]
            if output != (theirs.output_fun[letter] if mealy else guess.is_accepting):
                return (*word, letter)
            if (target, guess) not in seen:
                seen.add((target, guess))
                queue.append((target, guess, (*word, letter)))
    return None


def infer(learner: str, count: int, symbols: int) -> Work:
    import aalpy
    from aalpy.learning_algs.general_passive.GsmAlgorithms import run_EDSM

    if learner == "alergia":
        chains = [["start", *word, "end"] for word in inputs.drawn_words(count, symbols)]
        return partial(aalpy.run_Alergia, chains, "mc")
    run = aalpy.run_RPNI if learner == "rpni" else run_EDSM
    return partial(run, inputs.labelled_words(count, symbols), "dfa", print_info=False)


def handle(action: str, states: int) -> Work:
    from aalpy.utils import bisimilar, load_automaton_from_file, save_automaton_to_file

    from querist.automata.formats.aalpy import to_aalpy

    dfa, stem = to_aalpy(inputs.machine("DFA", states)), Path("peer")
    if action == "Minimise":
        return dfa.minimize
    if action == "Compare":
        return partial(bisimilar, dfa, to_aalpy(inputs.machine("DFA", states)))
    if action == "Save DOT":
        return partial(save_automaton_to_file, dfa, stem)
    save_automaton_to_file(dfa, stem)
    return partial(load_automaton_from_file, stem.with_suffix(".dot"), "dfa")
