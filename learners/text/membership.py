"""Yes-or-no answers from the gateway, and texts as its words."""

from collections.abc import Iterable, Iterator
from itertools import islice

from querist.automata.errors import UsageError
from querist.automata.symbols import ACCEPT, Alphabet, Codes, show_word
from querist.queries.gateway import Gateway
from querist.queries.tree import ROOT


class NotBoolean(UsageError):
    """The system gave an answer other than True or False."""


class Membership:
    def __init__(self, gateway: Gateway) -> None:
        self.gateway = gateway

    def __call__(self, word: Codes) -> bool:
        tree = self.gateway.tree
        label = tree.label[self.gateway.ask(word)]
        if label > ACCEPT:
            raise NotBoolean(
                f"the system answered {tree.outputs.values[label]!r:.60} to "
                f"{show_word(self.gateway.alphabet.decode(word)):.60}, but this learner needs True "
                "or False: wrap the answer in bool(), or a parser that raises in querist.Parser"
            )
        return label == ACCEPT

    def fetched(self, words: Iterable[Codes]) -> Iterator[Codes]:
        """The same words, asked a few at a time beforehand if there are workers to share them."""
        remaining, width = iter(words), self.gateway.width
        while width > 1 and (batch := list(islice(remaining, 4 * width))):
            self.gateway.ask_all([(word, ROOT) for word in batch])
            yield from batch
        yield from remaining


def encoded(alphabet: Alphabet, texts: Iterable[str]) -> list[Codes]:
    """Those of the texts that are words over the alphabet."""
    usable = (text for text in dict.fromkeys(texts) if all(c in alphabet for c in text))
    return [alphabet.encode(text) for text in usable if text]
