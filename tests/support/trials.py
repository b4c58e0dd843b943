"""Putting one hypothesis to an oracle, without a learner."""

import random

from querist.automata.machines import Mealy
from querist.queries.budget import Meter
from querist.queries.equivalence import Trial
from querist.queries.gateway import open_gateway


def counterexample(oracle, system, hypothesis, known=()):
    """What the oracle finds for a Mealy hypothesis once `known` is asked, and at what cost."""
    meter, alphabet = Meter(), hypothesis.alphabet
    with open_gateway(system, alphabet, meter) as gateway:
        for word in known:
            gateway.ask(alphabet.encode(word))
        before, code = meter.total, gateway.tree.outputs.code
        labels = [tuple(code(hypothesis.values[at]) for at in row) for row in hypothesis.labels]
        recoded = Mealy.from_codes(
            alphabet, hypothesis.transitions, labels, gateway.tree.outputs.values
        )
        word = oracle.find_counterexample(recoded, Trial(gateway, random.Random(0), round=1))
    return word, meter.total - before
