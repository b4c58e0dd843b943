"""Where a machine and a sample disagree."""

from typing import NamedTuple

from querist.automata.machines import Machine
from querist.automata.samples.sample import Sample
from querist.automata.symbols import Codes, Outputs, Symbol, Word


class Overruled(NamedTuple):
    word: Word
    given: Symbol
    """The sample's label or, in a session, the output of the word's last step."""
    predicted: Symbol


def overruled(model: Machine, sample: Sample) -> list[Overruled]:
    """Each word once for each label that the model contradicts, the shortest first.

    The model has the alphabet of the sample.
    """
    table = Outputs(model.values)
    found: set[tuple[Codes, int, int]] = set()
    for word, answer, _ in sample.observations():
        labels = model.trace(word, model.initial)
        if sample.has_traces:
            steps = enumerate(zip(map(table.code, answer), labels), 1)
            found |= {(word[:n], a, b) for n, (a, b) in steps if a != b and a}
        elif len(labels) == len(word):
            label = labels[-1] if labels else model.labels[model.initial][0]
            if table.code(answer) != label:
                found.add((word, table.code(answer), label))
    return [
        Overruled(sample.alphabet.decode(word), table.values[given], table.values[predicted])
        for word, given, predicted in sorted(found, key=lambda item: (len(item[0]), item))
    ]
