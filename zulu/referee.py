"""Both ends of the competition's original protocol.

A request is a parameter and a value, and a reply is plain text. The `Referee` holds the secrets
and answers; a `Face` holds only a way to send. A pipe or HTTP goes between them.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from querist.automata.errors import QueristError, UsageError
from querist.automata.machines import DFA
from querist.zulu.tasks import Task

MAX_WORD = 10_000
PARAMETERS = ("alphabet", "limit", "word", "iThinkIFound", "submit")

Send: TypeAlias = Callable[[str, str], str]


class Refusal(QueristError):
    """A request broke a rule. It cost nothing."""


class BudgetSpent(Refusal):
    """No more queries are answered."""


@dataclass(repr=False)
class Referee:
    task: Task
    spent: int = 0
    locked: bool = False
    """Whether the test words have been fetched."""
    score: float | None = None

    def reply(self, parameter: str, value: str) -> str:
        match parameter:
            case "word":
                return self._answer(value)
            case "alphabet":
                return self.task.alphabet
            case "limit":
                return str(self.task.budget)
            case "iThinkIFound" if value == "1":
                self.locked = True
                return "\n".join(self.task.tests)
            case "iThinkIFound":
                raise Refusal("to end the queries and fetch the test words, send iThinkIFound=1")
            case "submit":
                return self._mark(value)
        raise Refusal(f"a request is one of {', '.join(PARAMETERS)}")

    def _answer(self, word: str) -> str:
        if len(word) > MAX_WORD:
            raise Refusal(f"a word has at most {MAX_WORD:,} letters, not {len(word):,}")
        if foreign := set(word).difference(self.task.target.alphabet):
            raise Refusal(f"{min(foreign)!r} is not among the letters {self.task.alphabet}")
        if self.locked or self.spent >= self.task.budget:
            return "Limit"
        self.spent += 1
        return "Yes" if self.task.target.accepts(word) else "No"

    def _mark(self, labels: str) -> str:
        if self.score is not None:
            raise Refusal(f"this task has had its one submission, which scored {self.score:.2f}")
        if not self.locked:
            raise Refusal("fetch the test words before submitting their labels")
        if len(labels) != len(self.task.tests):
            raise Refusal(f"a submission has {len(self.task.tests):,} labels, not {len(labels):,}")
        if foreign := set(labels) - {"Y", "N"}:
            raise Refusal(f"a label is Y or N, not {min(foreign)!r}")
        self.score = self.task.score([label == "Y" for label in labels])
        return f"{self.score:.2f}"


class Face:
    """All that an entrant sees of a task."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.alphabet = send("alphabet", "1").strip()
        """The letters, as one string."""
        self.budget = int(self._number("limit", "1"))
        """How many calls of `ask` are answered in all. A repeated word counts again."""
        self.score: float | None = None
        """The score, once labels have been submitted."""

    def ask(self, word: Iterable[str]) -> bool:
        """Whether the target accepts `word`."""
        reply = self._send("word", "".join(word)).strip()
        if reply == "Limit":
            raise BudgetSpent(
                f"all {self.budget:,} queries are spent, or the test words were fetched"
            )
        if reply not in ("Yes", "No"):
            raise Refusal(f"the referee answered a query with {reply!r:.200}")
        return reply == "Yes"

    def test_words(self) -> list[str]:
        """The words to label. No query is answered afterwards."""
        return [line.strip() for line in self._send("iThinkIFound", "1").split("\n")]

    def submit(self, labels: Iterable[object]) -> float:
        """Hand in a truth value for each test word, once, and get the percentage that is right."""
        self.score = self._number("submit", "".join(map(_letter, labels)))
        return self.score

    def _number(self, parameter: str, value: str) -> float:
        reply = self._send(parameter, value)
        try:
            return float(reply)
        except ValueError:
            raise Refusal(f"the referee answered {parameter} with {reply!r:.200}") from None


Entrant: TypeAlias = Callable[[Face], object]
"""Asks, and then either submits, or returns a DFA or a function of a word to be submitted."""


def enter(entrant: Entrant, face: Face) -> float:
    """Run an entrant in this process, and give its score."""
    answer = entrant(face)
    if face.score is not None:
        return face.score
    classify = answer.accepts if isinstance(answer, DFA) else answer
    if not callable(classify):
        raise UsageError(
            "an entrant submits labels, or returns a DFA or a function of a word; "
            f"this one returned {type(answer).__name__}"
        )
    return face.submit(map(classify, face.test_words()))


def _letter(label: object) -> str:
    if label not in (True, False):  # "N" is true to Python, and must not pass for a yes.
        raise UsageError(f"a label is True or False, not {label!r:.80}")
    return "Y" if label else "N"
