"""The built-in entrants: querist's learners of DFAs, and AALpy's."""

import importlib.util
from dataclasses import dataclass

from querist.automata.errors import UsageError
from querist.automata.machines import DFA
from querist.zulu.baseline import BASELINE, run_learner
from querist.zulu.referee import BudgetSpent, Entrant, Face


@dataclass(frozen=True)
class LearnerEntrant:
    """One of querist's learners."""

    learner: str

    def __call__(self, face: Face) -> DFA:
        result = run_learner(self.learner, face.ask, face.alphabet, face.budget)
        # Only a spent budget may lead on to the submission, which cannot be taken back.
        if result.error is not None and not isinstance(result.error.__cause__, BudgetSpent):
            raise result.error
        model: DFA = result.model
        return model


@dataclass(frozen=True)
class AalpyEntrant:
    """One of AALpy's learners."""

    algorithm: str

    def __call__(self, face: Face) -> DFA:
        from querist.zulu.peers import learn_with_aalpy

        return learn_with_aalpy(self.algorithm, face)


_LEARNERS = ("budgeted", "lstar", "maler-pnueli", "rivest-schapire", "kv", "ttt")
ENTRANTS: dict[str, Entrant] = {
    "baseline": LearnerEntrant(BASELINE),
    **{name: LearnerEntrant(name) for name in (*_LEARNERS, "lsharp", "lsharp-ads")},
    **{f"aalpy-{name}": AalpyEntrant(name) for name in ("lstar", "kv")},
}


def built_in(name: str) -> Entrant:
    entrant = ENTRANTS.get(name.lower())
    if entrant is None:
        raise UsageError(
            f"there is no entrant {name!r}; choose from {', '.join(ENTRANTS)}, "
            "or name your own as module:function"
        )
    if isinstance(entrant, AalpyEntrant) and importlib.util.find_spec("aalpy") is None:
        raise UsageError(f"{name} needs AALpy: pip install 'querist[aalpy]'")
    return entrant
