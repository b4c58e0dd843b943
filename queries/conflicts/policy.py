"""The conflict policy of a deterministic system.

Answers are trusted until one contradicts the tree. That reply is then explained, in this order, as
a slip that is taken back, an outage, a leftover of a fault that has been mended, a late reply, or
noise. From the first noise on, answers are voted on. What no vote can settle ends the run with a
diagnosis.

`steps.py` and `words.py` add the rules that depend on the system's shape.

The policy stores answers, and asks the system only for samples that are not stored. What has to be
asked and stored again, it names to the gateway.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple, NoReturn

from querist.automata.symbols import ACCEPT, Codes, show_word
from querist.automata.wording import counted
from querist.queries.budget import Stop
from querist.queries.conflicts import constants as c
from querist.queries.conflicts.diagnosis import diagnose
from querist.queries.conflicts.outages import Outages
from querist.queries.conflicts.votes import Votes
from querist.queries.dispatch import Reply
from querist.queries.dispatch.hurrying import HurryEnded
from querist.queries.errors import (
    LateReply,
    StaleJournalError,
    SystemFault,
    TakeBack,
)
from querist.queries.route import Answers, Route
from querist.queries.tree import ROOT


class Conflict(NamedTuple):
    node: int
    heard: int


class VotingPolicy(ABC):
    def __init__(self, route: Route, *, fallible: bool = False, doubted: bool = False) -> None:
        """Fills the tree from the journal.

        A `fallible` system may give wrong answers that nothing repeats. If the answers so far are
        `doubted`, they come from a run that ended in a diagnosis.
        """
        self._route, self._tree, self._dispatcher = route, route.tree, route.dispatcher
        log = self._dispatcher.log
        self.fallible = fallible
        self.doubted = doubted or bool(log and log.journal.run.doubted)
        self.votes: Votes | None = None
        self.trusting = True
        """Whether an answer that contradicts nothing can simply be stored."""
        self.revisions = 0
        """How often answers that callers had been given were changed or withdrawn."""
        self.inherited: set[int] = set()
        """The nodes whose answers come from an earlier run."""
        self._outages = Outages(route, self.inherited)
        self.corrections: list[str] = []
        """Why a connector changed its waiting, each time that it did."""
        self._in_conflict = self._reviewed = False
        self._labels_checked = ACCEPT
        self._excused = self._interruptions = self._shifts = 0
        self._last_inherited: set[int] = set()
        for answers in route.recorded():
            self.keep(answers, vote=True)
        self._settle_inherited()

    def _settle_inherited(self) -> None:
        votes, tree = self.votes, self._tree
        if votes is not None and self.doubted:
            self.votes, self.trusting = None, True
            self._forget(self._like(votes.dissent, tree.answered))
        elif votes is not None:
            votes.unstable, self._reviewed = None, True
            votes.overturned.clear()
            votes.fresh.clear()
            self._review(votes)
        self.inherited.update(tree.answered)
        log = self._dispatcher.log
        if not (log and log.journal.run.finished):
            self._last_inherited.update(self._last_walks())
        self._labels_checked = len(tree.outputs.values) - 1
        self.revisions = 0

    # Hearing

    def keep(self, answers: Answers, *, vote: bool = False) -> None:
        """Store what can be stored without asking anything. With `vote`, a conflict is noise."""
        if self.votes is None:
            if self._symptom(answers) or self._route.store(answers) is not None or not vote:
                return
            self.votes, self.trusting = self._first_votes(), False
        self.votes.hear(answers)

    def hear(self, answers: Answers, reply: Reply) -> bool:
        """Store a reply's answers, or discard them all and say False."""
        if self.interrupted and self._drop_crashed_walks():
            self._dispatcher.withdraw(reply)
            return False
        if self.trusting and not self.is_suspect(answers.head) and self._route.store(answers):
            return True
        conflict, twice = self._conflict(answers), self._in_conflict
        self._in_conflict = conflict is not None
        try:
            if self._in_outage(answers, conflict, reply, self.votes is None or twice):
                return False
            self._outages.note_recovery()
            if conflict and self._follows_crash(conflict.node):
                self._dispatcher.withdraw(reply)
                if self._route.sample(self._tree.word(conflict.node))[-1] == conflict.heard:
                    self._forget([conflict.node])
                return False
            if conflict and self._was_shifted(conflict):
                self._shifts += 1
                if self._shifts > c.SHIFTS:
                    self._dispatcher.rule_out_hurry()
                self._forget([conflict.node])
                self.keep(answers._replace(hurried=0))  # Or the same walk would shift it again.
                self._route.rewrite_journal()
                return False
            if conflict and self.doubted and conflict.node in self.inherited:
                self._forget(self._like([conflict.node], self.inherited))
                return False
            if conflict and self.votes is None:
                self._route.discard_pending()  # They may share the cause, and so outvote the truth.
                self.listen(self._tree.word(conflict.node))
        except TakeBack:  # The conflict was a slip.
            self._dispatcher.withdraw(reply)
            return False
        except SystemFault:  # The conflict may be the beginning of an outage that lasts.
            self._dispatcher.withdraw(reply)
            raise
        self.keep(answers, vote=True)
        if self.votes is not None and conflict:
            self._examine(self.votes)
        return True

    def is_suspect(self, label: int) -> bool:
        """Whether an answer that contradicts nothing may yet be an error message."""
        return False

    def _steps(self, answers: Answers) -> Iterator[tuple[int | None, int, int]]:
        """Each answer's node if it has a label, the number of steps to it, and the answer."""
        tree, node = self._tree, answers.start
        if answers.head:
            yield node if tree.label[node] else None, 0, answers.head
        known: int | None = node
        for steps, (code, label) in enumerate(zip(answers.word, answers.labels), 1):
            known = None if known is None else tree.children[known].get(code)
            yield known if known and tree.label[known] else None, steps, label

    def _conflict(self, answers: Answers) -> Conflict | None:
        for node, _, label in self._steps(answers):
            if node is not None and self._tree.label[node] != label:
                return Conflict(node, label)
        return None

    # Outages

    def _symptom(self, answers: Answers) -> tuple[Codes, int] | None:
        """The first word in a reply that has the answer of an earlier outage, and that answer."""
        symptoms = self._outages.symptoms
        for node, steps, label in self._steps(answers) if symptoms else ():
            if label in symptoms and (node is None or self._tree.label[node] != label):
                return self._tree.word(answers.start) + answers.word[:steps], label
        return None

    def _in_outage(
        self, answers: Answers, conflict: Conflict | None, reply: Reply, probing: bool
    ) -> bool:
        """If the system is down, drop what it has said meanwhile and wait for it.

        Controls are asked about a conflict only if `probing`.
        """
        outages, route, label = self._outages, self._route, self._tree.label
        conflicting = (label[conflict.node], conflict.heard) if conflict else ()
        conflict, dropped = conflict if probing else None, list[int]()
        if not conflict and self.is_suspect(answers.head):
            self._labels_checked = answers.head
            if len(self._tree.answered) > 2 * answers.head:  # At first, any answer is new.
                conflict = Conflict(answers.start, answers.head)
        if (symptom := self._symptom(answers)) and not outages.persists(*symptom):
            node, heard = ROOT, symptom[1]
        elif limit := outages.rate_limit(*conflicting):
            node, heard = ROOT, limit
            dropped = [each for each in self._tree.answered if label[each] == limit]
        elif conflict and (symptoms := outages.detect(conflict.heard, conflict.node, passed=True)):
            node, heard = conflict
            dropped = outages.heard_meanwhile(symptoms, heard, node)
        else:
            return False
        self._dispatcher.withdraw(reply)
        route.discard_pending()
        self._forget(dropped)
        self.trusting, self._in_conflict = self.votes is None and not outages.symptoms, False
        try:
            outages.wait(heard, node)
        except SystemFault:
            if node in self.inherited and not self.doubted and heard <= ACCEPT:
                raise self._changed(node, self._tree.label[node], heard) from None
            if len(self._tree.answered) < c.RECENT:  # Its reset may never have worked.
                self._dispatcher.doubt_journal()
            raise
        return True

    @property
    def interrupted(self) -> bool:
        """Whether the system has been `Unavailable` since the last reply was heard."""
        return self._interruptions != self._dispatcher.interruptions

    def _last_walks(self) -> list[int]:
        """The answers that a system which has just gone away may have left wrong."""
        return []

    def _drop_crashed_walks(self) -> bool:
        """Ask again for the last answers before an interruption. Say whether any were wrong."""
        self._interruptions, route, tree = self._dispatcher.interruptions, self._route, self._tree
        last, wrong = self._last_walks(), list[int]()
        inner = {tree.parent[node] for node in last if node}
        for end in [node for node in last if node not in inner][: self._dispatcher.width]:
            now = zip(route.shown(end), route.sample(tree.word(end)))
            wrong += [node for node, label in now if label != tree.label[node] and node in last][:1]
        self._forget(dict.fromkeys(wrong))
        return bool(wrong)

    def _follows_crash(self, node: int) -> bool:
        """Whether one of two answers may come from a walk during which the system went away.

        That is granted to one conflict for each interruption, and to an earlier run's last answers.
        """
        if node in self._last_inherited:
            self._last_inherited.remove(node)
            return True
        excused = self._excused < self._dispatcher.interruptions * self._dispatcher.width
        self._excused += excused
        return excused

    # Late replies

    def listen(self, word: Codes) -> None:
        """Take a word unhurried, and wait for late data after its last steps."""
        if self._dispatcher.listens:
            self._route.sample(word, {0, *range(len(word), len(word) - c.LISTENED_STEPS, -1)})

    def _was_shifted(self, conflict: Conflict) -> bool:
        """Whether the stored answer is silence that was predicted, and not waited for.

        That goes unnoticed if a later step, which is really silent, expects the missed reply.
        """
        (node, heard), route = conflict, self._route
        return (
            route.may_be_shifted(node, heard) and route.sample(self._tree.word(node))[-1] == heard
        )

    def hear_late(self, late: LateReply) -> None:
        """Replies have been given to the wrong inputs. Go on afresh if that has been put right."""
        self._route.discard_pending()
        if not late.corrected or len(self.corrections) >= c.CORRECTIONS:
            self._dispatcher.doubt_journal()
            raise late
        self.corrections.append(str(late))
        # Each leg finds out anew that hurry harms, and must not undo the work of those before it.
        kept = self.inherited if isinstance(late, HurryEnded) else set()
        self._forget([node for node in self._tree.answered if node not in kept])
        self._route.rewrite_journal()
        self.votes, self.trusting, self._reviewed = None, True, False

    # Withdrawing answers

    def take_back(self, reply: Reply | None = None, answers: Answers | None = None) -> None:
        """Forget the system's last answer, which may be among those of `reply`."""
        if reply is not None and answers is not None:
            if self._conflict(answers):
                self._dispatcher.withdraw(reply)
                return
            self.keep(answers)
        self._forget(self._tree.answered[-1:])

    @abstractmethod
    def _like(self, wrong: Iterable[int], among: Iterable[int]) -> list[int]:
        """The nodes that probably have the same fault as the `wrong` ones."""

    def _forget(self, nodes: Iterable[int]) -> None:
        if dropped := self._route.forget(nodes):
            self.revisions += 1
            self.inherited.difference_update(dropped)
            if self.votes is not None:
                self.votes.forget(dropped)
            self._route.discard_pending()
            self._route.rewrite_journal()

    # Votes

    def close_votes(self, states: int | None = None) -> list[Codes]:
        """Act on the votes, now that none is open. Give the words that are to be confirmed next.

        `states` is the size of the model if the run is about to converge.
        """
        votes, tree = self.votes, self._tree
        if votes is None:
            return []
        for node, old in votes.overturned:
            if tree.label[node] != old:
                self._refuse_if_changed(votes, node)
        self.revisions += bool(votes.overturned)
        votes.overturned.clear()
        votes.fresh.clear()
        self._examine_changes(votes, states)
        if self._reviewed:
            return []
        self._reviewed = True
        return self._review(votes)

    @abstractmethod
    def _first_votes(self) -> Votes: ...

    @abstractmethod
    def _review(self, votes: Votes) -> list[Codes]:
        """Doubt the answers that were taken on trust, and give the words to confirm at once."""

    def confirm_reset(self) -> None:  # noqa: B027
        """Call last before the run converges. It may raise a diagnosis."""

    def _examine_changes(self, votes: Votes, states: int | None) -> None:  # noqa: B027
        """Look for a cause of the answers that were overturned."""

    def _examine(self, votes: Votes) -> None:
        if votes.unstable is not None:
            self._diagnose(votes, votes.unstable)

    def _diagnose(self, votes: Votes, node: int, tried: Counter[int] | None = None) -> NoReturn:
        if len(votes.labels(node)) == 2 and tried is None:
            self._refuse_if_changed(votes, node)
        with suppress(Stop, SystemFault):
            while self._route.pending:
                self.keep(self._route.answers(*self._route.receive()))
        with suppress(Stop):
            self.listen(self._tree.word(node))
        self._dispatcher.rule_out_hurry()
        self.revisions += 1
        self._dispatcher.doubt_journal()
        raise diagnose(self._route, votes, node, tried)

    def _refuse_if_changed(self, votes: Votes, node: int) -> None:
        if node in self.inherited and not (self.doubted or votes.recoveries):
            differing = self.inherited.intersection(votes.dissent)
            first = min(differing, key=lambda each: len(self._tree.word(each)))
            raise self._changed(first, *votes.labels(first)[:2])

    def _changed(self, node: int, recorded: int, live: int) -> StaleJournalError:
        tree, log = self._tree, self._dispatcher.log
        word, values = show_word(tree.alphabet.decode(tree.word(node))), tree.outputs.values
        if log is not None:
            self._route.discard_pending()
            log.restore()
        return StaleJournalError.of(log and log.journal.path, word, values[recorded], values[live])

    def notes(self) -> list[str]:
        """What the evidence should say of outages and late replies."""
        notes = [f"The run began again, since {cause}" for cause in self.corrections]
        if self._outages.count:
            times = counted(self._outages.count, "time")
            notes.append(f"The system was down {times}; what it said meanwhile was dropped.")
        return notes
