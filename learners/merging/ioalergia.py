"""IOAlergia: an MDP from the sessions of a system that chooses its outputs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile

from querist.automata.choosing import MDP, Outcome
from querist.automata.errors import UsageError
from querist.automata.samples import Sample
from querist.automata.symbols import Alphabet, Codes, Outputs
from querist.learners.merging.frequencies import Distribution, FrequencyMerger

_PRIOR = 0.3
"""The count that the outputs of an input share beforehand. It is small: most steps are certain."""


class IOAlergia:
    """ALERGIA for the outputs of each input (Mao and others). Who chose the inputs is no matter."""

    def __init__(self, *, alpha: float = 0.005) -> None:
        """`alpha` is the level of the tests that keep states apart. Larger gives more states."""
        if not 0 < alpha < 1:
            raise UsageError(f"alpha must lie between 0 and 1, not {alpha}")
        self._alpha = alpha

    def infer(self, sample: Sample) -> MDP:
        """A session counts up to its first unknown output, after which its state is unknown."""
        if not sample.has_traces:
            raise UsageError("ioalergia learns from sessions with an output for each input")
        merger = _IOAlergiaMerger(sample, self._alpha)
        merger.run()
        return merger.model()


class _IOAlergiaMerger(FrequencyMerger):
    """An edge of the tree is a step: an input together with its output."""

    least_flow = 1

    def __init__(self, sample: Sample, alpha: float) -> None:
        self._inputs, self._outputs = sample.alphabet, Outputs()
        sessions = [
            (list(zip(word, takewhile(bool, map(self._outputs.code, outputs)))), count)
            for word, outputs, count in sample.observations()
        ]
        seen = {step for steps, _ in sessions for step in steps}
        steps = sorted(seen, key=lambda step: (step[0], repr(self._outputs.values[step[1]])))
        code = {step: position for position, step in enumerate(steps)}
        counts = Counter[Codes]()
        for session, count in sessions:
            counts[tuple(map(code.__getitem__, session))] += count
        super().__init__(Alphabet(steps), counts, alpha)
        self._input = [symbol for symbol, _ in steps]
        self._rivals: dict[int, list[int]] = defaultdict(list)
        """The steps of each input."""
        for position, symbol in enumerate(self._input):
            self._rivals[symbol].append(position)

    def _distributions(self, left: int, right: int) -> Iterable[Distribution]:
        flow, ours = self._flow, self.children[left]
        by_input: dict[int, list[tuple[int, int]]] = {}
        for step, child in self.children[right].items():
            counts = flow[ours[step]] if step in ours else 0, flow[child]
            by_input.setdefault(self._input[step], []).append(counts)
        for symbol, events in by_input.items():
            rivals = self._rivals[symbol]
            if len(rivals) > 1 and (n := sum([flow[ours[s]] for s in rivals if s in ours])):
                yield n, sum([m for _, m in events]), _PRIOR / len(rivals), _PRIOR, events

    def model(self) -> MDP:
        rows: list[list[list[Outcome]]] = [[[] for _ in self._inputs] for _ in self.red]
        for state, step, edge, target in self.edges():
            symbol, label = self.alphabet[step]
            rows[state][symbol].append(Outcome(label, target, self._flow[edge], self._flow[edge]))
        return MDP.from_codes(self._inputs, rows, self._outputs.values)
