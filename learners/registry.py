"""The learners that `learn` knows by name. Each is imported when it is first asked for."""

import inspect
import pkgutil
from typing import Any, TypeAlias

from querist.automata.errors import UsageError
from querist.automata.model import Model
from querist.learners.base import BaseLearner
from querist.learners.generator import GeneratorLearner, Hypotheses

AnyLearner: TypeAlias = str | BaseLearner[Any] | type[BaseLearner[Any]] | Hypotheses

LEARNERS = {
    "auto": "querist.learners.auto:Auto",
    "walker": "querist.learners.walker:Walker",
    "lstar": "querist.learners.table:LStar",
    "maler-pnueli": "querist.learners.table:MalerPnueli",
    "rivest-schapire": "querist.learners.table:RivestSchapire",
    "kv": "querist.learners.discrimination:KearnsVazirani",
    "ttt": "querist.learners.discrimination:TTT",
    "lsharp": "querist.learners.apartness:LSharp",
    "lsharp-ads": "querist.learners.apartness:AdaptiveLSharp",
    "budgeted": "querist.learners.budgeted:Budgeted",
    "classes": "querist.learners.text:ClassLearner",
    "nested": "querist.learners.text:NestedLearner",
    "nondeterministic": "querist.learners.choosing:NondeterministicLearner",
    "mdp": "querist.learners.choosing:MDPLearner",
    "nlstar": "querist.learners.nfa:NLStar",
    "vilar": "querist.learners.transducers:Vilar",
    "pdfa": "querist.learners.probabilistic:PDFALearner",
    "next-symbol": "querist.learners.probabilistic:NextSymbolLearner",
    "weighted": "querist.learners.probabilistic:WeightedLearner",
    "corrections": "querist.learners.corrections:CorrectionLStar",
    "ball": "querist.learners.corrections:BallLearner",
    "inclusion": "querist.learners.languages:InclusionLearner",
    "specific-sampling": "querist.learners.languages:SpecificSamplingLearner",
    "rpni": "querist.learners.merging:RPNI",
    "rpni-informed": "querist.learners.merging:InformedRPNI",
    "rpni-text": "querist.learners.merging:TextRPNI",
    "edsm": "querist.learners.merging:EDSM",
    "alergia": "querist.learners.merging:Alergia",
    "ostia": "querist.learners.merging:OSTIA",
    "tree": "querist.learners.trees:TreeLStar",
    "sakakibara": "querist.learners.trees:Sakakibara",
    "homing": "querist.learners.resetfree:Homing",
}

FOR_KIND = {
    "ball": "ball",
    "mdp": "mdp",
    "nested": "nested",
    "nfa": "nlstar",
    "nondeterministic": "nondeterministic",
    "pfa": "weighted",
    "text": "nested",
    "transducer": "vilar",
    "tree": "tree",
    "weighted": "weighted",
    "Grammar": "sakakibara",
}
"""What "auto" stands for when the system is a model of this class or kind."""


def make_learner(learner: AnyLearner, system: object = None) -> BaseLearner[Any]:
    if learner == "auto" and isinstance(system, Model):
        learner = FOR_KIND.get(type(system).__name__) or FOR_KIND.get(system.kind, "auto")
    if isinstance(learner, str) and learner.lower() in LEARNERS:
        learner = pkgutil.resolve_name(LEARNERS[learner.lower()])
    if isinstance(learner, type) and issubclass(learner, BaseLearner):
        return learner()
    if inspect.isgeneratorfunction(learner):
        return GeneratorLearner(learner)
    if not isinstance(learner, BaseLearner):
        raise UsageError(f"there is no learner {learner!r}; choose from {', '.join(LEARNERS)}")
    return learner


def name_of(learner: BaseLearner[Any]) -> str:
    """Its name in the registry, or else that of its function or class."""
    kind = type(learner)
    for name, place in LEARNERS.items():
        package, _, attribute = place.partition(":")
        if kind.__name__ == attribute and kind.__module__.startswith(package):
            return name
    return str(getattr(learner, "__name__", kind.__name__))
