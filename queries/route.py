"""Between the observation tree and the dispatcher: words become jobs, and replies become labels.

Replies are journalled as they arrive, but are handed on in the order in which their jobs were
sent. What a run asks and learns therefore never depends on which worker was faster.
"""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from querist.automata.errors import ModelError
from querist.automata.formats.codec import decode_symbol, encode_symbol
from querist.automata.symbols import NO_LABEL, Alphabet, Codes, Symbol
from querist.queries.dispatch import Dispatcher, Job, Reply
from querist.queries.errors import JournalError
from querist.queries.outputs import StepOutputs
from querist.queries.tree import ROOT, ObservationTree


class Answers(NamedTuple):
    """What one reply says: perhaps a label for the node `start`, then one for each step on."""

    start: int
    head: int
    word: Codes = ()
    labels: Sequence[int] = ()
    hurried: int = 0
    """So many of the first steps did not wait in full."""


@dataclass(eq=False)
class Request:
    word: Codes
    """From the reset on."""
    wait: Callable[[], Reply]
    start: int = ROOT
    """The node from which the job goes on."""
    heard: bool = False
    """Whether its reply has come, and was not discarded."""


class Lazy(dict[Any, Any]):
    """A function's values, each computed when it is first looked up."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> Any:
        value = self[key] = self._function(key)
        return value


class Route(ABC):
    stepwise: ClassVar[bool]

    def __init__(self, dispatcher: Dispatcher, tree: ObservationTree, text: bool = False) -> None:
        """With `text`, a function is given strings and not tuples."""
        assert isinstance(tree.outputs, StepOutputs)
        self.dispatcher, self.tree, self._outputs = dispatcher, tree, tree.outputs
        self.pending: deque[Request] = deque()
        self._join: Callable[[Iterable[Any]], Any] = "".join if text else tuple
        plain = type(tree.alphabet) is Alphabet  # A list's lookup is quicker than a tuple's.
        self._symbol = (list(tree.alphabet) if plain else tree.alphabet).__getitem__
        self.prefixes, self.suffixes = Lazy(self._spell_node), Lazy(self.spell)
        """By node and by word, the halves that learners combine in many ways."""

    def spell(self, word: Iterable[int]) -> Any:
        """A word as the system takes it."""
        return self._join(map(self._symbol, word))

    def _spell_node(self, node: int) -> Any:
        if (before := self.prefixes.get(self.tree.parent[node])) is None:
            return self.spell(self.tree.word(node))
        return before + self.suffixes[(self.tree.symbol[node],)]

    def repeat(self, word: Codes, kind: str, listen: Container[int] = ()) -> Request:
        """Start on a word from the reset, unhurried, whatever is stored."""
        return self._covering(word) or self._submit(
            word, Job(self.spell(word), listen=listen), kind
        )

    def receive(self) -> tuple[Request, Reply]:
        """Wait for the oldest request."""
        reply = self.pending[0].wait()
        return self.pending.popleft(), reply

    def discard_pending(self) -> None:
        """Wait for the requests under way, and keep nothing of their replies."""
        while self.pending:
            self.dispatcher.withdraw(self.receive()[1])

    def sample(self, word: Codes, listen: Container[int] = ()) -> list[int]:
        """The labels that the live system gives now. They are counted, and not stored."""
        reply = self.dispatcher.run(Job(self.spell(word), listen=listen), "repeat", record=False)
        if reply.failure is not None:
            raise reply.failure
        return self._outputs.codes([reply.initial] * self.dispatcher.initial_output + reply.outputs)

    def store(self, answers: Answers) -> int | None:
        """Give the last node, or None if the answers contradict the tree."""
        tree, (start, head, word, labels, _) = self.tree, answers
        if head and tree.label[start] != head:
            if tree.label[start]:
                return None
            tree.label[start] = head
            tree.answered.append(start)
        return tree.record(start, word, labels)

    def may_be_shifted(self, node: int, reply: int) -> bool:
        """Whether the step to `node` was hurried, and a later step may have got its `reply`."""
        return False

    @abstractmethod
    def answers(self, request: Request, reply: Reply) -> Answers: ...

    @abstractmethod
    def shown(self, node: int) -> list[int]:
        """The nodes whose labels a query of this node's word shows."""

    @abstractmethod
    def ends(self) -> list[int]:
        """The answered nodes whose queries show all stored answers, oldest first."""

    @abstractmethod
    def forget(self, nodes: Iterable[int]) -> list[int]:
        """Drop the answers at `nodes`, and those that depend on them. Give all that had one."""

    # The journal

    def recorded(self) -> Iterator[Answers]:
        """The journal's replies. The caller stores each before it takes the next."""
        log = self.dispatcher.log
        words: dict[int, Codes] = {0: ()}
        for inputs, outputs, follows, number in log.exchanges() if log else ():
            word = words[number] = words[follows] + self._encode(inputs)
            yield self._recorded(word, self._outputs.codes(list(outputs)), len(inputs))

    def rewrite_journal(self) -> None:
        """Make the journal say just what the tree does."""
        tree, values = self.tree, self.tree.outputs.values
        self.dispatcher.replace_journal(
            (self.spell(tree.word(node)), [values[tree.label[n]] for n in self.shown(node)])
            for node in self.ends()
        )

    @abstractmethod
    def _recorded(self, word: Codes, labels: list[int], steps: int) -> Answers:
        """The `labels` are those of the last `steps` of `word`."""

    def _encode(self, inputs: Sequence[Symbol]) -> Codes:
        try:
            return self.tree.alphabet.encode(inputs)
        except ModelError:
            try:
                return self._stored_alphabet.encode(inputs)
            except ModelError as error:
                assert self.dispatcher.log is not None
                raise JournalError(
                    f"the journal {self.dispatcher.log.journal.path} was made for another system "
                    f"or more inputs: {error}; give those inputs to go on, or name another journal"
                ) from None

    @cached_property
    def _stored_alphabet(self) -> Alphabet:
        """An input of a class that cannot be imported comes back as a stand-in."""
        return Alphabet(decode_symbol(encode_symbol(symbol)) for symbol in self.tree.alphabet)

    def _covering(self, word: Codes) -> Request | None:
        length = len(word) if self.stepwise else None
        return next((each for each in self.pending if each.word[:length] == word), None)

    def _submit(self, word: Codes, job: Job, kind: str | None, start: int = ROOT) -> Request:
        self.pending.append(Request(word, self.dispatcher.submit(job, kind), start))
        return self.pending[-1]


