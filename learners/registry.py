"""The learners that `learn` knows by name. Each is imported when it is first asked for."""

import pkgutil

from querist.automata.errors import UsageError
from querist.learners.base import Learner

LEARNERS = {
    "auto": "querist.learners.auto:Auto",
    "lstar": "querist.learners.table:LStar",
    "maler-pnueli": "querist.learners.table:MalerPnueli",
    "rivest-schapire": "querist.learners.table:RivestSchapire",
    "kv": "querist.learners.discrimination:KearnsVazirani",
    "ttt": "querist.learners.discrimination:TTT",
    "lsharp": "querist.learners.apartness:LSharp",
    "lsharp-ads": "querist.learners.apartness:AdaptiveLSharp",
    "budgeted": "querist.learners.budgeted:Budgeted",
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


def make_learner(learner: str | Learner | type[Learner]) -> Learner:
    if isinstance(learner, str) and learner.lower() in LEARNERS:
        learner = pkgutil.resolve_name(LEARNERS[learner.lower()])
    if isinstance(learner, type) and issubclass(learner, Learner):
        learner = learner()
    if not isinstance(learner, Learner):
        raise UsageError(f"there is no learner {learner!r}; choose from {', '.join(LEARNERS)}")
    return learner
