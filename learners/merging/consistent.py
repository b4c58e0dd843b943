"""RPNI, EDSM and OSTIA: learners whose model agrees with every word of the sample."""

import random
from collections.abc import Iterator
from itertools import count, islice
from typing import ClassVar

from querist.automata.errors import UsageError
from querist.automata.machines import Machine
from querist.automata.model import Model
from querist.automata.probabilistic import PFA, uniform_pfa
from querist.automata.samples import Sample
from querist.automata.symbols import Codes
from querist.automata.transducers import Transducer
from querist.learners.merging.base import SampleLearner
from querist.learners.merging.core import RedBlue
from querist.learners.merging.edsm import EDSMMerger
from querist.learners.merging.narration import narrate
from querist.learners.merging.ostia import OSTIAMerger
from querist.learners.merging.rpni import RPNIMerger
from querist.learners.steps import OnStep
from querist.learners.transducers.testing import LongWalks
from querist.queries.equivalence import Equivalence, PACEquivalence
from querist.queries.equivalence.base import shortest_words
from querist.queries.errors import NondeterminismError
from querist.queries.gateway import Gateway
from querist.queries.oracles import Example, Metered

QUERIES = ("sampling", "balanced", "informed", "text")
_BATCH = 200
_WORDS_PER_TRANSITION = 4


class ConsistentLearner(SampleLearner):
    """Draws more words for each counterexample, and merges again from the start.

    The sample is the observation tree, so it includes whatever testing asked.
    """

    default_queries: ClassVar[str] = "sampling"

    def __init__(
        self, oracle: object = None, *, queries: str | None = None, distribution: PFA | None = None
    ) -> None:
        """
        Args:
            oracle: Answers the queries. By default a known model's `Teacher` does; for a black
                box, the learner draws or lists words itself and has the system label them.
            queries: "sampling" for labelled words, "balanced" for as many positive as negative
                ones, "informed" or "text" for a presentation.
            distribution: Where words are drawn from, if there is no `oracle`.
        """
        super().__init__(oracle, distribution)
        self._queries = queries or self.default_queries
        if self._queries not in QUERIES:
            raise UsageError(f"queries is one of {', '.join(QUERIES)}, not {queries!r}")

    def _draw(self) -> None:
        gateway, source = self._gateway, self._source
        if self._model is None:
            self._drawn, self._words = 0, self._own_words()
        transitions = 0 if self._model is None else len(self._model) * len(gateway.alphabet)
        size = max(_BATCH, _WORDS_PER_TRANSITION * transitions)
        if source is None or gateway.stepwise:
            if self._oracle is not None:
                raise UsageError("an oracle labels whole words, so the system must be a function")
            gateway.ask_all([(word, 0) for word in islice(self._words, size)])
            return
        for _ in range(size):
            self._record(self._example(source))
            self._drawn += 1

    def _own_words(self) -> Iterator[Codes]:
        alphabet = self._gateway.alphabet
        if self._queries in ("informed", "text"):
            words = shortest_words(len(alphabet))
        else:
            distribution = self._distribution or uniform_pfa(alphabet)
            words = (alphabet.encode(distribution.draw(self._rng)) for _ in count())
        return (word for word in words if word or not self._gateway.labels_edges or not alphabet)

    def _example(self, source: Metered) -> Example:
        match self._queries:
            case "informed":
                return source.informed(self._drawn)
            case "text":
                return Example(source.text(self._drawn), True)
            case "balanced" if self._drawn % 2:
                return Example(source.negative(), False)
            case "balanced":
                return Example(source.positive(), True)
        return source.example()

    def _record(self, example: Example) -> None:
        tree = self._gateway.tree
        node, label = (
            tree.reach(tree.alphabet.encode(example.word)),
            tree.outputs.code(example.label),
        )
        if tree.label[node] and tree.label[node] != label:
            raise NondeterminismError(
                example.word, tree.outputs.values[tree.label[node]], example.label
            )
        tree.label[node] = label


class RPNI(ConsistentLearner):
    """Merges each state into the first that fits. Identifies any DFA in the limit."""

    merging: ClassVar[type[RPNIMerger]] = RPNIMerger

    def __init__(
        self,
        oracle: object = None,
        *,
        queries: str | None = None,
        distribution: PFA | None = None,
        on_step: OnStep | None = None,
    ) -> None:
        """`infer` calls `on_step` with a `Step` after each move, until it returns False."""
        super().__init__(oracle, queries=queries, distribution=distribution)
        self.on_step = on_step

    def start(self, gateway: Gateway, rng: random.Random) -> None:
        if self.on_step is not None:
            raise UsageError("the steps of state merging are recorded by infer, on a given sample")
        super().start(gateway, rng)

    def infer(self, sample: Sample) -> Machine:
        merger = self.merging.of_sample(sample)
        if self.on_step is not None:
            narrate(merger, self.on_step)
        merger.run()
        return merger.model()

    def _merger(self) -> RPNIMerger:
        return self.merging.of_tree(self._gateway.tree, self._gateway.labels_edges)

    def _build(self, merger: RedBlue) -> Model:
        assert isinstance(merger, RPNIMerger)
        return merger.model(complete=True)


class InformedRPNI(RPNI):
    """RPNI on an informed presentation."""

    default_queries = "informed"


class TextRPNI(RPNI):
    """RPNI on a text presentation. Only counterexamples can keep it from generalising."""

    default_queries = "text"


class EDSM(RPNI):
    """Makes the best supported merge first, and so needs fewer words than RPNI."""

    merging = EDSMMerger


class OSTIA(ConsistentLearner):
    """Learns a subsequential transducer from words and their translations."""

    asks = "translation"

    def __init__(
        self, oracle: object = None, *, queries: str | None = None, distribution: PFA | None = None
    ) -> None:
        super().__init__(oracle, queries=queries, distribution=distribution)
        if self._queries not in ("sampling", "informed"):
            raise UsageError("ostia needs translations: queries is 'sampling' or 'informed'")

    def infer(self, sample: Sample) -> Transducer:
        translations = dict(sample.answers)
        if not translations:
            raise UsageError("ostia needs an output for each word, and the sample has none")
        known = [output for output in translations.values() if output is not None]
        if all(isinstance(o, str | tuple) and all(map(_is_character, o)) for o in known):
            translations = {w: o if o is None else "".join(o) for w, o in translations.items()}
        merger = OSTIAMerger(sample.alphabet, translations)
        merger.run()
        return merger.model()

    def _merger(self) -> OSTIAMerger:
        tree = self._gateway.tree
        if self._gateway.labels_edges:
            raise UsageError("ostia learns a function of a whole word; try edsm for this system")
        values = tree.outputs.values
        answers = {tree.word(node): values[label] for node, label in enumerate(tree.label) if label}
        return OSTIAMerger(tree.alphabet, answers)

    def default_equivalence(self) -> Equivalence:
        if self._distribution is None:
            return LongWalks()
        return PACEquivalence(epsilon=0.002, distribution=self._distribution.draw)


def _is_character(symbol: object) -> bool:
    return type(symbol) is str and len(symbol) == 1