class WordRoute(Route):
    """To a function of a whole word."""

    stepwise = False

    def send(self, node: int) -> Request:
        word = self.tree.word(node)
        return self._covering(word) or self._submit(word, Job(self.spell(word)), None)

    def answers(self, request: Request, reply: Reply) -> Answers:
        return self.answer_at(self.tree.reach(request.word), reply)

    def answer_at(self, node: int, reply: Reply) -> Answers:
        return Answers(node, self._outputs.code(reply.outputs[0]) if reply.outputs else NO_LABEL)

    def ends(self) -> list[int]:
        return self.tree.answered

    def forget(self, nodes: Iterable[int]) -> list[int]:
        return self.tree.forget(nodes, below=False)

    def shown(self, node: int) -> list[int]:
        return [node]

    def _recorded(self, word: Codes, labels: list[int], steps: int) -> Answers:
        return Answers(self.tree.reach(word), labels[0] if labels else NO_LABEL)


class StepRoute(Route):
    """To a system that answers step by step, and stays where the last job left it."""

    stepwise = True

    def __init__(self, dispatcher: Dispatcher, tree: ObservationTree, text: bool = False) -> None:
        super().__init__(dispatcher, tree, text)
        self.outputs_to = Lazy(self._outputs_to)
        """By answered node, the outputs of the steps to it."""
        self.end = ROOT
        """Where the last reply ended that was stored whole."""
        self._arrival: list[Symbol] | None = None
        self._hurried: set[int] = set()  # The nodes whose answers came from a hurried step.

    def _outputs_to(self, node: int) -> list[Symbol]:
        values, label = self.tree.outputs.values, self.tree.label
        if node and (above := self.outputs_to.get(self.tree.parent[node])):
            return [*above, values[label[node]]]
        return [values[label[each]] for each in self.tree.path(node)[1:]]

    @property
    def position(self) -> int | None:
        """The node from which a job can go on without a reset, if there is one."""
        return self.end if self._arrival is self.dispatcher.last is not None else None

    def arrive(self, outputs: list[Symbol], node: int) -> None:
        """Note that the reply with these `outputs`, all of which are stored, ended at `node`."""
        self._arrival, self.end = outputs, node

    def send(self, node: int, word: Codes, expected: Sequence[int]) -> Request:
        """Start on the steps from `node`, unless a request under way covers them."""
        whole = self.tree.word(node) + word
        if (request := self._covering(whole)) is not None:
            return request
        start, _, job = self.job(node, word, expected)
        return self._submit(whole, job, None, start)

    def job(self, node: int, word: Codes, expected: Sequence[int]) -> tuple[int, Codes, Job]:
        """A job that brings the system to `node` and walks on; where it starts; and its word."""
        tree, position, above = self.tree, self.position, node
        if position is not None:
            parent = tree.parent
            while above > position:
                above = parent[above]
        continues = above == position
        start = above if continues else ROOT
        way = tree.word(node, start)
        known = hurried = 0
        if self.dispatcher.hurries:
            seen = tree.labels_above(node, len(way))
            expected, known = (*seen, *expected), (*seen, NO_LABEL).index(NO_LABEL)
            # The last step that has an expected output waits in full, and so vouches for the rest.
            hurried = max(0, (*expected, NO_LABEL).index(NO_LABEL) - 1)
        values = tree.outputs.values
        wanted = [values[label] for label in expected] if any(expected) else ()
        return start, way + word, Job(self.spell(way + word), wanted, continues, known, hurried)

    def answers(self, request: Request, reply: Reply) -> Answers:
        word = request.word[len(request.word) - len(reply.job.inputs) :]
        return self.answers_from(request.start if reply.job.continues else ROOT, word, reply)

    def answers_from(self, start: int, word: Codes, reply: Reply) -> Answers:
        outputs, shows = self._outputs, reply.was_reset and self.dispatcher.initial_output
        head = outputs.code(reply.initial) if shows else NO_LABEL
        return Answers(start, head, word, outputs.codes(reply.outputs), reply.job.hurried)

    def store(self, answers: Answers) -> int | None:
        answered = self.tree.answered
        before, end = len(answered), super().store(answers)
        if answers.hurried and end is not None:
            waited = max(0, len(answers.labels) - answers.hurried)
            self._hurried.update(answered[before : max(before, len(answered) - waited)])
        return end

    def may_be_shifted(self, node: int, reply: int) -> bool:
        below = [node] if node in self._hurried else []
        for each in below:
            below += self.tree.children[each].values()
        return any(self.tree.label[each] == reply for each in below)

    def shown(self, node: int) -> list[int]:
        return self.tree.path(node)[not self.dispatcher.initial_output :]

    def ends(self) -> list[int]:
        return self.tree.leaves()

    def forget(self, nodes: Iterable[int]) -> list[int]:
        self.outputs_to.clear()
        dropped = self.tree.forget(nodes, below=True)
        self._hurried.difference_update(dropped)
        return dropped

    def _recorded(self, word: Codes, labels: list[int], steps: int) -> Answers:
        start = self.tree.find(word[: len(word) - steps])
        if start is None:  # It went on from steps that contradicted the tree, and were not kept.
            return Answers(ROOT, NO_LABEL)
        head = labels.pop(0) if len(labels) > steps else NO_LABEL
        initial = head if self.dispatcher.initial_output else NO_LABEL
        return Answers(start, initial, word[len(word) - steps :], labels)
