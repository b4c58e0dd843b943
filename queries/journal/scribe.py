"""Keeps a journal in step with an observation tree."""

import threading
from collections.abc import Hashable, Sequence

from querist.automata.errors import ModelError
from querist.automata.formats.codec import decode_symbol, encode_symbol
from querist.automata.symbols import UNKNOWN, Alphabet, Codes, Symbol, identity
from querist.queries.errors import JournalError
from querist.queries.freezing import FrozenOutputs, frozen
from querist.queries.journal.store import START, Journal
from querist.queries.tree import ROOT, ObservationTree


class Scribe:
    """A function's question is its word. A step's is a word of one input, after the step before."""

    def __init__(self, journal: Journal, tree: ObservationTree, stepwise: bool) -> None:
        """Fills the tree from the journal. Answers that the tree has already stay."""
        self.journal = journal
        self._tree, self._stepwise = tree, stepwise
        self._inputs = Alphabet(decode_symbol(encode_symbol(symbol)) for symbol in tree.alphabet)
        self._lock = threading.Lock()
        self.inherited: set[int] = set()
        """The nodes whose answers come from the file."""
        try:
            self._replay()
        except ModelError as error:
            raise JournalError(
                f"the journal {journal.path} was made for another system or more inputs: {error}; "
                "give those inputs to go on with it, or name another journal"
            ) from None

    def write(self, word: Codes, first: int, outputs: Sequence[Symbol]) -> None:
        """Record the answers to the prefixes of `word` from length `first` on, in any thread.

        An answer that is there already stays until a vote has been taken.
        """
        journal, follows = self.journal, START
        if isinstance(self._tree.outputs, FrozenOutputs):
            outputs = list(map(frozen, outputs))
        with self._lock, journal.together():
            for index, question in self._questions(word[: first + len(outputs) - 1], first):
                answer = outputs[index - first] if index >= first else UNKNOWN
                if not _is_symbol(answer):
                    return  # The gateway is about to say so.
                number = journal.record(question, answer, follows, replace=False)
                agrees = identity(journal.lookup(question, follows)) == identity(answer)
                if not (agrees or answer is UNKNOWN or journal.noisy):
                    return  # The rest may come from a system that has changed.
                follows = number if index else START

    def correct(self, node: int) -> None:
        """Make the journal say what the tree now says at `node`."""
        tree, follows = self._tree, START
        word = tree.word(node)
        with self._lock:
            *before, (_, last) = self._questions(word, len(word))
            for _, question in before:
                follows = self.journal.record(question, UNKNOWN, follows, replace=False)
            self.journal.record(last, tree.outputs.values[tree.label[node]], follows)

    def note_noise(self) -> None:
        with self._lock:
            if not self.journal.noisy:
                self.journal.note_noise()

    def _questions(self, word: Codes, first: int) -> list[tuple[int, Symbol]]:
        """The chain of questions that spells `word`, each with the length that it completes."""
        symbols = self._inputs.decode(word)
        if not self._stepwise:
            return [(len(word), symbols)]
        return [(0, ())] * (first == 0) + [(i + 1, (symbol,)) for i, symbol in enumerate(symbols)]

    def _replay(self) -> None:
        tree, nodes = self._tree, {START: ROOT}
        for number, follows, question, answer in self.journal:
            # A step counts only if the steps before it do.
            if answer is not UNKNOWN and follows in nodes:
                node = nodes[number] = tree.reach(self._inputs.encode(question), nodes[follows])
                if not tree.label[node]:
                    tree.label[node] = tree.outputs.code(answer)
                    self.inherited.add(node)


def _is_symbol(value: Hashable) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
