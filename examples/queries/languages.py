"""Learn a DFA without one membership query: by inclusion queries, and by specific sampling."""

import querist
from querist.learners.languages import InclusionLearner, SpecificSamplingLearner

if __name__ == "__main__":
    target = querist.regex_dfa("(ab|ba)*b", "ab")
    for learner in (InclusionLearner(), SpecificSamplingLearner()):
        result = querist.learn(target, learner=learner)
        print(type(learner).__name__, result.model.equivalent(target), result.cost.by_kind)
